// Writes the ground's depth in metres, scaled so that the sky is 1. As a float it is equally precise near and
// far.

uniform vec3 forward;
uniform vec4 finerLayers[LAYERS];  // West, south, east and north edges, from the eye.

in vec3 offset;

void main() {
  for (int layer = 0; layer < LAYERS - 1; ++layer) {
    vec4 edges = finerLayers[layer];
    if (all(greaterThan(offset.xy, edges.xy)) && all(lessThan(offset.xy, edges.zw))) discard;
  }
  gl_FragDepth = dot(offset, forward) / SKY_DEPTH;
}
