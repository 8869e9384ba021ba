#include "particles/picture_pass.hpp"

namespace lapilli::particles {

PicturePass::PicturePass(const gl::Capabilities& capabilities)
    : program_(gl::makeProgram(capabilities,
                               {.vertex = {"fullscreen.vert.glsl"}, .fragment = {"picture.frag.glsl"}})),
      vertexArray_(gl::makeVertexArray()) {}

void PicturePass::draw(const Image& image) {
  if (image.width != width_ || image.height != height_) {
    texture_ = gl::makeTexture(gl::kRgba8, image.width, image.height);
    width_ = image.width;
    height_ = image.height;
  }
  gl::bindTexture(0, texture_);
  glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, width_, height_, GL_RGBA, GL_UNSIGNED_BYTE, image.rgba.data());
  glUseProgram(program_);
  glBindVertexArray(vertexArray_);
  gl::drawFullscreen();
}

}  // namespace lapilli::particles
