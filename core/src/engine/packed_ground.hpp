#pragma once

#include <lapilli/core/terrain.hpp>
#include <vector>

#include "engine/uniforms.hpp"

namespace lapilli::engine {

/// A terrain as the kernel reads it: every layer's heights and ceilings in one array.
class PackedGround {
 public:
  /// Ceilings allow for `reach` metres of sideways travel in a step. It affects speed, never results.
  /// `range` is the `heightRangeOf` the terrain.
  PackedGround(const Terrain& terrain, vec2 range, float reach);

  [[nodiscard]] std::span<const float> values() const { return values_; }

  /// Only the members that describe the ground are set.
  [[nodiscard]] const World& world() const { return world_; }

 private:
  Layer pack(const Heightfield& field);
  void addCeilings(Layer& layer);

  std::vector<float> values_;
  World world_{};
};

/// The lowest and highest ground of a terrain.
[[nodiscard]] vec2 heightRangeOf(const Terrain& terrain);

}  // namespace lapilli::engine
