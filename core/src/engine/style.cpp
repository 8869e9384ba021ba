#include "engine/style.hpp"

#include <cmath>
#include <glm/geometric.hpp>
#include <glm/trigonometric.hpp>
#include <random>

namespace lapilli::engine {
namespace {

static_assert(kMaxSegments == kMaxCurveKeys - 1);

vec2 lowAndWidth(Range range) { return {range.low, range.high - range.low}; }

vec3 toVector(double value) { return vec3(static_cast<float>(value)); }
vec3 toVector(Color color) { return {color.red, color.green, color.blue}; }

template <class Value>
Curve curveOf(const std::vector<Key<Value>>& keys) {
  Curve curve{.first = keys.empty() ? vec3(1) : toVector(keys.front().value)};
  for (std::size_t i = 1; i < keys.size(); ++i) {
    const vec3 rise = toVector(keys[i].value) - toVector(keys[i - 1].value);
    if (rise == vec3(0)) continue;
    curve.segments[curve.segmentCount++] = {
        .rise = rise,
        .start = static_cast<float>(keys[i - 1].life),
        .perLife = static_cast<float>(1 / std::max(keys[i].life - keys[i - 1].life, 1e-9))};
  }
  return curve;
}

}  // namespace

Launcher launcherOf(const EmitterSettings& settings, Enu vent, vec3 anchor) {
  const Enu& heading = settings.direction;
  const glm::dvec3 axis = glm::dvec3(heading.east, heading.north, heading.up) /
                          std::hypot(heading.east, heading.north, heading.up);
  const glm::dvec3 notParallel = std::abs(axis.x) < 0.5 ? glm::dvec3(1, 0, 0) : glm::dvec3(0, 1, 0);
  return {.anchor = anchor,
          .vent = glm::dvec3(vent.east, vent.north, vent.up) - glm::dvec3(anchor),
          .versine = static_cast<float>(2 * std::pow(std::sin(glm::radians(settings.coneAngle) / 2), 2)),
          .axis = axis,
          .across = glm::normalize(glm::cross(axis, notParallel)),
          .speed = lowAndWidth(settings.speed),
          .lifetime = lowAndWidth(settings.lifetime),
          .restitution = lowAndWidth(settings.restitution),
          .friction = lowAndWidth(settings.friction),
          .drag = lowAndWidth(settings.linearDrag)};
}

Appearance appearanceOf(const EmitterSettings& settings) {
  return {lowAndWidth(settings.size.scale),
          lowAndWidth(settings.opacity.scale),
          {curveOf(settings.size.overLife), curveOf(settings.opacity.overLife), curveOf(settings.color)}};
}

// The standard fixes seed_seq's algorithm, unlike std::hash's.
uint keyOf(std::int64_t seed, const std::string& name) {
  std::vector<uint> words{static_cast<uint>(seed), static_cast<uint>(static_cast<std::uint64_t>(seed) >> 32)};
  for (const char letter : name) words.push_back(static_cast<unsigned char>(letter));
  std::array<uint, 4> mixed{};
  std::seed_seq(words.begin(), words.end()).generate(mixed.begin(), mixed.end());
  return mixed.back();
}

}  // namespace lapilli::engine
