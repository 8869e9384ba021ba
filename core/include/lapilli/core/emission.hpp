#pragma once

#include <lapilli/core/position.hpp>
#include <vector>

// Where and when an emitter's particles are born.
namespace lapilli {

/// The region over which births are spread evenly. Each kind reads only its own members.
struct EmissionShape {
  enum class Kind { kPoint, kSphere, kBox, kDisc, kRing, kLine, kPolygon };

  Kind kind = Kind::kPoint;
  double radius = 0;       ///< Of a sphere, a disc, or the middle of a ring.
  double innerRadius = 0;  ///< Of a hollow sphere.
  double width = 0;        ///< Of a ring or a line.
  Enu size;                ///< A box's full extents, before it is turned.
  double heading = 0;      ///< Of a box, in degrees clockwise from above.

  /// The corners of a line or a polygon: either places, or offsets from the emitter.
  std::vector<Position> points;
  std::vector<Enu> offsets;
  bool operator==(const EmissionShape&) const = default;
};

/// What multiplies an emitter's rate: linear between keys, and level outside them.
struct RateCurve {
  struct Key {
    double time = 0;  ///< Seconds after the emitter's `start`. Never less than the key before.
    double value = 0;
    bool operator==(const Key&) const = default;
  };

  std::vector<Key> keys;  ///< Empty means 1 throughout.
  bool loop = false;      ///< Starts again at the last key's time.
  bool operator==(const RateCurve&) const = default;
};

/// An emitter moves straight from key to key, and stands still before the first and after the last.
struct EmitterPath {
  struct Key {
    double time = 0;  ///< Scene seconds. Never less than the key before.
    Position position;
    bool operator==(const Key&) const = default;
  };

  std::vector<Key> keys;       ///< Empty means that it stays at its `position`.
  bool loop = false;           ///< Goes from the last key straight back to the first.
  double inheritVelocity = 1;  ///< The share of its velocity that it lends to particles.
  bool operator==(const EmitterPath&) const = default;
};

enum class Motion {
  kSimulated,
  kAnalytic  ///< Closed-form flight, with no state and no collision.
};

/// Of one emitter.
inline constexpr int kMaxRepeatingBursts = 16;

/// The most emitters in a chain of sub-emitters, the first included.
inline constexpr int kMaxGenerations = 8;

}  // namespace lapilli
