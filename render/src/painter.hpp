#pragma once

#include "cpu/smoke_sample.hpp"
#include "cpu/splatter.hpp"
#include "engine/sunlight.hpp"
#include "frame_timer.hpp"
#include "particles/host_distances.hpp"
#include "particles/picture_pass.hpp"
#include "particles/splat_pass.hpp"
#include "particles/sprite_pass.hpp"
#include "particles/state_upload.hpp"
#include "shapes/shape_pass.hpp"

namespace lapilli {

/// Turns a simulation's particles into a picture, by whichever passes its scene and the options call for.
///
/// While `usesGl`, every call is inside a `StateGuard`.
class Painter {
 public:
  /// `gl` may be null. `chosen` has no `kAuto` left in it.
  Painter(const gl::Capabilities* gl, const OverlayOptions& chosen, DrawMode wanted,
          const engine::Workers& workers, FrameTimer& timer);

  [[nodiscard]] bool usesGl() const { return !splatsOnCpu_ || shapes_; }
  [[nodiscard]] particles::KernelInputs& inputs();

  /// Throws if the plan cannot be drawn in the way that was named. Without GL, one with shapes may still give
  /// numbers, so only a picture of it is refused.
  void setPlan(const engine::Plan& plan, const engine::Plan* earlier);

  /// Seeks `simulation` to `time`, and draws all but the last pass. Each of its particles stands for
  /// `thinning`. `hiding` may be null. The picture lasts until the next call.
  [[nodiscard]] particles::Picture paint(engine::Simulation& simulation, int thinning, double time,
                                         engine::HostView& view, particles::HostDistances* hiding);

 private:
  /// Seeks the simulation, and gives its state to GL.
  [[nodiscard]] shapes::Slots slotsAt(engine::Instant instant);
  [[nodiscard]] particles::Picture paintRound(engine::Instant instant, engine::HostView& view,
                                              particles::HostDistances* hiding);

  const gl::Capabilities* gl_;
  OverlayOptions options_;
  DrawMode wanted_;
  bool splatsOnCpu_;
  const engine::Workers& workers_;
  FrameTimer& timer_;
  std::optional<particles::KernelInputs> inputs_;

  // Of the frame.
  engine::Simulation* simulation_ = nullptr;
  int thinning_ = 1;

  engine::Shadows shadows_;
  bool slopesChanged_ = false;
  cpu::SmokeSample smoke_;
  engine::Sunlight sunlight_;
  cpu::Splatter splatter_;
  std::unique_ptr<particles::SplatPass> splats_;
  std::optional<particles::StateUpload> upload_;
  int uploadThinning_ = 0;
  std::optional<particles::SpritePass> sprites_;
  std::optional<shapes::ShapePass> shapes_;
};

}  // namespace lapilli
