#pragma once

#include <array>
#include <lapilli/core/asset.hpp>
#include <lapilli/core/position.hpp>
#include <lapilli/core/range.hpp>
#include <optional>
#include <string>
#include <variant>

// What acts on a particle besides gravity, drag and the ground. Strengths are accelerations, in m/s².
namespace lapilli {

/// The wind is linear between levels, and constant beyond them.
struct WindLevel {
  double altitude = 0;  ///< Above sea level.
  Enu velocity;
  bool operator==(const WindLevel&) const = default;
};

/// How a strength changes with the distance r, given a radius R.
enum class Falloff {
  kLinear,        ///< 1 - r / R, and nothing beyond.
  kConstant,      ///< 1, and nothing beyond.
  kInverseSquare  ///< (R / r)², and r / R within.
};

struct Attractor {
  Position position;
  double strength = 0;           ///< Negative repels.
  std::optional<double> radius;  ///< If absent, the strength is the same everywhere.
  Falloff falloff = Falloff::kLinear;
  bool operator==(const Attractor&) const = default;
};

/// Acts about an endless line, from which distances are measured.
struct Vortex {
  Position position;
  Enu axis{0, 0, 1};
  double strength = 0;  ///< Anticlockwise, with the axis pointing at the viewer.
  double pull = 0;      ///< Towards the line.
  double lift = 0;      ///< Along the axis.
  std::optional<double> radius;
  Falloff falloff = Falloff::kLinear;
  bool operator==(const Vortex&) const = default;
};

/// Upwards, times exp(-age / fade).
struct Buoyancy {
  Range strength = 0;
  std::optional<double> fade;  ///< Seconds.
  bool operator==(const Buoyancy&) const = default;
};

/// A swirling field with no sources or sinks. Emitters with one scale and period share their eddies.
struct Turbulence {
  double strength = 0;  ///< The root mean square.
  double scale = 10;    ///< The wavelength of the largest eddies, in metres.
  double period = 10;   ///< The seconds in which they turn over; 0 freezes them.
  bool operator==(const Turbulence&) const = default;
};

/// The body of a GLSL function. Empty for none.
struct Glsl {
  std::string text;
  bool operator==(const Glsl&) const = default;
};

/// Endless, and solid from both sides.
struct PlaneCollider {
  Position center;
  Enu normal{0, 0, 1};
  bool operator==(const PlaneCollider&) const = default;
};

struct SphereCollider {
  Position center;
  double radius = 1;
  bool operator==(const SphereCollider&) const = default;
};

struct BoxCollider {
  Position center;
  Enu size{1, 1, 1};   ///< The full extents, before it is turned.
  double heading = 0;  ///< Degrees clockwise, seen from above.
  double pitch = 0;    ///< Raises its northern end.
  double roll = 0;     ///< Lowers its eastern side.
  bool operator==(const BoxCollider&) const = default;
};

/// Signed distances, negative inside the solid, at the centres of the cells that fill a box.
struct GridCollider {
  BoxCollider box;
  Asset file;  ///< Little-endian 32-bit floats. East varies fastest, then north, then up.
  std::array<int, 3> cells{2, 2, 2};
  bool operator==(const GridCollider&) const = default;
};

using Collider = std::variant<BoxCollider, SphereCollider, PlaneCollider, GridCollider>;

/// Throws unless a grid's file, which must be loaded, has a finite number for each of its cells.
void checkSamples(const GridCollider& grid);

[[nodiscard]] inline const Position& centreOf(const GridCollider& grid) { return grid.box.center; }
[[nodiscard]] const Position& centreOf(const auto& shape) { return shape.center; }

}  // namespace lapilli
