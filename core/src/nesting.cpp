#include "nesting.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace lapilli {
namespace {

// The layers differ by the detail that a coarse cell misses, so a blend over a few coarse cells tilts the
// ground by a fraction of that detail's own slope. The middle of a small layer is spared.
float blendWidthInCells(const Grid& fine, const Grid& coarse) {
  const double wanted = std::max(8.0, 4 * coarse.cellEast / fine.cellEast);
  return static_cast<float>(std::max(1.0, std::min(wanted, std::min(fine.columns, fine.rows) / 5.0)));
}

/// Lowers each distance to that of the shortest walk, by sides and corners, to a lower one.
void spreadDistances(std::vector<float>& distances, const Grid& grid) {
  constexpr float kCorner = std::numbers::sqrt2_v<float>;
  const auto sweep = [&](auto cell) {
    for (int row = 0; row < grid.rows; ++row) {
      for (int column = 0; column < grid.columns; ++column, ++cell) {
        if (column > 0) *cell = std::min(*cell, cell[-1] + 1);
        if (row == 0) continue;
        const auto before = cell - grid.columns;
        *cell = std::min(*cell, *before + 1);
        if (column > 0) *cell = std::min(*cell, before[-1] + kCorner);
        if (column + 1 < grid.columns) *cell = std::min(*cell, before[1] + kCorner);
      }
    }
  };
  sweep(distances.begin());
  sweep(distances.rbegin());
}

void forEachCell(const Grid& grid, const auto& visit) {
  std::size_t cell = 0;
  for (int row = 0; row < grid.rows; ++row) {
    for (int column = 0; column < grid.columns; ++column) visit(cell++, column, row);
  }
}

}  // namespace

std::optional<double> groundOf(std::span<const Heightfield> layers, EastNorth point) {
  for (const Heightfield& layer : layers) {
    if (layer.covers(point)) return layer.groundAt(point);
  }
  return std::nullopt;
}

Heightfield nestedIn(const Heightfield& fine, std::span<const Heightfield> coarser) {
  const Grid& grid = fine.grid();
  // Side-by-side patches may come between a layer and the one that it lies on.
  const auto beneath = std::find_if(coarser.begin(), coarser.end() - 1, [&](const Heightfield& layer) {
    return layer.covers(grid.centreOf(grid.columns / 2, grid.rows / 2));
  });
  const float width = blendWidthInCells(grid, beneath->grid());
  std::vector<float> heights(fine.heights().begin(), fine.heights().end());
  std::vector<float> distances(heights.size(), width);
  forEachCell(grid, [&](std::size_t cell, int column, int row) {
    const bool onRim = column == 0 || row == 0 || column == grid.columns - 1 || row == grid.rows - 1;
    if ((onRim || std::isnan(heights[cell])) && groundOf(coarser, grid.centreOf(column, row)))
      distances[cell] = 0;
  });
  spreadDistances(distances, grid);
  forEachCell(grid, [&](std::size_t cell, int column, int row) {
    if (distances[cell] >= width) return;
    const std::optional<double> coarse = groundOf(coarser, grid.centreOf(column, row));
    if (!coarse) return;
    const double inwards = distances[cell] / width;
    const double detail = inwards > 0 ? (heights[cell] - *coarse) * inwards * inwards * (3 - 2 * inwards) : 0;
    heights[cell] = static_cast<float>(*coarse + detail);
  });
  return {fine.origin(), grid, std::move(heights), fine.geoidHeight()};
}

}  // namespace lapilli
