#pragma once

#include <functional>
#include <lapilli/core/heightfield.hpp>

namespace lapilli::test {

inline constexpr Geodetic kOrigin{15, 37.75, 0};

/// A square heightfield centred on `kOrigin`, whose `up` is a function of east and north.
inline Heightfield heightfieldOf(int cellsASide, double cellMetres,
                                 const std::function<double(double east, double north)>& up) {
  const Grid grid = Grid::centred(cellsASide, cellMetres);
  std::vector<float> heights;
  heights.reserve(static_cast<std::size_t>(cellsASide) * cellsASide);
  for (int row = 0; row < grid.rows; ++row) {
    for (int column = 0; column < grid.columns; ++column) {
      const EastNorth centre = grid.centreOf(column, row);
      heights.push_back(static_cast<float>(up(centre.east, centre.north)));
    }
  }
  return {kOrigin, grid, std::move(heights)};
}

inline Heightfield flatGround(int cellsASide = 64, double cellMetres = 10) {
  return heightfieldOf(cellsASide, cellMetres, [](double, double) { return 0; });
}

}  // namespace lapilli::test
