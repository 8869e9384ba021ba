#pragma once

#include "cpu/canvas.hpp"
#include "gl/program.hpp"

namespace lapilli::particles {

/// Draws a picture that was made on the CPU.
class PicturePass {
 public:
  explicit PicturePass(const gl::Capabilities& capabilities);

  /// With the framebuffer, viewport and blending that are set. Only what is `painted` is uploaded.
  void draw(const Image& image, std::span<const cpu::Columns> painted);

 private:
  gl::Program program_;
  gl::VertexArray vertexArray_;
  gl::Texture texture_;
  int width_ = 0;
  int height_ = 0;
};

}  // namespace lapilli::particles
