#include "particles/picture_pass.hpp"

#include <glm/vec4.hpp>

namespace lapilli::particles {
namespace {

constexpr int kBandRows = 128;

}  // namespace

PicturePass::PicturePass(const gl::Capabilities& capabilities)
    : program_(gl::makeProgram(capabilities,
                               {.vertex = {"fullscreen.vert.glsl"}, .fragment = {"picture.frag.glsl"}})),
      vertexArray_(gl::makeVertexArray()) {}

void PicturePass::draw(const Image& image, std::span<const cpu::Columns> painted) {
  if (image.width != width_ || image.height != height_) {
    texture_ = gl::makeTexture(gl::kRgba8, image.width, image.height);
    width_ = image.width;
    height_ = image.height;
  }
  gl::bindTexture(0, texture_);
  glUseProgram(program_);
  glBindVertexArray(vertexArray_);

  // All uploads come first, since a driver waits for the draws that read a texture before it changes it.
  std::vector<glm::ivec4> bands;
  glPixelStorei(GL_UNPACK_ROW_LENGTH, width_);
  for (int top = 0; top < height_; top += kBandRows) {
    const int rows = std::min(kBandRows, height_ - top);
    cpu::Columns columns;
    for (const cpu::Columns row : painted.subspan(top, rows)) columns.include(row);
    if (columns.empty()) continue;
    const int width = columns.end - columns.begin;
    glTexSubImage2D(GL_TEXTURE_2D, 0, columns.begin, top, width, rows, GL_RGBA, GL_UNSIGNED_BYTE,
                    &image.rgba[4 * (static_cast<std::size_t>(top) * width_ + columns.begin)]);
    bands.emplace_back(columns.begin, height_ - top - rows, width, rows);
  }
  glEnable(GL_SCISSOR_TEST);
  for (const glm::ivec4 band : bands) {
    glScissor(band.x, band.y, band.z, band.w);
    gl::drawFullscreen();
  }
}

}  // namespace lapilli::particles
