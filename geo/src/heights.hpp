#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <vector>

namespace lapilli::geo {

inline constexpr float kNoGround = std::numeric_limits<float>::quiet_NaN();

/// Mean radius, for corrections so small that the flattening does not show in them.
inline constexpr double kEarthRadius = 6'371'000;

/// No DEM of the Earth holds a height farther from 0 than this. It is below the 16-bit nodata markers.
inline constexpr float kHeightLimit = 30'000;

/// `count` cells with no ground.
[[nodiscard]] std::vector<float> emptyHeights(std::size_t count);

[[nodiscard]] std::int64_t countEmptyCells(std::span<const float> heights);

struct HeightRange {
  float lowest = std::numeric_limits<float>::infinity();
  float highest = -std::numeric_limits<float>::infinity();
};

/// Of the cells that have ground.
[[nodiscard]] HeightRange rangeOf(std::span<const float> heights);

}  // namespace lapilli::geo
