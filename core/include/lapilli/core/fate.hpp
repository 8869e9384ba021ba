#pragma once

#include <array>
#include <lapilli/core/particle.hpp>
#include <vector>

namespace lapilli {

/// A particle's first contact with the ground.
struct Impact {
  double time = 0;  ///< Scene seconds.
  Enu position;
  double speed = 0;   ///< On arrival.
  double energy = 0;  ///< Kinetic, in joules.
};

/// The first three are those of `Contact`. A particle is lost when it leaves the terrain and falls below it.
enum class State { kFlying, kSliding, kResting, kEnded, kLost };

inline constexpr std::array kStateNames{"flying", "sliding", "resting", "ended", "lost"};

/// What has become of one particle by some time.
struct Fate {
  int emitter = 0;  ///< Its index in the scene.
  std::int64_t id = 0;
  double birth = 0;  ///< Scene seconds.
  double mass = 1;   ///< Kilograms. A particle with no `Body` counts as 1.
  State state = State::kFlying;
  bool stopped = false;  ///< It came to rest, though it may have ended since.
  Enu position;          ///< Of a particle that lives or has stopped.
  Enu velocity;
  std::optional<Impact> impact;

  [[nodiscard]] bool alive() const { return state < State::kEnded; }
};

/// One particle's path, as points in order of time.
struct Track {
  struct Point {
    double time = 0;
    Enu position;
  };

  int emitter = 0;
  std::int64_t id = 0;
  std::vector<Point> points;
};

/// Receives fates in batches, ordered by emitter name and then id. Calls come one at a time, on any thread.
using FateSink = std::function<void(std::span<const Fate>)>;

}  // namespace lapilli
