#pragma once

#include <lapilli/core/host_frame.hpp>
#include <lapilli/core/image.hpp>
#include <lapilli/core/particle.hpp>
#include <lapilli/core/scene.hpp>
#include <lapilli/core/terrain.hpp>
#include <lapilli/render/gl_loader.hpp>
#include <memory>

namespace lapilli {

/// Where the step runs.
enum class Backend { kAuto, kCpu, kMrt };

/// How particles become pixels.
enum class DrawMode { kAuto, kSplat, kSprites, kPoints };

struct OverlayOptions {
  Backend backend = Backend::kAuto;
  DrawMode draw = DrawMode::kAuto;
  int threads = 0;  ///< For work on the CPU; 0 means every core.
  Shard shard;
};

/// A scene's particles as transparent pixels, from a host's matrices and clock.
///
/// Frames may come in any order of time: the same frame always gives the same picture. Use an overlay from
/// one thread at a time, with its GL context current. Every call leaves the context's state as it found it.
class Overlay {
 public:
  /// With a null `loader` there is no GL: the back end is `cpu`, drawing is by `splat`, and only `render`
  /// gives pictures. Throws if the scene is invalid, or a named back end or draw mode cannot run.
  Overlay(const Scene& scene, const Terrain& terrain, GlLoader loader, const OverlayOptions& options = {});
  Overlay(Overlay&&) noexcept;
  Overlay& operator=(Overlay&&) noexcept;
  ~Overlay();

  /// Blends the frame's particles over the bound draw framebuffer, from its lower left corner.
  void draw(const HostFrame& frame);

  /// The frame's particles alone. The picture lasts until the next call.
  [[nodiscard]] const Image& render(const HostFrame& frame);

  /// Reports the particles alive at `time`, exactly, even between steps.
  void particlesAt(double time, const ParticleSink& sink);

  /// Replaces the scene, on the same terrain. Emitters whose past is unchanged keep their state.
  void setScene(const Scene& scene);

  /// What `kAuto` came to.
  [[nodiscard]] Backend backend() const;
  [[nodiscard]] DrawMode drawMode() const;

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace lapilli
