#pragma once

#include <lapilli/core/host_frame.hpp>
#include <lapilli/core/image.hpp>
#include <lapilli/core/terrain.hpp>
#include <lapilli/render/gl_loader.hpp>
#include <memory>

namespace lapilli {

/// A terrain as lit ground under a dusk sky: a backdrop for particles where there is no host to draw one.
///
/// The ground is the surface that particles meet, to within a pixel unless that takes millions of triangles.
/// Use a landscape from one thread at a time, with its GL context current. Every call leaves the context's
/// state as it found it.
class Landscape {
 public:
  /// Throws if there is no current context, or it cannot hold the terrain.
  Landscape(const Terrain& terrain, GlLoader loader);
  Landscape(Landscape&&) noexcept;
  Landscape& operator=(Landscape&&) noexcept;
  ~Landscape();

  /// Replaces the colour of the bound draw framebuffer, from its lower left corner, and its depth if it has
  /// any: the ground's as the frame's matrix gives it, and 1 for the sky.
  void draw(const HostFrame& frame);

  /// The frame as an opaque, antialiased picture, which lasts until the next call.
  [[nodiscard]] const Image& render(const HostFrame& frame);

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace lapilli
