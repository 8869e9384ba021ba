#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cstring>
#include <lapilli/core/error.hpp>

#include "scene/forces_json.hpp"

namespace lapilli {
namespace {

// Every particle is tested against every plane.
constexpr std::size_t kMostPlanes = 256;

void checkFalloff(Falloff falloff, std::optional<double> radius, const KeyPath& path) {
  if (falloff != Falloff::kInverseSquare || radius) return;
  path.refuse("An inverse square needs a radius.", "Give the distance at which it has its strength.");
}

}  // namespace

void checkDirection(const Enu& vector, const KeyPath& path) {
  if (std::hypot(vector.east, vector.north, vector.up) >= kShortestVector) return;
  path.refuse("The vector has no length.", "Write it like [0, 0, 1], which is up.");
}

void checkSamples(const GridCollider& grid) {
  const std::string& bytes = grid.file.contents();
  const std::uint64_t cells = std::uint64_t{1} * grid.cells[0] * grid.cells[1] * grid.cells[2];
  if (bytes.size() / sizeof(float) != cells || bytes.size() % sizeof(float) != 0) {
    throw badInput({.file = grid.file.path.string(),
                    .cause = fmt::format("The file has {} bytes, and {} cells take {}.", bytes.size(),
                                         fmt::join(grid.cells, " x "), 4 * cells),
                    .remedy = "Check cells, and save 32-bit floats with no header."});
  }
  for (std::size_t i = 0; i < cells; ++i) {
    float sample = 0;
    std::memcpy(&sample, &bytes[i * sizeof(float)], sizeof(float));
    if (std::abs(sample) <= 1e12F) continue;
    throw badInput({grid.file.path.string(), fmt::format("cell {}", i),
                    fmt::format("{} is not a distance.", sample),
                    "Save little-endian 32-bit floats, with a finite distance in every cell."});
  }
}

void checkSurroundings(const Scene& scene, const KeyPath& root) {
  const std::vector<WindLevel>& levels = scene.windByAltitude;
  if (const auto low = std::ranges::is_sorted_until(levels, {}, &WindLevel::altitude); low != levels.end()) {
    KeyPath({root, "wind.by_altitude"}, low - levels.begin())
        .refuse(fmt::format("The level at {} m follows one at {} m.", low->altitude, low[-1].altitude),
                "Put the levels in order, lowest first.");
  }
  for (std::size_t i = 0; i < scene.attractors.size(); ++i)
    checkFalloff(scene.attractors[i].falloff, scene.attractors[i].radius, {{root, "attractors"}, i});
  for (std::size_t i = 0; i < scene.vortices.size(); ++i) {
    checkFalloff(scene.vortices[i].falloff, scene.vortices[i].radius, {{root, "vortices"}, i});
    checkDirection(scene.vortices[i].axis, {{{root, "vortices"}, i}, "axis"});
  }
  for (std::size_t i = 0, planes = 0; i < scene.colliders.size(); ++i) {
    const auto* plane = std::get_if<PlaneCollider>(&scene.colliders[i]);
    if (plane == nullptr) continue;
    checkDirection(plane->normal, {{{root, "colliders"}, i}, "plane.normal"});
    if (++planes > kMostPlanes) {
      KeyPath(root, "colliders")
          .refuse(fmt::format("There are more than {} planes.", kMostPlanes), "Use boxes, which have ends.");
    }
  }
}

}  // namespace lapilli
