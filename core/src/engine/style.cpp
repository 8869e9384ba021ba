#include "engine/style.hpp"

#include <cmath>
#include <glm/geometric.hpp>
#include <glm/trigonometric.hpp>
#include <random>

#include "engine/surroundings.hpp"
#include "engine/vectors.hpp"

namespace lapilli::engine {
namespace {

constexpr vec2 kAbsent(-1, 0);

}  // namespace

Launcher launcherOf(const EmitterSettings& settings, Enu vent, vec3 anchor, Tables& tables) {
  const std::optional<Body>& body = settings.body;
  const Enu& heading = settings.direction;
  const glm::dvec3 axis = vectorOf(heading) / std::hypot(heading.east, heading.north, heading.up);
  const glm::dvec3 notParallel = std::abs(axis.x) < 0.5 ? glm::dvec3(1, 0, 0) : glm::dvec3(0, 1, 0);
  return {.anchor = anchor,
          .vent = vectorOf(vent) - glm::dvec3(anchor),
          .versine = static_cast<float>(2 * std::pow(std::sin(glm::radians(settings.coneAngle) / 2), 2)),
          .axis = axis,
          .across = glm::normalize(glm::cross(axis, notParallel)),
          .roughness = static_cast<float>(std::tan(glm::radians(settings.roughness))),
          .speed = tables.add(settings.speed),
          .lifetime = tables.add(settings.lifetime),
          .restitution = settings.onImpact.kill ? kAbsent : tables.add(settings.restitution),
          .friction = tables.add(settings.friction),
          .drag = tables.add(body ? body->dragCoefficient : settings.linearDrag),
          .tangentialRestitution =
              settings.tangentialRestitution ? tables.add(*settings.tangentialRestitution) : kAbsent,
          .diameter = body ? tables.add(body->diameter) : vec2(0),
          .density = body ? tables.add(body->density) : vec2(0),
          .forces = addOwnForces(settings, tables)};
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
