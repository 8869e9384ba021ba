#include "engine/shadows.hpp"

#include <cmath>
#include <cstring>
#include <glm/common.hpp>

#include "cpu/kernels.hpp"
#include "engine/huge_pages.hpp"

namespace lapilli::engine {
namespace {

using glm::dvec2;

#ifdef __EMSCRIPTEN__
// One thread sweeps them all, in each frame that the camera moves.
constexpr double kMostSamples = 1e6;
#else
constexpr double kMostSamples = 3e6;
#endif
constexpr int kMostRows = 2048;
constexpr int kLeastRays = 256;
constexpr int kLeastRows = 64;

// Beyond the picture's edge, for large particles whose centres are outside it.
constexpr double kBearingMargin = 0.05;

struct Box {
  dvec2 low{std::numeric_limits<double>::max()};
  dvec2 high{std::numeric_limits<double>::lowest()};

  [[nodiscard]] std::array<dvec2, 4> cornersFrom(dvec2 eye) const {
    return {low - eye, dvec2(high.x, low.y) - eye, high - eye, dvec2(low.x, high.y) - eye};
  }

  /// Distances are the larger of east and north, as the rows are squares.
  [[nodiscard]] double nearest(dvec2 eye) const {
    return std::max({low.x - eye.x, eye.x - high.x, low.y - eye.y, eye.y - high.y, 0.0});
  }
  [[nodiscard]] double farthest(dvec2 eye) const {
    return std::max({high.x - eye.x, eye.x - low.x, high.y - eye.y, eye.y - low.y});
  }
};

Box boxOf(const Layer& layer) { return {layer.corner, layer.corner + layer.patches * layer.cell}; }

/// A range of bearings. Half a width of 4 is the full turn.
struct Sector {
  double middle = 0;
  double half = 4;
};

double turnBetween(double from, double to) { return std::remainder(to - from, 8); }

/// The least sector that holds everything between four directions.
Sector sectorOf(const std::array<dvec2, 4>& directions) {
  if (std::ranges::count(directions, dvec2(0)) > 0) return {};
  const double first = cpu::bearingOf(directions[0]);
  double low = 0;
  double high = 0;
  for (const dvec2 direction : directions) {
    const double turn = turnBetween(first, cpu::bearingOf(direction));
    low = std::min(low, turn);
    high = std::max(high, turn);
  }
  return high - low < 3.999 ? Sector{first + (low + high) / 2, (high - low) / 2} : Sector{};
}

Sector overlapOf(Sector a, Sector b) {
  if (a.half + b.half >= 4) return a.half < b.half ? a : b;
  const double offset = turnBetween(a.middle, b.middle);
  const double low = std::max(-a.half, offset - b.half);
  const double high = std::min(a.half, offset + b.half);
  return {a.middle + (low + high) / 2, std::max(high - low, 0.0) / 2};
}

Sector sectorToSweep(const Box& region, const HostView& view) {
  Sector sector = sectorOf(region.cornersFrom(view.eye()));
  if (const auto& corners = view.corners()) {
    Sector seen = sectorOf({(*corners)[0], (*corners)[1], (*corners)[2], (*corners)[3]});
    seen.half = std::min(seen.half + kBearingMargin, 4.0);
    sector = overlapOf(sector, seen);
  }
  sector.half = std::max(sector.half, 1e-5);
  return sector;
}

/// The multiple of a cell, or the whole fraction of one, that cuts `metres` into a fair number of rows.
double rowSpacing(double metres, double cell, double mostRows) {
  const double cells = std::max(metres / cell, 1e-3);
  return cells < kLeastRows ? cell / std::ceil(kLeastRows / cells) : cell * std::ceil(cells / mostRows);
}

Fan fanOf(const Plan& plan, const HostView& view, glm::dvec3 eye) {
  const World& world = plan.world();
  Box terrain;
  for (const Layer& layer : std::span(world.layers, world.layerCount)) {
    terrain = {glm::min(terrain.low, boxOf(layer).low), glm::max(terrain.high, boxOf(layer).high)};
  }
  // Particles beyond the terrain read the last row, so rows need cover only where both are.
  const Box reach{plan.reach().low, plan.reach().high};
  const Box region{glm::max(terrain.low, reach.low), glm::min(terrain.high, reach.high)};
  const Sector sector = sectorToSweep(reach, view);
  const double nearest = std::max(terrain.nearest(eye), reach.nearest(eye));
  const double farthest = std::max(std::min(terrain.farthest(eye), reach.farthest(eye)), nearest);

  const Layer& finest = world.layers[0];
  const double cell = std::min(finest.cell.x, finest.cell.y);
  // The soft edge is 3/4 of the gap between rays, so it stays within a cell.
  double rays = std::max<double>(2 * sector.half * region.farthest(eye) / cell * 0.75, kLeastRays);
  double rows = std::clamp<double>((farthest - nearest) / cell, kLeastRows, kMostRows);
  const double thinning = std::sqrt(std::max(rays * rows / kMostSamples, 1.0));
  // Rays thin out before rows do, since a row that is skipped may skip a crest.
  rows = thinning < 1.5 ? rows : rows / thinning * 1.5;
  rays = std::min(rays, kMostSamples / rows);

  Fan fan{.eye = eye};
  Horizon& horizon = fan.horizon;
  const double approach = nearest - terrain.nearest(eye);
  for (int axis = 0; axis < 2; ++axis) {
    const double spacing = rowSpacing(farthest - nearest, finest.cell[axis], rows + 1);
    const double approachSpacing = rowSpacing(approach, finest.cell[axis], kMostRows);
    const double toLines = finest.corner[axis] - eye[axis];
    for (int side = 0; side < 2; ++side) {
      const double phase = side == 0 ? toLines : -toLines;
      const auto lineBefore = [&](double step) {
        return static_cast<float>(phase + std::floor((nearest - phase) / step) * step);
      };
      horizon.firstRow[axis + 2 * side] = lineBefore(spacing);
      fan.lastApproachRow[axis + 2 * side] = lineBefore(approachSpacing);
    }
    fan.rowMetres[axis] = static_cast<float>(spacing);
    fan.approachMetres[axis] = static_cast<float>(approachSpacing);
    horizon.rowsPerMetre[axis] = static_cast<float>(1 / spacing);
    horizon.lastRow =
        std::max(horizon.lastRow, static_cast<float>(std::ceil((farthest - nearest) / spacing) + 2));
    fan.approachRows = std::max(fan.approachRows, static_cast<int>(approach / approachSpacing));
  }
  horizon.stride = (static_cast<uint>(rays) / kGroupSlots + 1) * kGroupSlots;
  horizon.lastRay = static_cast<float>(horizon.stride - 2);
  horizon.middleBearing = static_cast<float>(sector.middle);
  horizon.raysPerBearing = static_cast<float>(horizon.lastRay / (2 * sector.half));
  return fan;
}

/// The globe is a sphere at the ellipsoid's height, or under the terrain where that is lower.
void addGlobe(Horizon& horizon, const Plan& plan, glm::dvec3 eye) {
  const World& world = plan.world();
  const double top = std::min<double>(-plan.terrain().frame().origin().height, world.lowest);
  const double radius = 2 / double{world.curvature.x + world.curvature.y} + top;
  // Points of the sphere under the particles' reach have tangent planes. An eye above them all sees past it.
  const double reach =
      std::max(glm::length(plan.reach().low), glm::length(plan.reach().high)) * std::sqrt(2.0);
  if (eye.z - top > (glm::length(dvec2(eye)) + reach) * reach / radius) return;
  // An eye inside it is on a host that has no such globe.
  if (glm::length(eye + glm::dvec3(0, 0, radius - top)) < radius) return;
  horizon.globeRadius = static_cast<float>(radius);
  horizon.globeTop = static_cast<float>(top);
}

}  // namespace

bool Shadows::update(const Plan& plan, const HostView& view, const Workers& workers) {
  eye_ = view.eye();
  if (const std::optional<double> ground = plan.terrain().groundAt({eye_.x, eye_.y}))
    eye_.z = std::max(eye_.z, *ground + 0.01);

  Fan fan = fanOf(plan, view, eye_);
  addGlobe(fan.horizon, plan, eye_);
  // There is no padding, and a false difference only costs time.
  // NOLINTNEXTLINE(bugprone-suspicious-memory-comparison)
  if (!slopes_.empty() && std::memcmp(&fan, &asked_, sizeof fan) == 0) return false;
  fan_ = asked_ = fan;

  const std::size_t stride = fan.horizon.stride;
  if (slopes_.empty()) {
    // Room for any fan, which costs nothing until it is touched.
    slopes_.reserve(static_cast<std::size_t>(1.1 * kMostSamples));
    preferHugePages(slopes_.data(), slopes_.capacity() * sizeof(float));
  }
  slopes_.resize(stride * (static_cast<std::size_t>(fan.horizon.lastRow) + 1));
  workers.forEach((stride + Fan::kRaysPerTask - 1) / Fan::kRaysPerTask, [&](std::size_t task) {
    const auto first = static_cast<std::int64_t>(task * Fan::kRaysPerTask);
    cpu::sweepRays(plan, fan, Interval{first, first + Fan::kRaysPerTask}.within({0, fan.horizon.stride}),
                   slopes_.data());
  });
  fan_.horizon.steepest = std::ranges::max(slopes().last(stride));
  return true;
}

View viewOf(const HostView& view, const Shadows& shadows, vec3 anchor, double sinceStep) {
  View result = view.from(anchor, sinceStep);
  result.eye = shadows.eye() - glm::dvec3(anchor);
  return result;
}

}  // namespace lapilli::engine
