#include "landscape/maps.hpp"

#include <algorithm>
#include <cmath>
#include <glm/gtc/noise.hpp>
#include <limits>

namespace lapilli::landscape {
namespace {

std::uint8_t packSigned(float value) {
  return static_cast<std::uint8_t>(std::clamp(value, -1.F, 1.F) * 127 + 128.5F);
}

float orZero(float value) { return std::isnan(value) ? 0 : value; }

std::size_t indexOf(const Grid& grid, int column, int row) {
  return static_cast<std::size_t>(row) * grid.columns + column;
}

Heightfield halved(const Heightfield& field) {
  const Grid& fine = field.grid();
  const Grid grid{std::max((fine.columns + 1) / 2, 2),
                  std::max((fine.rows + 1) / 2, 2),
                  fine.westEdge,
                  fine.northEdge,
                  2 * fine.cellEast,
                  2 * fine.cellNorth};
  std::vector<float> heights(indexOf(grid, 0, grid.rows));
  for (int row = 0; row < grid.rows; ++row) {
    const float* north = &field.heights()[indexOf(fine, 0, std::min(2 * row, fine.rows - 1))];
    const float* south = &field.heights()[indexOf(fine, 0, std::min(2 * row + 1, fine.rows - 1))];
    for (int column = 0; column < grid.columns; ++column) {
      const int west = std::min(2 * column, fine.columns - 1);
      const int east = std::min(2 * column + 1, fine.columns - 1);
      heights[indexOf(grid, column, row)] = (north[west] + north[east] + south[west] + south[east]) / 4;
    }
  }
  return {field.origin(), grid, std::move(heights)};
}

// The change of slope across each cell, summed over `octaves` doublings of the cell: positive in gullies and
// craters, negative on ridges. It stands in for how much of the sky is hidden.
std::vector<float> hollowness(const Heightfield& field, int octaves) {
  constexpr float kBroadWeight = 0.75F;
  const Grid& grid = field.grid();
  const bool last = octaves == 1 || std::min(grid.columns, grid.rows) < 12;
  const std::vector<float> broad = last ? std::vector<float>() : hollowness(halved(field), octaves - 1);
  const Grid broadGrid{(grid.columns + 1) / 2, (grid.rows + 1) / 2};
  const auto perEast = static_cast<float>(1 / grid.cellEast);
  const auto perNorth = static_cast<float>(1 / grid.cellNorth);
  const auto secondNearest = [](int fine, int count) {
    return std::clamp(fine / 2 + fine % 2 * 2 - 1, 0, count - 1);
  };

  std::vector<float> hollow(field.heights().size());
  std::vector<float> broadRow(broadGrid.columns);
  for (int row = 0; row < grid.rows; ++row) {
    for (int column = 0; !last && column < broadGrid.columns; ++column) {
      broadRow[column] = 0.75F * broad[indexOf(broadGrid, column, row / 2)] +
                         0.25F * broad[indexOf(broadGrid, column, secondNearest(row, broadGrid.rows))];
    }
    const float* up = &field.heights()[indexOf(grid, 0, row)];
    float* out = &hollow[indexOf(grid, 0, row)];
    for (int column = 0; column < grid.columns; ++column) {
      out[column] = kBroadWeight * (0.75F * broadRow[column / 2] +
                                    0.25F * broadRow[secondNearest(column, broadGrid.columns)]);
    }
    if (row == 0 || row == grid.rows - 1) continue;
    for (int column = 1; column < grid.columns - 1; ++column) {
      out[column] +=
          orZero((up[column - 1] + up[column + 1] - 2 * up[column]) * perEast +
                 (up[column - grid.columns] + up[column + grid.columns] - 2 * up[column]) * perNorth);
    }
  }
  return hollow;
}

// The rise per cell, from whichever neighbours have ground.
float rise(float before, float here, float after) {
  const float both = (after - before) / 2;
  return std::isnan(both) ? orZero(after - here) + orZero(here - before) : both;
}

// Sweeps away from the sun, carrying the height below which there is shadow. `shadows` holds that height for
// the coarser layers, whose hills shade this one; this layer's is put in front if `castsOnFiner`.
Map reliefMap(const Heightfield& field, std::vector<Heightfield>& shadows, bool castsOnFiner) {
  constexpr float kNan = std::numeric_limits<float>::quiet_NaN();
  constexpr int kOctaves = 6;
  const Grid& grid = field.grid();
  const auto cellEast = static_cast<float>(grid.cellEast);
  const auto cellNorth = static_cast<float>(grid.cellNorth);
  const float fromSouth = std::min(kSun.y / kSun.x * cellEast / cellNorth, 1.F);
  const float fall = cellEast * kSun.z / -kSun.x;
  const auto shadowFromOutside = [&](int column, int row) {
    for (const Heightfield& shadow : shadows) {
      if (const auto height = shadow.groundAt(grid.centreOf(column, row))) return static_cast<float>(*height);
    }
    return kNan;
  };

  const std::vector<float> hollow = hollowness(field, kOctaves);
  Map map{grid, std::vector<glm::u8vec4>(hollow.size())};
  std::vector<float> allShadow(castsOnFiner ? hollow.size() : 0);
  std::vector<float> shadow(grid.columns);
  std::vector<float> southShadow(grid.columns);
  for (int column = 0; column < grid.columns; ++column)
    southShadow[column] = shadowFromOutside(column, grid.rows);
  for (int row = grid.rows - 1; row >= 0; --row) {
    const float* up = &field.heights()[indexOf(grid, 0, row)];
    glm::u8vec4* out = &map.texels[indexOf(grid, 0, row)];
    float west = shadowFromOutside(-1, row);
    float southWest = kNan;
    for (int column = 0; column < grid.columns; ++column) {
      const float here = up[column];
      const float arriving = (std::isnan(southWest) ? west : west + (southWest - west) * fromSouth) - fall;
      west = shadow[column] = here > arriving || std::isnan(arriving) ? here : arriving;
      southWest = southShadow[column];

      const float east =
          rise(column > 0 ? up[column - 1] : kNan, here, column + 1 < grid.columns ? up[column + 1] : kNan) /
          cellEast;
      const float north = rise(row + 1 < grid.rows ? up[column + grid.columns] : kNan, here,
                               row > 0 ? up[column - grid.columns] : kNan) /
                          cellNorth;
      const float toUnit = -1 / std::sqrt(1 + east * east + north * north);
      const float clearance = (here - arriving) / (8 * fall);
      out[column] = {packSigned(east * toUnit), packSigned(north * toUnit),
                     packSigned(std::isnan(clearance) ? 0.125F : clearance),
                     packSigned(hollow[indexOf(grid, column, row)] / 1.6F)};
    }
    if (castsOnFiner) std::ranges::copy(shadow, &allShadow[indexOf(grid, 0, row)]);
    std::swap(shadow, southShadow);
  }
  if (castsOnFiner) shadows.emplace(shadows.begin(), field.origin(), grid, std::move(allShadow));
  return map;
}

// 0 for the cells with no ground that connect to the grid's corner, and `inland` for the rest.
std::vector<float> markOutside(const Terrain& terrain, const Grid& grid, float inland) {
  std::vector<float> marks(indexOf(grid, 0, grid.rows), inland);
  for (std::vector<glm::ivec2> open{{0, 0}}; !open.empty();) {
    const glm::ivec2 at = open.back();
    open.pop_back();
    if (at.x < 0 || at.y < 0 || at.x >= grid.columns || at.y >= grid.rows) continue;
    float& mark = marks[indexOf(grid, at.x, at.y)];
    if (mark == 0 || terrain.groundAt(grid.centreOf(at.x, at.y))) continue;
    mark = 0;
    open.insert(open.end(), {{at.x - 1, at.y}, {at.x + 1, at.y}, {at.x, at.y - 1}, {at.x, at.y + 1}});
  }
  return marks;
}

}  // namespace

std::vector<Map> reliefMaps(const Terrain& terrain, int maxSide) {
  std::vector<Map> maps(terrain.layers().size());
  std::vector<Heightfield> shadows;
  for (std::size_t layer = maps.size(); layer-- > 0;) {
    Heightfield field = terrain.layers()[layer];
    while (std::max(field.grid().columns, field.grid().rows) > maxSide) field = halved(field);
    maps[layer] = reliefMap(field, shadows, layer > 0);
  }
  return maps;
}

Map presenceMap(const Terrain& terrain, const Box& bounds) {
  constexpr int kSide = 96;
  constexpr int kSmoothings = 200;
  // The outermost cells lie just off the terrain.
  const glm::dvec3 cell = (bounds.high - bounds.low) / (kSide - 2.0);
  const Grid grid{kSide, kSide, bounds.low.x - cell.x, bounds.high.y + cell.y, cell.x, cell.y};
  // The outside diffuses inwards, which also rounds the corners.
  std::vector<float> presence = markOutside(terrain, grid, 1);
  for (int pass = 0; pass < kSmoothings; ++pass) {
    const std::vector<float> was = presence;
    for (int at = kSide; at < kSide * (kSide - 1); ++at) {
      if (was[at] > 0)
        presence[at] = (was[at] + was[at - 1] + was[at + 1] + was[at - kSide] + was[at + kSide]) / 5;
    }
  }
  const float most = std::max(std::ranges::max(presence), 1e-30F);
  Map map{grid, {}};
  for (const float value : presence) map.texels.emplace_back(static_cast<std::uint8_t>(255 * value / most));
  return map;
}

Map noiseMap() {
  constexpr int kSide = 256;
  const Grid grid = Grid::centred(kSide, 1);
  std::vector<float> heights;
  for (int row = 0; row < kSide; ++row) {
    for (int column = 0; column < kSide; ++column) {
      const auto octave = [&](float waves) {
        return glm::perlin(glm::vec2(column, row) * (waves / kSide) + waves / 7, glm::vec2(waves));
      };
      // Folding an octave gives it creases.
      heights.push_back(0.8F * octave(7) + 0.8F * (0.25F - std::abs(octave(13))) +
                        0.45F * (0.25F - std::abs(octave(29))) + 0.25F * octave(67));
    }
  }
  const auto at = [&](int column, int row) {
    return heights[indexOf(grid, column & (kSide - 1), row & (kSide - 1))];
  };
  Map map{grid, {}};
  for (int row = 0; row < kSide; ++row) {
    for (int column = 0; column < kSide; ++column) {
      map.texels.emplace_back(packSigned(2 * (at(column + 1, row) - at(column - 1, row))),
                              packSigned(2 * (at(column, row + 1) - at(column, row - 1))),
                              packSigned(at(column, row)), packSigned(at(row + 97, column + 41)));
    }
  }
  return map;
}

}  // namespace lapilli::landscape
