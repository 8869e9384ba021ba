#pragma once

#include <glm/ext/vector_uint4_sized.hpp>
#include <glm/glm.hpp>
#include <lapilli/core/terrain.hpp>
#include <vector>

#include "landscape/view.hpp"

/// The textures that light the ground. None depends on the view.
namespace lapilli::landscape {

/// Towards the sun, which is low in the west-south-west.
inline const glm::vec3 kSun = glm::normalize(glm::vec3(-1, -0.3F, 0.22F));

/// RGBA texels on a grid, northernmost row first.
struct Map {
  Grid grid;
  std::vector<glm::u8vec4> texels;
};

/// For each layer, at most `maxSide` texels a side: the normal's east and north parts, how far the ground
/// stands clear of cast shadow, and how hollow it is. All four are signed, with 0 stored as a half.
[[nodiscard]] std::vector<Map> reliefMaps(const Terrain& terrain, int maxSide);

/// How solid the ground looks, in red: 0 where the terrain ends, rising to 1 inland. Holes that ground
/// surrounds do not count as an end.
[[nodiscard]] Map presenceMap(const Terrain& terrain, const Box& bounds);

/// Rocky noise that tiles: its slope in red and green, its height in blue, and another height in alpha.
[[nodiscard]] Map noiseMap();

}  // namespace lapilli::landscape
