// Turns a host's depth into distances. Each is stored as the four bytes of its float, which any driver can
// draw and read back.

uniform sampler2D depths;
uniform bool inBytes;
uniform int curve;
uniform vec4 terms;
uniform vec2 viewport;
out vec4 bytes;

void main() {
  vec4 texel = texelFetch(depths, ivec2(gl_FragCoord.xy / viewport * vec2(textureSize(depths, 0))), 0);
  float value = inBytes ? dot(texel, 1.0 / vec4(1.0, 255.0, 65025.0, 16581375.0)) : texel.r;
  float beyond = distanceOf(value, curve, terms);
  if (beyond == kNothingDrawn || (inBytes && value == 0.0)) discard;
  bytes = vec4((uvec4(floatBitsToUint(beyond)) >> uvec4(0, 8, 16, 24)) & 255u) / 255.0;
}
