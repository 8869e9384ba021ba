#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <glm/geometric.hpp>
#include <glm/trigonometric.hpp>
#include <glm/vec3.hpp>
#include <lapilli/core/cost.hpp>
#include <lapilli/core/framing.hpp>
#include <lapilli/core/history.hpp>
#include <lapilli/core/placement.hpp>
#include <map>
#include <numeric>
#include <utility>

#include "engine/vectors.hpp"

namespace lapilli {
namespace {

using Vector = glm::dvec3;

constexpr double kFovDegrees = 40;
constexpr double kPictureFilled = 0.9;
constexpr double kSmallestRadiusMetres = 0.05;
constexpr std::array kElevationsDegrees{8, 14, 22, 32, 45, 62, 85};
constexpr int kAzimuths = 16;
constexpr std::size_t kSightLines = 128;
constexpr int kStepsAlongASightLine = 48;

// What a view's merits are worth, as shares of the points in sight.
constexpr double kCostOfADegreeUp = 0.011;
constexpr double kCostOfDoubleDistance = 0.15;
constexpr double kCostOfFacingAway = 0.1;

// Towards an evening sun, where the ground is dark behind the particles.
constexpr double kFavouriteAzimuthDegrees = 225;

constexpr double kSampleParticles = 1500;
constexpr std::size_t kSampleRevisions = 16;
constexpr std::size_t kSampleStops = 8;
constexpr int kSampleTimes = 24;
constexpr double kSampleSteps = 400;
constexpr double kLongestSampleSeconds = 300;
constexpr double kStragglers = 0.03;

using engine::vectorOf;

bool isUnderground(const Vector& point, const Terrain& terrain) {
  const std::optional<double> ground = terrain.groundAt({point.x, point.y});
  return ground && point.z < *ground;
}

/// The nearest eye that looks along `forward` and has every ball in the picture.
Vector closestEye(std::span<const Enu> points, double radius, const Vector& forward, double aspect) {
  const Vector right = glm::normalize(glm::cross(forward, Vector(0, 0, 1)));
  const double halfHeight = std::tan(glm::radians(kFovDegrees / 2)) * kPictureFilled;
  Vector eye(0);
  double depth = kNever;
  for (const auto& [axis, slope] :
       {std::pair(right, halfHeight * aspect), std::pair(glm::cross(right, forward), halfHeight)}) {
    // Slide two opposite sides of the frustum inwards until each touches a ball; the eye is where they cross.
    double oneSide = -kNever;
    double otherSide = -kNever;
    for (const Enu& point : points) {
      oneSide = std::max(oneSide, glm::dot(vectorOf(point), axis - slope * forward));
      otherSide = std::max(otherSide, glm::dot(vectorOf(point), -axis - slope * forward));
    }
    eye += axis * (oneSide - otherSide) / 2.0;
    depth = std::min(depth, -((oneSide + otherSide) / 2 + radius * std::hypot(1, slope)) / slope);
  }
  return eye + depth * forward;
}

bool isInSight(const Enu& point, const Vector& eye, const Terrain& terrain) {
  // Lifted by about a pixel, so that the ground which a point rests on does not hide it.
  const Vector from = vectorOf(point) + Vector(0, 0, 1e-3 * glm::distance(vectorOf(point), eye));
  for (int step = 1; step <= kStepsAlongASightLine; ++step) {
    const double share = static_cast<double>(step) / kStepsAlongASightLine;
    if (isUnderground(from + (eye - from) * share * share, terrain)) return false;
  }
  return true;
}

double shareHidden(std::span<const Enu> points, const Vector& eye, const Terrain& terrain) {
  const std::size_t lines = std::min(points.size(), kSightLines);
  double hidden = 0;
  for (std::size_t i = 0; i < lines; ++i)
    hidden += isInSight(points[i * points.size() / lines], eye, terrain) ? 0 : 1;
  return hidden / lines;
}

/// In metres, so 0 for a size in pixels.
double largestSize(const EmitterSettings& settings) {
  if (settings.sizeUnit == SizeUnit::kPixels) return 0;
  const Look& size = settings.size;
  const double peak =
      size.overLife.empty() ? 1 : std::ranges::max(size.overLife, {}, &Key<double>::value).value;
  return size.scale.high * peak;
}

/// The most that are alive at once, roughly.
double crowdOf(const Emitter& emitter, const EmitterSettings& settings) {
  const auto& keys = settings.rateCurve.keys;
  const double peak = keys.empty() ? 1 : std::ranges::max(keys, {}, &RateCurve::Key::value).value;
  double largestBurst = 0;
  for (const Burst& burst : emitter.bursts)
    largestBurst = std::max(largestBurst, static_cast<double>(burst.count));
  return settings.rate * peak * settings.lifetime.high + largestBurst;
}

/// Some of an emitter's given particles, if it has no other births.
std::vector<GivenParticle> givenSampleOf(const Emitter& emitter) {
  std::vector<GivenParticle> particles;
  for (const Burst& burst : emitter.bursts) {
    if (emitter.settings.rate > 0 || burst.particles.empty()) return {};
    particles.insert(particles.end(), burst.particles.begin(), burst.particles.end());
  }
  const auto stride = static_cast<std::size_t>(static_cast<double>(particles.size()) / kSampleParticles) + 1;
  std::vector<GivenParticle> some;
  for (std::size_t i = 0; i < particles.size(); i += stride) some.push_back(particles[i]);
  return some;
}

/// Adds the sub-emitters of a sample's emitters, with few children and no births of their own.
void addChildren(const Scene& scene, Scene& sample) {
  std::map<std::string, std::string> names;
  for (std::size_t i = 0; i < sample.emitters.size(); ++i) {
    OnImpact& link = sample.emitters[i].settings.onImpact;
    if (link.emit.empty()) continue;
    const auto [entry, isNew] = names.try_emplace(link.emit, fmt::format("child {}", names.size()));
    link.emit = entry->second;
    link.count = std::min(link.count, 1);
    if (!isNew) continue;
    EmitterSettings settings = std::ranges::find(scene.emitters, entry->first, &Emitter::name)->settings;
    settings.position = sample.emitters[i].settings.position;
    settings.rate = 0;
    sample.emitters.push_back({entry->second, std::move(settings)});
  }
}

/// The scene with one burst at time 0 for each emitter that has births, for some of its revisions, and for
/// some keys of its path.
Scene sampleOf(const Scene& scene, const Terrain& terrain) {
  Scene sample = scene;
  sample.emitters.clear();
  std::vector<double> crowds;
  for (std::size_t i = 0; i < scene.emitters.size(); ++i) {
    const Emitter& emitter = scene.emitters[i];
    const auto add = [&](EmitterSettings settings, const std::string& place) {
      const double crowd = crowdOf(emitter, settings);
      if (crowd == 0) return;
      const Position start = startOf(settings);
      const std::vector<EmitterPath::Key> keys = std::exchange(settings.path, {}).keys;
      const std::size_t stops = std::clamp<std::size_t>(keys.size(), 1, kSampleStops);
      settings.rate = settings.start = 0;
      settings.quota.reset();
      for (std::size_t stop = 0; stop < stops; ++stop) {
        crowds.push_back(crowd / static_cast<double>(stops));
        settings.position =
            placeEmitter(stop == 0 ? start : keys[stop * (keys.size() - 1) / (stops - 1)].position, terrain,
                         scene.file, place + (keys.empty() ? ".position" : ".path"));
        sample.emitters.push_back(
            {std::to_string(sample.emitters.size()), settings, {{.particles = givenSampleOf(emitter)}}});
      }
    };
    add(emitter.settings, fmt::format("emitters[{}]", i));
    const std::size_t taken = std::min(emitter.revisions.size(), kSampleRevisions / scene.emitters.size());
    for (std::size_t k = 1; k <= taken; ++k) {
      const std::size_t revision = k * emitter.revisions.size() / taken - 1;
      add(emitter.revisions[revision].settings, fmt::format("emitters[{}].revisions[{}]", i, revision));
    }
  }
  // Mostly in proportion to their numbers, but even a small emitter gets into the picture.
  const double total = std::reduce(crowds.begin(), crowds.end());
  for (std::size_t i = 0; i < crowds.size(); ++i) {
    const double share = 0.9 * crowds[i] / total + 0.1 / crowds.size();
    Burst& burst = sample.emitters[i].bursts.front();
    burst.count = burst.particles.empty() ? static_cast<std::int64_t>(std::ceil(kSampleParticles * share))
                                          : std::ssize(burst.particles);
  }
  addChildren(scene, sample);
  // The sample runs on the CPU.
  for (Emitter& emitter : sample.emitters) emitter.settings.forceGlsl = {};
  return sample;
}

/// Drops what would make the rest look small: those falling past the terrain's edge or through it, and the
/// few farthest.
void dropStragglers(std::vector<Particle>& particles, const Scene& sample, const Terrain& terrain) {
  const auto ventOf = [&sample](const Particle& particle) {
    return std::get<Enu>(sample.emitters[particle.emitter].settings.position);
  };
  std::erase_if(particles, [&](const Particle& particle) {
    const Enu& point = particle.position;
    if (sample.emitters[particle.emitter].settings.motion == Motion::kAnalytic &&
        isUnderground(vectorOf(point), terrain))
      return true;
    return point.up < ventOf(particle).up && !terrain.groundAt({point.east, point.north});
  });
  const auto range = [&](const Particle& particle) {
    const Vector offset = vectorOf(particle.position) - vectorOf(ventOf(particle));
    return offset.x * offset.x + offset.y * offset.y;
  };
  std::ranges::stable_sort(particles, {}, range);
  particles.resize(particles.size() - static_cast<std::size_t>(particles.size() * kStragglers));
}

}  // namespace

Camera cameraAround(std::span<const Enu> points, double radius, const Terrain& terrain, double aspect) {
  radius = std::max(radius, kSmallestRadiusMetres);
  Vector centre(0);
  for (const Enu& point : points) centre += vectorOf(point) / static_cast<double>(points.size());
  Camera best;
  double leastCost = kNever;
  for (const double elevationDegrees : kElevationsDegrees) {
    for (int turn = 0; turn < kAzimuths; ++turn) {
      const double azimuth = glm::radians(360.0 * turn / kAzimuths);
      const double elevation = glm::radians(elevationDegrees);
      const Vector forward(std::sin(azimuth) * std::cos(elevation), std::cos(azimuth) * std::cos(elevation),
                           -std::sin(elevation));
      const Vector eye = closestEye(points, radius, forward, aspect);
      const double distance = glm::dot(centre - eye, forward);
      double cost = kCostOfADegreeUp * elevationDegrees + kCostOfDoubleDistance * std::log2(distance) +
                    kCostOfFacingAway * (1 - std::cos(azimuth - glm::radians(kFavouriteAzimuthDegrees))) / 2;
      if (isUnderground(eye - Vector(0, 0, 0.02 * distance), terrain)) cost += 2;
      if (cost < leastCost) cost += shareHidden(points, eye, terrain);
      if (cost >= leastCost) continue;
      leastCost = cost;
      best = {engine::toEnu(eye), engine::toEnu(eye + distance * forward), kFovDegrees};
    }
  }
  return best;
}

Camera defaultCamera(const Scene& scene, const Terrain& terrain, double aspect, const Simulator& simulate) {
  Scene sample = sampleOf(scene, terrain);
  if (sample.emitters.empty()) {
    const Grid& grid = terrain.layers().front().grid();
    const EastNorth middle = grid.centreOf(grid.columns / 2, grid.rows / 2);
    const Enu ground{middle.east, middle.north, terrain.groundAt(middle).value_or(0)};
    return cameraAround({&ground, 1}, grid.rows * grid.cellNorth / 4, terrain, aspect);
  }
  std::vector<Enu> points;
  double seconds = 0;
  double smallestSize = kNever;
  for (const Emitter& emitter : sample.emitters) {
    points.push_back(std::get<Enu>(emitter.settings.position));
    seconds = std::max(seconds, std::min(emitter.settings.lifetime.high, kLongestSampleSeconds));
    smallestSize = std::min(smallestSize, largestSize(emitter.settings));
  }
  seconds = std::max(seconds, std::min(longestChain(sample), kLongestSampleSeconds));
  sample.step = std::max(sample.step, seconds / kSampleSteps);
  // Closer together early on, when particles are in flight.
  std::vector<double> times;
  for (int i = 1; i <= kSampleTimes; ++i) times.push_back(seconds * std::pow(i / (kSampleTimes + 0.1), 2));
  std::vector<Particle> particles;
  simulate(sample, times, [&particles](std::span<const Particle> batch) {
    particles.insert(particles.end(), batch.begin(), batch.end());
  });
  dropStragglers(particles, sample, terrain);
  for (const Particle& particle : particles) points.push_back(particle.position);
  return cameraAround(points, smallestSize, terrain, aspect);
}

}  // namespace lapilli
