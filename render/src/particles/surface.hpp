#pragma once

#include "gl/program.hpp"

namespace lapilli::particles {

/// A texture that can be drawn into, and is made again only when its size changes.
struct Surface {
  /// Leaves it bound as the framebuffer.
  void bind(gl::Format format, int newWidth, int newHeight) {
    if (newWidth != width || newHeight != height) {
      width = height = 0;
      texture = gl::makeTexture(format, newWidth, newHeight);
      framebuffer = gl::makeFramebuffer({texture});
      width = newWidth;
      height = newHeight;
    }
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
    glViewport(0, 0, width, height);
  }

  gl::Texture texture;
  gl::Framebuffer framebuffer;
  int width = 0;
  int height = 0;
};

}  // namespace lapilli::particles
