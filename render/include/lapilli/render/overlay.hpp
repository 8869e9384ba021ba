#pragma once

#include <array>
#include <lapilli/core/host_frame.hpp>
#include <lapilli/core/image.hpp>
#include <lapilli/core/particle.hpp>
#include <lapilli/core/scene.hpp>
#include <lapilli/core/terrain.hpp>
#include <lapilli/render/gl_loader.hpp>
#include <lapilli/render/host_depth.hpp>
#include <lapilli/render/host_target.hpp>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace lapilli {

/// Where the step runs.
enum class Backend { kAuto, kCpu, kMrt, kFeedback, kCompute };
inline constexpr std::array kBackendNames{"auto", "cpu", "mrt", "feedback", "compute"};
[[nodiscard]] inline const char* nameOf(Backend backend) {
  return kBackendNames.at(static_cast<std::size_t>(backend));
}

/// Why a back end cannot run in the current context, as a sentence, or nothing if it can. With a null
/// `loader` there is no context.
[[nodiscard]] std::optional<std::string> obstacleTo(Backend backend, GlLoader loader);

/// How particles become pixels.
enum class DrawMode { kAuto, kSplat, kSprites, kPoints };
inline constexpr std::array kDrawModeNames{"auto", "splat", "sprites", "points"};
[[nodiscard]] inline const char* nameOf(DrawMode mode) {
  return kDrawModeNames.at(static_cast<std::size_t>(mode));
}

struct OverlayOptions {
  Backend backend = Backend::kAuto;
  DrawMode draw = DrawMode::kAuto;
  int threads = 0;  ///< For work on the CPU; 0 means every core.
  Shard shard;

  /// For a live view: how many steps of single particles a frame may spend on catching up with the clock,
  /// beyond those of keeping pace. One takes about 5 ns of a core, and counts less on a GPU. A frame that
  /// would need more shows an exact subset, drawn denser, and later ones fill it in. 0 is no limit.
  std::int64_t stepBudget = 0;

  /// For a live view: the milliseconds that a frame may take. It turns on level of detail, which leaves out
  /// emitters that are out of view and draws a steady subset, denser, of those that are far away or too slow.
  /// A view that stands still gets every particle. 0 always draws every one.
  double frameBudget = 0;
};

/// What suits a view at 60 frames a second that shares them with a globe.
inline constexpr double kLiveFrameBudget = 12;

/// For a debug panel.
struct OverlayStats {
  struct Pass {
    std::string_view name;
    double milliseconds = 0;  ///< On the CPU or, where the driver tells, on the GPU if that took longer.
  };

  std::vector<Pass> passes;   ///< Of a recent frame, since the GPU's times arrive late.
  int drawCalls = 0;          ///< And dispatches, in the last frame.
  int textures = 0;           ///< The units that it bound.
  std::int64_t gpuBytes = 0;  ///< Of all that the library holds in this process.
};

/// Whether some of a scene's particles are more than round, so that pictures of it need a GL loader.
[[nodiscard]] bool drawsThroughGl(const Scene& scene);

/// Whether a scene has a force in GLSL, so that its steps need a GL loader and a back end other than `kCpu`.
[[nodiscard]] bool stepsThroughGl(const Scene& scene);

/// A scene's particles as transparent pixels, from a host's matrices and clock.
///
/// Frames may come in any order of time: with no budgets, the same frame always gives the same picture.
/// Use an overlay from one thread at a time, with its GL context current. Every call leaves the context's
/// state as it found it.
class Overlay {
 public:
  /// With a null `loader` there is no GL: the back end is `cpu`, drawing is by `splat`, and only `render`
  /// gives pictures. Throws if the scene is invalid, or a named back end or draw mode cannot run.
  Overlay(const Scene& scene, const Terrain& terrain, GlLoader loader, const OverlayOptions& options = {});
  Overlay(Overlay&&) noexcept;
  Overlay& operator=(Overlay&&) noexcept;
  ~Overlay();

  /// Blends the frame's particles over the bound draw framebuffer, where `HostTarget` puts them. `depths` has
  /// one entry for each frustum that the host drew, or none.
  void draw(const HostFrame& frame, std::span<const HostDepth> depths = {});

  /// The frame's particles alone, as the name of an RGBA8 2D texture: premultiplied sRGB, bottom row first.
  /// It is the overlay's, and holds the picture until the next frame.
  [[nodiscard]] unsigned drawToTexture(const HostFrame& frame, std::span<const HostDepth> depths = {});

  /// The frame's particles alone. The picture lasts until the next call.
  [[nodiscard]] const Image& render(const HostFrame& frame, std::span<const HostDepth> depths = {});

  /// `render` in two halves, so that a picture leaves the GPU while the next is drawn. `submit` does not wait
  /// for the GPU. `collect` gives the oldest picture that is left, which lasts until the next call.
  void submit(const HostFrame& frame, std::span<const HostDepth> depths = {});
  [[nodiscard]] const Image& collect();

  /// How many pictures may wait to be collected.
  static constexpr int kMostSubmitted = 8;

  /// Reports the particles alive at `time`, exactly, even between steps.
  void particlesAt(double time, const ParticleSink& sink);

  /// Replaces the scene, on the same terrain. Emitters whose past is unchanged keep their state.
  void setScene(const Scene& scene);

  /// For the frames that follow.
  void setTarget(const HostTarget& target);

  /// See `OverlayOptions::stepBudget`.
  void setStepBudget(std::int64_t steps);

  /// See `OverlayOptions::frameBudget`.
  void setFrameBudget(double milliseconds);

  /// Spends one budget on reaching `time` between frames, and says whether a frame would now show everything.
  bool catchUp(double time);

  /// The last frame showed one particle in this many, of the emitter that it thinned most: 1 if it was whole,
  /// 0 if it could show none.
  [[nodiscard]] int thinning() const;

  /// How many particles the last frame stood for, which is exact if it was whole. It visits every one.
  [[nodiscard]] std::int64_t alive();

  /// False if births and lifetimes leave nothing alive at `time`, so that a host need not redraw.
  [[nodiscard]] bool activeAt(double time) const;

  [[nodiscard]] OverlayStats stats() const;

  /// What `kAuto` came to.
  [[nodiscard]] Backend backend() const;
  [[nodiscard]] DrawMode drawMode() const;

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace lapilli
