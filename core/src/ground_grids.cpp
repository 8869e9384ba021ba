#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <lapilli/core/error.hpp>
#include <lapilli/core/ground_grids.hpp>
#include <lapilli/core/history.hpp>
#include <lapilli/core/placement.hpp>
#include <lapilli/core/terrain.hpp>

#include "engine/top_speed.hpp"

namespace lapilli {
namespace {

constexpr int kCellsASide = 512;
constexpr double kFarthestEmitterMetres = 100'000;
constexpr double kLongestReachMetres = 16'000;

/// Hills this near hide particles, even if none gets there.
constexpr double kSurroundingsMetres = 2'000;

constexpr double kGivenHalfMetres = 1'024;
constexpr double kObjectMarginMetres = 100;

struct Square {
  EastNorth centre;
  double half = 0;
};

double powerOfTwoFrom(double metres) { return std::exp2(std::ceil(std::log2(metres))); }

EastNorth placeOf(const Position& position, const EnuFrame& frame, const Scene& scene, std::size_t index) {
  const auto* above = std::get_if<AboveGround>(&position);
  const auto* geodetic = std::get_if<Geodetic>(&position);
  const Enu point = above != nullptr      ? frame.toEnu({above->lon, above->lat, frame.origin().height})
                    : geodetic != nullptr ? frame.toEnu({geodetic->lon, geodetic->lat, frame.origin().height})
                                          : Enu{std::get<Enu>(position).east, std::get<Enu>(position).north};
  const double distance = std::hypot(point.east, point.north, point.up);
  if (distance > kFarthestEmitterMetres) {
    throw badInput(
        {scene.file, fmt::format("emitters[{}].position", index),
         fmt::format("The emitter is {:.0f} km from the scene's origin, and the limit is {:.0f} km.",
                     distance / 1000, kFarthestEmitterMetres / 1000),
         "Give it a scene of its own, and check that longitude and latitude are not swapped."});
  }
  return {point.east, point.north};
}

/// Around the places where particles are born.
Square birthsOf(const EmitterSettings& settings, const EnuFrame& frame, const Scene& scene,
                std::size_t index) {
  const EmissionShape& shape = settings.shape;
  EastNorth low = placeOf(startOf(settings), frame, scene, index);
  EastNorth high = low;
  const auto add = [&](const Position& position) {
    const EastNorth point = placeOf(position, frame, scene, index);
    low = {std::min(low.east, point.east), std::min(low.north, point.north)};
    high = {std::max(high.east, point.east), std::max(high.north, point.north)};
  };
  std::ranges::for_each(shape.points, add);
  std::ranges::for_each(settings.path.keys, add, &EmitterPath::Key::position);
  double spread = std::max(shape.radius, std::hypot(shape.size.east, shape.size.north) / 2);
  for (const Enu& offset : shape.offsets) spread = std::max(spread, std::hypot(offset.east, offset.north));
  return {{(low.east + high.east) / 2, (low.north + high.north) / 2},
          std::max(high.east - low.east, high.north - low.north) / 2 + spread + shape.width / 2};
}

/// From where most particles land, out to where the last may slide or drift.
void addSquares(const EmitterSettings& settings, Square births, const Scene& scene,
                std::vector<Square>& squares) {
  const EastNorth centre = births.centre;
  const double speed = settings.speed.high;
  const double life = settings.lifetime.high;
  const double wind = engine::strongestWind(scene);
  const double range = speed * std::min(speed / std::max(scene.gravity, 1e-9), life);
  const double reach = births.half + std::min((speed + wind + engine::driftOf(settings, scene)) * life +
                                                  scene.gravity * life * life / 16,
                                              kLongestReachMetres);
  // Cells shorter than a step's travel would take several rounds of collision in each step.
  const double quickHalf = speed * scene.step * kCellsASide / 2;
  double half = powerOfTwoFrom(1.02 * births.half +
                               std::clamp(std::max(0.6 * range, quickHalf), 64.0, kLongestReachMetres));
  for (squares.push_back({centre, half}); half < reach;) {
    half = std::min(4 * half, powerOfTwoFrom(reach));
    squares.push_back({centre, half});
  }
}

Square squareAround(std::span<const Square> squares) {
  EastNorth low = squares.empty() ? EastNorth{} : squares.front().centre;
  EastNorth high = low;
  for (const auto& [centre, half] : squares) {
    low = {std::min(low.east, centre.east), std::min(low.north, centre.north)};
    high = {std::max(high.east, centre.east), std::max(high.north, centre.north)};
  }
  return {{(low.east + high.east) / 2, (low.north + high.north) / 2},
          std::max(high.east - low.east, high.north - low.north) / 2 + kSurroundingsMetres};
}

void widen(Square& square, EastNorth point, double margin) {
  const double apart =
      std::max(std::abs(point.east - square.centre.east), std::abs(point.north - square.centre.north));
  square.half = std::max(square.half, apart + std::min(margin, kLongestReachMetres));
}

/// For velocities that are not an emitter's own: those of given particles, and those that a path lends.
void widenForThrows(Square& all, const Scene& scene, std::size_t index, const EnuFrame& frame) {
  const Emitter& emitter = scene.emitters[index];
  const double life = longestLifetime(emitter);
  const auto place = [&](const Position& position) { return placeOf(position, frame, scene, index); };
  double givenReach = 0;
  for (const Burst& burst : emitter.bursts) {
    for (const GivenParticle& particle : burst.particles) {
      const Enu velocity = particle.velocity.value_or(Enu());
      const double reach = std::hypot(velocity.east, velocity.north) * life;
      if (particle.position) {
        widen(all, place(*particle.position), reach);
      } else {
        givenReach = std::max(givenReach, reach);
      }
    }
  }
  const auto add = [&](const EmitterSettings& settings) {
    widen(all, place(startOf(settings)), givenReach);
    const std::vector<EmitterPath::Key>& keys = settings.path.keys;
    for (std::size_t i = 1; i < keys.size(); ++i) {
      const EastNorth from = place(keys[i - 1].position);
      const EastNorth to = place(keys[i].position);
      const double seconds = keys[i].time - keys[i - 1].time;
      const double speed = seconds > 0 ? std::hypot(to.east - from.east, to.north - from.north) / seconds : 0;
      widen(all, to, givenReach + speed * std::abs(settings.path.inheritVelocity) * life);
    }
  };
  add(emitter.settings);
  std::ranges::for_each(emitter.revisions, add, &Revision::settings);
}

/// What stands on the ground cannot be placed without it, however far it is from every particle.
void widenForObjects(Square& all, const Scene& scene, const EnuFrame& frame) {
  const auto add = [&](const Position& position) {
    const auto* above = std::get_if<AboveGround>(&position);
    if (above == nullptr) return;
    const Enu point = frame.toEnu({above->lon, above->lat, frame.origin().height});
    if (std::hypot(point.east, point.north, point.up) <= kFarthestEmitterMetres)
      widen(all, {point.east, point.north}, kObjectMarginMetres);
  };
  std::ranges::for_each(scene.attractors, add, &Attractor::position);
  std::ranges::for_each(scene.vortices, add, &Vortex::position);
  for (const Collider& collider : scene.colliders)
    std::visit([&](const auto& shape) { add(centreOf(shape)); }, collider);
}

Grid gridOf(Square square) {
  const double cell = 2 * square.half / kCellsASide;
  // On whole cells from the origin, so that the lines of a coarse grid are lines of the finer ones.
  return {kCellsASide,
          kCellsASide,
          (std::round((square.centre.east - square.half) / cell) - 0.5) * cell,
          (std::round((square.centre.north + square.half) / cell) + 0.5) * cell,
          cell,
          cell};
}

bool holds(const Grid& grid, EastNorth centre, double half) {
  const EastNorth northWest = grid.centreOf(0, 0);
  const EastNorth southEast = grid.centreOf(grid.columns - 1, grid.rows - 1);
  return centre.east - half >= northWest.east && centre.east + half <= southEast.east &&
         centre.north - half >= southEast.north && centre.north + half <= northWest.north;
}

/// Adds a grid for each square that has none. Gives up once they are too many.
bool cover(std::span<const Square> squares, Square all, double leastHalf, std::vector<Grid>& grids) {
  for (Square square : squares) {
    square.half = std::max(square.half, leastHalf);
    const bool served = std::ranges::any_of(grids, [&](const Grid& grid) {
      return grid.cellEast <= 2 * square.half / kCellsASide && holds(grid, square.centre, 0.6 * square.half);
    });
    if (!served) grids.push_back(gridOf(square));
    if (grids.size() > Terrain::kMaxLayers) return false;
  }
  if (std::ranges::none_of(grids, [&](const Grid& grid) { return holds(grid, all.centre, all.half); }))
    grids.push_back(gridOf({all.centre, powerOfTwoFrom(1.02 * all.half)}));
  return grids.size() <= Terrain::kMaxLayers;
}

}  // namespace

std::vector<Grid> groundGrids(const Scene& scene, const EnuFrame& frame, std::span<const Grid> sampled) {
  std::vector<Square> squares;
  for (std::size_t index = 0; index < scene.emitters.size(); ++index) {
    const auto add = [&](const EmitterSettings& settings) {
      addSquares(settings, birthsOf(settings, frame, scene, index), scene, squares);
    };
    for (const Burst& burst : scene.emitters[index].bursts) {
      for (const GivenParticle& particle : burst.particles) {
        if (particle.position)
          squares.push_back({placeOf(*particle.position, frame, scene, index), kGivenHalfMetres});
      }
    }
    const Emitter& emitter = scene.emitters[index];
    // Settings that only stand in for forgotten ones bear nothing.
    const double forgotten = emitter.forgotten.before;
    if (forgotten == 0 || emitter.revisions.empty() || emitter.revisions.front().time > forgotten)
      add(emitter.settings);
    for (const Revision& revision : emitter.revisions) add(revision.settings);
  }
  Square all = squareAround(squares);
  for (std::size_t index = 0; index < scene.emitters.size(); ++index)
    widenForThrows(all, scene, index, frame);
  widenForObjects(all, scene, frame);

  std::vector<Grid> grids(sampled.begin(), sampled.end());
  for (double leastHalf = 32; !cover(squares, all, leastHalf, grids); leastHalf *= 2) {
    // The finest make way first.
    grids.assign(sampled.begin(), sampled.end());
    std::erase_if(grids, [&](const Grid& grid) { return grid.cellEast * grid.columns / 2 < 2 * leastHalf; });
  }
  std::ranges::stable_sort(grids, {}, &Grid::cellEast);
  return grids;
}

}  // namespace lapilli
