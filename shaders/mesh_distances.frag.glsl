// The nearer of the MESHES' depth and the HOST's distances.

uniform sampler2D depth;
out vec4 bytes;

void main() {
  uvec2 pixel = uvec2(gl_FragCoord.xy);
  float nearest = 3e38;
#ifdef HOST
  nearest = hostDistanceAt(pixel.x, pixel.y);
#endif
#ifdef MESHES
  float own = texelFetch(depth, ivec2(pixel), 0).r / kDepthPerDistance;
  if (own < min(nearest, 0.5 / kDepthPerDistance)) nearest = -own;
#endif
  bytes = vec4(uvec4(floatBitsToUint(nearest)) >> uvec4(0, 8, 16, 24) & 255u) / 255.0;
}
