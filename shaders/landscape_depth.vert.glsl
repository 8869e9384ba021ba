layout(location = 0) in vec3 vertex;  // An offset from the eye.

uniform mat4 toClip;

out vec3 offset;

void main() {
  offset = vertex;
  gl_Position = toClip * vec4(vertex, 1.0);
}
