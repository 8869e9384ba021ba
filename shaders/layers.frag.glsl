uniform sampler2D roundLayer;
uniform sampler2D smoke;
uniform sampler2D light;
uniform sampler2D sorted;
uniform sampler2D meshes;
out vec4 premultiplied;

vec4 pixelIn(sampler2D layer) { return texelFetch(layer, ivec2(gl_FragCoord.xy), 0); }

void main() {
  Sums sums = Sums(vec3(0.0), 0.0, vec3(0.0));
#ifdef SMOKE
  sums = Sums(pixelIn(smoke).rgb, pixelIn(smoke).a, vec3(0.0));
#endif
#ifdef LIGHT
  sums.light = pixelIn(light).rgb;
#endif
#ifdef ROUND
  addFinished(sums, pixelIn(roundLayer).rgb, pixelIn(roundLayer).a);
#endif
#ifdef SORTED
  addFinished(sums, pixelIn(sorted).rgb, pixelIn(sorted).a);
#endif
  Pixel pixel = pixelOf(sums);
#ifdef MESHES
  pixel = overMeshes(pixel, pixelIn(meshes).rgb, pixelIn(meshes).a);
#endif
  premultiplied = vec4(pixel.color, pixel.alpha);
}
