#pragma once

#include <lapilli/render/host_depth.hpp>
#include <optional>

#include "engine/host_view.hpp"
#include "engine/workers.hpp"
#include "particles/depth_copy.hpp"
#include "particles/surface.hpp"

namespace lapilli::particles {

/// How far the host's own surfaces are behind each pixel, bottom row first, whatever form its depth has.
class HostDistances {
 public:
  /// Textures need `gl`, inside a `StateGuard`. Throws if a depth is described wrongly.
  void update(std::span<const HostDepth> depths, const engine::HostView& view, const Destination& destination,
              const gl::Capabilities* gl, const engine::Workers& workers);

  /// Binds a framebuffer with no surface in it. In place of `update`, a caller may draw the bytes itself.
  void bindForDrawing(int width, int height);

  /// For the splatter. Reads back what is on the GPU.
  [[nodiscard]] const float* values();

  /// For the GL passes: RGBA8, holding the bytes of floats. Uploads what is on the CPU.
  [[nodiscard]] GLuint texture();

 private:
  void drawTextures(std::span<const HostDepth> depths, const engine::HostView& view,
                    const Destination& destination, const gl::Capabilities& gl);

  /// Binds what can be read of the host's `texture` to unit 0, and says what that spans.
  HostTarget::DepthCover bindDepth(GLuint texture, const Destination& destination);

  int width_ = 0;
  int height_ = 0;
  bool onGpu_ = false;
  bool onCpu_ = false;
  std::vector<float> values_;
  Surface surface_;
  DepthCopy copy_;
  gl::Sampler sampler_;
  gl::Program program_;
  gl::VertexArray vertexArray_;
};

}  // namespace lapilli::particles
