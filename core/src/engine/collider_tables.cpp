#include "engine/collider_tables.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <glm/gtc/quaternion.hpp>
#include <lapilli/core/error.hpp>
#include <lapilli/core/placement.hpp>

#include "engine/vectors.hpp"

namespace lapilli::engine {
namespace {

using glm::dvec2;
using glm::dvec3;

constexpr double kPlaneHalfThickness = 1e-3;
constexpr double kVeryFar = 1e12;

/// A box whose base is within this many metres of the ground stands on it.
constexpr double kFootingMetres = 0.05;

constexpr double kSmallestTileMetres = 2;
constexpr double kTilesPerSolid = 256;
constexpr double kFewestTiles = 1 << 12;
constexpr double kMostTiles = 1 << 17;
constexpr double kMostListings = 1 << 21;
constexpr std::size_t kMostGridSamples = std::size_t{1} << 26;

/// A collider in the scene's frame.
struct Solid {
  float kind = kBoxKind;
  dvec3 centre{0};
  dvec3 halves{0};
  glm::dmat3 axes{1};
  const GridCollider* grid = nullptr;
  uint record = 0;

  /// Half the width of its shadow on a unit vector.
  [[nodiscard]] double radiusAlong(dvec3 direction) const {
    return kind == kSphereKind ? halves.x : glm::dot(glm::abs(direction * axes), halves);
  }

  /// Half the size of its bounding box, with room for the kernel's skins.
  [[nodiscard]] dvec3 reach() const {
    return dvec3(radiusAlong({1, 0, 0}), radiusAlong({0, 1, 0}), radiusAlong({0, 0, 1})) +
           (0.01 + 4e-6 * (glm::length(centre) + glm::length(halves)));
  }
};

Solid solidOf(const BoxCollider& box, dvec3 centre) {
  const glm::dquat turn = glm::angleAxis(glm::radians(-box.heading), dvec3(0, 0, 1)) *
                          glm::angleAxis(glm::radians(box.pitch), dvec3(1, 0, 0)) *
                          glm::angleAxis(glm::radians(box.roll), dvec3(0, 1, 0));
  return {.centre = centre, .halves = vectorOf(box.size) / 2.0, .axes = glm::mat3_cast(turn)};
}

Solid solidOf(const PlaneCollider& plane, dvec3 centre) {
  const dvec3 normal = glm::normalize(vectorOf(plane.normal));
  const dvec3 across =
      glm::normalize(glm::cross(normal, std::abs(normal.x) < 0.5 ? dvec3(1, 0, 0) : dvec3(0, 1, 0)));
  return {.centre = centre - normal * kPlaneHalfThickness,
          .halves = {kPlaneHalfThickness, kVeryFar, kVeryFar},
          .axes = {normal, across, glm::cross(normal, across)}};
}

Solid solidOf(const SphereCollider& sphere, dvec3 centre) {
  return {.kind = kSphereKind, .centre = centre, .halves = dvec3(sphere.radius)};
}

Solid solidOf(const GridCollider& grid, dvec3 centre) {
  Solid solid = solidOf(grid.box, centre);
  solid.kind = kGridKind;
  solid.grid = &grid;
  return solid;
}

/// Takes the walls of a box that stands on the ground down into it, so that nothing slides under them.
void addFooting(Solid& box, const Terrain& terrain) {
  const double base = box.centre.z - box.halves.z;
  const std::optional<double> ground = terrain.groundAt({box.centre.x, box.centre.y});
  if (box.axes[2].z < 1 - 1e-12 || !ground || std::abs(base - *ground) > kFootingMetres) return;
  constexpr int kSteps = 8;
  double lowest = base;
  for (int row = -kSteps; row <= kSteps; ++row) {
    for (int column = -kSteps; column <= kSteps; column += std::abs(row) == kSteps ? 1 : 2 * kSteps) {
      const dvec3 point = box.centre + box.axes * (box.halves * dvec3(column, row, 0)) / double{kSteps};
      lowest = std::min(lowest, terrain.groundAt({point.x, point.y}).value_or(lowest));
    }
  }
  // Twice as far, for hollows between the samples.
  const double depth = 2 * (base - lowest) + 2 * kFootingMetres;
  box.centre.z -= depth / 2;
  box.halves.z += depth / 2;
}

void addRecord(Solid& solid, Tables& tables) {
  solid.record = tables.extend(kSolidNumbers);
  tables.set(solid.record + kSolidKind, solid.kind);
  tables.set(solid.record + kSolidCentre, solid.centre);
  tables.set(solid.record + kSolidHalves, solid.halves);
  tables.set(solid.record + kSolidFirstAxis, solid.axes[0]);
  tables.set(solid.record + kSolidSecondAxis, solid.axes[1]);
}

struct ColliderTiling {
  dvec2 corner;
  dvec2 size;
  double side;

  [[nodiscard]] glm::ivec2 counts() const { return glm::ceil(size / side); }

  [[nodiscard]] glm::ivec2 tileOf(dvec2 point) const {
    return glm::clamp(glm::floor((point - corner) / side), dvec2(0), dvec2(counts() - 1));
  }

  /// The first and last tiles that may have to list a solid.
  [[nodiscard]] std::pair<glm::ivec2, glm::ivec2> tilesOf(const Solid& solid) const {
    const dvec2 reach = dvec2(solid.reach()) + double{kTileMargin};
    return {tileOf(dvec2(solid.centre) - reach), tileOf(dvec2(solid.centre) + reach)};
  }

  [[nodiscard]] double listings(const std::vector<Solid>& solids) const {
    double total = 0;
    for (const Solid& solid : solids) {
      const auto [first, last] = tilesOf(solid);
      total += (last.x - first.x + 1.0) * (last.y - first.y + 1.0);
    }
    return total;
  }
};

ColliderTiling tilingOf(const std::vector<Solid>& solids, dvec2 low, dvec2 high) {
  const double tiles =
      std::clamp(kTilesPerSolid * static_cast<double>(solids.size()), kFewestTiles, kMostTiles);
  const dvec2 size = high - low;
  ColliderTiling tiling{
      low, size,
      std::max({kSmallestTileMetres, std::sqrt(size.x * size.y / tiles), (size.x + size.y) / tiles})};
  while (tiling.listings(solids) > kMostListings) tiling.side *= 1.5;
  return tiling;
}

/// Whether a solid's shadow may reach a square on the map. A long wall at an angle misses most of its bounds.
bool mayReach(const Solid& solid, dvec2 middle, double halfSide) {
  const dvec2 offset = middle - dvec2(solid.centre);
  const auto parts = [&](dvec2 direction) {
    const double length = glm::length(direction);
    if (length < 1e-6) return false;
    direction /= length;
    return std::abs(glm::dot(offset, direction)) >
           solid.radiusAlong({direction, 0}) + halfSide * (std::abs(direction.x) + std::abs(direction.y));
  };
  if (solid.kind == kSphereKind) return !parts(offset);
  return !parts({-solid.axes[0].y, solid.axes[0].x}) && !parts({-solid.axes[1].y, solid.axes[1].x});
}

void addTiles(const std::vector<Solid>& solids, Tables& tables) {
  dvec3 low(kVeryFar);
  dvec3 high(-kVeryFar);
  for (const Solid& solid : solids) {
    low = glm::min(low, solid.centre - solid.reach());
    high = glm::max(high, solid.centre + solid.reach());
  }
  tables.set(kSolidsLow, low);
  tables.set(kSolidsHigh, high);
  if (solids.empty()) return;

  const ColliderTiling tiling = tilingOf(solids, low, high);
  const glm::ivec2 counts = tiling.counts();
  std::vector<std::pair<int, const Solid*>> listings;
  for (const Solid& solid : solids) {
    const auto [first, last] = tiling.tilesOf(solid);
    const double halfSide = 0.51 * tiling.side + kTileMargin;
    for (int row = first.y; row <= last.y; ++row) {
      for (int column = first.x; column <= last.x; ++column) {
        if (mayReach(solid, tiling.corner + (dvec2(column, row) + 0.5) * tiling.side, halfSide))
          listings.emplace_back(row * counts.x + column, &solid);
      }
    }
  }
  std::ranges::sort(listings);

  const uint tiles = tables.extend(std::size_t{kTileNumbers} * counts.x * counts.y);
  const uint lists = tables.extend(listings.size());
  tables.set(kTiles, tiles);
  tables.set(kTileCounts, counts.x);
  tables.set(kTileCounts + 1, counts.y);
  tables.set(kPerTile, 1 / tiling.side);
  uint next = 0;
  for (int tile = 0; tile < counts.x * counts.y; ++tile) {
    const uint first = next;
    double bottom = kVeryFar;
    double top = -kVeryFar;
    for (; next < listings.size() && listings[next].first == tile; ++next) {
      const Solid& solid = *listings[next].second;
      tables.set(lists + next, solid.record);
      bottom = std::min(bottom, solid.centre.z - solid.reach().z);
      top = std::max(top, solid.centre.z + solid.reach().z);
    }
    const uint record = tiles + tile * kTileNumbers;
    tables.set(record + kTileHeights, bottom);
    tables.set(record + kTileHeights + 1, top);
    tables.setList(record + kTileList, lists + first, next - first);
  }
}

/// Scaled so that they change by at most a metre in a metre, whatever unit the file has.
uint addSamples(const GridCollider& grid, Tables& tables) {
  checkSamples(grid);
  const std::string& bytes = grid.file.contents();
  const std::size_t count = bytes.size() / sizeof(float);
  if (tables.values().size() + count > kMostGridSamples) {
    throw badInput(
        {.file = grid.file.path.string(),
         .cause = fmt::format("The scene's distance grids have more than {} cells.", kMostGridSamples),
         .remedy = "Use fewer or coarser grids."});
  }
  (void)tables.extend((kSampleRun - tables.values().size() % kSampleRun) % kSampleRun);
  const uint first = tables.extend(count);
  const std::span<float> samples = tables.from(first);
  std::memcpy(samples.data(), bytes.data(), bytes.size());

  const auto [columns, rows, layers] = grid.cells;
  const vec3 perMetre = dvec3(columns, rows, layers) / vectorOf(grid.box.size);
  const std::size_t layer = std::size_t{1} * columns * rows;
  float steepest = 0;
  for (std::size_t line = 0; line + layer < count; line += columns) {
    if (line % layer + columns == layer) continue;
    for (std::size_t i = line; i + 1 < line + columns; ++i) {
      const vec3 slope =
          (vec3(samples[i + 1], samples[i + columns], samples[i + layer]) - samples[i]) * perMetre;
      steepest = std::max(steepest, glm::dot(slope, slope));
    }
  }
  const float scale = steepest > 0 ? 1 / std::sqrt(steepest) : 1;
  for (float& sample : samples) sample *= scale;
  return first / kSampleRun;
}

}  // namespace

void addColliders(const Scene& scene, const Terrain& terrain, Tables& tables) {
  if (scene.colliders.empty()) return;
  std::vector<Solid> planes;
  std::vector<Solid> solids;
  for (std::size_t i = 0; i < scene.colliders.size(); ++i) {
    const Collider& collider = scene.colliders[i];
    Solid solid = std::visit(
        [&](const auto& shape) {
          return solidOf(shape, vectorOf(placeObject(centreOf(shape), terrain, scene.file,
                                                     fmt::format("colliders[{}]", i))));
        },
        collider);
    if (std::holds_alternative<BoxCollider>(collider)) addFooting(solid, terrain);
    (std::holds_alternative<PlaneCollider>(collider) ? planes : solids).push_back(solid);
  }
  tables.set(kHasColliders, 1);
  tables.setList(kPlanes, tables.values().size(), planes.size());
  for (Solid& plane : planes) addRecord(plane, tables);
  for (Solid& solid : solids) addRecord(solid, tables);
  addTiles(solids, tables);

  // Copies of one object share its samples.
  std::map<std::tuple<const std::string*, std::array<int, 3>, double, double, double>, uint> added;
  for (const Solid& solid : solids) {
    if (solid.grid == nullptr) continue;
    const std::array<int, 3>& cells = solid.grid->cells;
    uint& samples =
        added[{solid.grid->file.bytes.get(), cells, solid.halves.x, solid.halves.y, solid.halves.z}];
    if (samples == 0) samples = addSamples(*solid.grid, tables);
    tables.set(solid.record + kSolidCells, dvec3(cells[0], cells[1], cells[2]));
    tables.set(solid.record + kSolidSamples, samples);
  }
}

}  // namespace lapilli::engine
