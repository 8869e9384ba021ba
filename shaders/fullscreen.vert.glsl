// One triangle that covers the viewport, from three vertices with no attributes.

out vec2 clipPosition;

void main() {
  clipPosition = vec2(gl_VertexID == 1 ? 3.0 : -1.0, gl_VertexID == 2 ? 3.0 : -1.0);
  gl_Position = vec4(clipPosition, 0.0, 1.0);
}
