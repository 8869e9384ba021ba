// Shows a picture that was uploaded top row first.

uniform sampler2D picture;
out vec4 premultiplied;

void main() {
  ivec2 pixel = ivec2(gl_FragCoord.xy);
  premultiplied = texelFetch(picture, ivec2(pixel.x, textureSize(picture, 0).y - 1 - pixel.y), 0);
}
