#pragma once

#include "cpu/layer_joiner.hpp"
#include "engine/birth_run.hpp"

namespace lapilli::cpu {

/// A Gaussian card, ready to add. Pixels count from the lower left corner.
struct Streak {
  engine::vec2 centre;
  engine::vec2 perColumn;  ///< Sigmas along and across.
  engine::vec2 perRow;
  float slant;  ///< How far its brightest column moves from one row to the next.
  float halfWidth;
  engine::Interval rows;
  engine::vec3 color;
  float strength;
  bool additive;
  engine::vec3 sight;
  float w;
  float distance;
  float softMetres;
};

/// The sums of a few rows of a picture: as many as stay in the cache. It is all zeros between uses.
struct Band {
  static constexpr int kRows = 8;
  enum Plane { kWeighted = 0, kDepth = 3, kLight = 4, kMeshes = 7, kPlanes = 8 };

  [[nodiscard]] float* at(int row, int column) {
    return &floats[static_cast<std::size_t>(row % kRows) * kPlanes * stride + column];
  }

  int stride = 0;
  std::vector<float> floats;
  std::array<Columns, kRows> used;
};

void addStreaks(const Layers& layers, std::span<const Streak* const> streaks, engine::Interval rows,
                Band& band);

void addPatch(const Patch& patch, engine::Interval rows, Band& band);

/// Joins a row's sums to the round particles, which `pixels` holds, and clears them.
void joinRow(int row, int width, Band& band, std::uint8_t* pixels);

}  // namespace lapilli::cpu
