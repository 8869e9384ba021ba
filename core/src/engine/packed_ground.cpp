#include "engine/packed_ground.hpp"

#include <algorithm>
#include <cmath>
#include <lapilli/core/error.hpp>

#include "engine/huge_pages.hpp"

namespace lapilli::engine {
namespace {

constexpr int kLeastTileCells = 4;
constexpr float kRoundingMetres = 0.05F;

static_assert(kMaxLayers == Terrain::kMaxLayers);

/// How a layer is cut into tiles along one axis.
struct Tiling {
  int cells;
  int margin;
  int side;
  int count;

  Tiling(float patches, float reachInCells)
      : cells(static_cast<int>(patches) + 1),
        // The hundredth covers rounding in the kernel's look-up.
        margin(static_cast<int>(std::ceil(std::min(reachInCells, patches) + 0.01F))),
        side(std::max(kLeastTileCells, margin)),
        count((cells - 2) / side + 1) {}

  [[nodiscard]] int first(int tile) const { return std::max(tile * side - margin, 0); }
  [[nodiscard]] int end(int tile) const { return std::min((tile + 1) * side + margin + 1, cells); }
};

}  // namespace

vec2 heightRangeOf(const Terrain& terrain) {
  vec2 range(-kNoGround, kNoGround);
  for (const Heightfield& field : terrain.layers()) {
    // NaN loses both comparisons.
    for (const float up : field.heights()) range = {std::min(range.x, up), std::max(range.y, up)};
  }
  return range.x <= range.y ? range : vec2(0);
}

PackedGround::PackedGround(const Terrain& terrain, vec2 range, float reach) {
  std::size_t cells = 0;
  for (const Heightfield& field : terrain.layers()) cells += field.heights().size();
  if (cells > std::size_t{1} << 30) {
    throw badInput(
        {.cause = "The terrain has more than 2^30 cells.", .remedy = "Bake it smaller or coarser."});
  }
  values_.reserve(cells + cells / 8);
  preferHugePages(values_.data(), values_.capacity() * sizeof(float));

  const EastNorth radii = terrain.frame().curvatureRadii();
  world_.curvature = {1 / radii.east, 1 / radii.north};
  world_.lowest = range.x;
  world_.highest = range.y;
  world_.reach = reach;
  world_.seam = kRoundingMetres;
  for (const Heightfield& field : terrain.layers()) {
    Layer& layer = world_.layers[world_.layerCount++] = pack(field);
    addCeilings(layer);
    // A rim meets the coarser ground at its own cell centres, but cuts across that ground's edges.
    if (&field != &terrain.layers().back()) world_.seam = std::max({world_.seam, layer.cell.x, layer.cell.y});
  }
}

Layer PackedGround::pack(const Heightfield& field) {
  const Grid& grid = field.grid();
  const EastNorth corner = grid.centreOf(0, grid.rows - 1);
  const Layer layer{.corner = {corner.east, corner.north},
                    .cell = {grid.cellEast, grid.cellNorth},
                    .perMetre = {1 / grid.cellEast, 1 / grid.cellNorth},
                    .patches = {grid.columns - 1, grid.rows - 1},
                    .first = static_cast<uint>(values_.size()),
                    .stride = static_cast<uint>(grid.columns)};
  for (int row = grid.rows - 1; row >= 0; --row) {
    const auto heights = field.heights().subspan(static_cast<std::size_t>(row) * grid.columns, grid.columns);
    const auto added = values_.insert(values_.end(), heights.begin(), heights.end());
    std::transform(added, values_.end(), added, [](float up) { return std::max(kNoGround, up); });
  }
  return layer;
}

void PackedGround::addCeilings(Layer& layer) {
  const Tiling east(layer.patches.x, world_.reach * layer.perMetre.x);
  const Tiling north(layer.patches.y, world_.reach * layer.perMetre.y);
  layer.firstCeiling = static_cast<uint>(values_.size());
  layer.ceilingStride = east.count;
  layer.lastTile = {east.count - 1, north.count - 1};
  layer.tilesPerCell = {1.0 / east.side, 1.0 / north.side};

  std::vector<float> highest;
  for (int tileRow = 0; tileRow < north.count; ++tileRow) {
    highest.assign(layer.stride, kNoGround);
    for (int row = north.first(tileRow); row < north.end(tileRow); ++row) {
      const float* heights = &values_[layer.first + static_cast<std::size_t>(row) * layer.stride];
      std::transform(highest.begin(), highest.end(), heights, highest.begin(),
                     [](float a, float b) { return std::max(a, b); });
    }
    for (int tile = 0; tile < east.count; ++tile) {
      values_.push_back(
          *std::max_element(highest.begin() + east.first(tile), highest.begin() + east.end(tile)) +
          kRoundingMetres);
    }
  }
}

}  // namespace lapilli::engine
