#pragma once

#include <lapilli/core/fate.hpp>
#include <lapilli/render/overlay.hpp>

namespace lapilli {

/// A scene's particles as numbers: where they land, how hard, and where they stop.
///
/// They move as in an `Overlay`, but a batch at a time through their whole lives, so memory does not depend
/// on how many there are. Use a survey from one thread at a time, with its GL context current.
class Survey {
 public:
  /// How much of the past a run reports.
  enum class Scope {
    kLiving,   ///< From the oldest particle that may be alive. It costs at most one lifetime.
    kAll,      ///< Every particle.
    kImpacts,  ///< Every particle, with its impact.
  };

  /// As for an `Overlay`. The draw mode is not used.
  Survey(const Scene& scene, const Terrain& terrain, GlLoader loader, const OverlayOptions& options = {});
  Survey(Survey&&) noexcept;
  Survey& operator=(Survey&&) noexcept;
  ~Survey();

  /// How many fates `run` would report, if every parent had its children.
  [[nodiscard]] std::int64_t count(double time, Scope scope) const;

  void run(double time, Scope scope, const FateSink& sink);

  /// What `kAuto` came to.
  [[nodiscard]] Backend backend() const;

 private:
  struct Impl;
  std::unique_ptr<Impl> impl_;
};

/// The paths, up to `until`, of about `count` particles at even strides of id, ordered like fates. Each has
/// its launch, its impact and a point every 0.1 s, or 2,000 points over a longer life. The sample is that of
/// the whole scene, and a shard gets its share of it.
[[nodiscard]] std::vector<Track> sampleTracks(const Scene& scene, const Terrain& terrain, GlLoader loader,
                                              const OverlayOptions& options, double until, int count);

}  // namespace lapilli
