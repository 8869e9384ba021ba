flat in vec4 peak;
flat in vec3 footprint;
out vec4 sums;

void main() {
  vec2 offset = gl_FragCoord.xy - footprint.xy;
  sums = peak * exp(dot(offset, offset) * footprint.z);
}
