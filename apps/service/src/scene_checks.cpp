#include "scene_checks.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <lapilli/core/placement.hpp>
#include <lapilli/core/scene_walk.hpp>
#include <set>

namespace lapilli::service {
namespace {

/// Calls `visit` with each place where an emitter stands, and the key that puts it there.
void forEachPosition(const Emitter& emitter,
                     const std::function<void(const Position&, const std::string& key)>& visit) {
  const Position* last = &emitter.settings.position;
  visit(*last, "position");
  for (std::size_t i = 0; i < emitter.revisions.size(); ++i) {
    const Position& position = emitter.revisions[i].settings.position;
    if (position != *std::exchange(last, &position))
      visit(position, fmt::format("revisions[{}].position", i));
  }
}

std::vector<Position> positionsOf(const Scene& scene, const std::string& name) {
  std::vector<Position> positions;
  const auto emitter = std::ranges::find(scene.emitters, name, &Emitter::name);
  if (emitter != scene.emitters.end())
    forEachPosition(*emitter,
                    [&](const Position& position, const std::string&) { positions.push_back(position); });
  return positions;
}

/// An emitter's shapes, paths and given particles, to tell whether an edit changed them.
struct Birthplaces {
  std::vector<const EmitterSettings*> settings;
  std::size_t given = 0;

  Birthplaces(const Scene& scene, const std::string& name) {
    const auto emitter = std::ranges::find(scene.emitters, name, &Emitter::name);
    if (emitter == scene.emitters.end()) return;
    const auto add = [&](const EmitterSettings& one) {
      if (!alike(&one, settings.empty() ? &kPlain : settings.back())) settings.push_back(&one);
    };
    add(emitter->settings);
    for (const Revision& revision : emitter->revisions) add(revision.settings);
    for (const Burst& burst : emitter->bursts) given += burst.particles.size();
  }

  bool operator==(const Birthplaces& other) const {
    return given == other.given && std::ranges::equal(settings, other.settings, alike);
  }

 private:
  static bool alike(const EmitterSettings* a, const EmitterSettings* b) {
    return a->shape == b->shape && a->path == b->path;
  }

  static inline const EmitterSettings kPlain;
};

std::set<std::string_view> shadersOf(const Scene& scene) {
  std::set<std::string_view> code{""};
  forEachSettings(scene, [&](const EmitterSettings& settings) {
    code.insert({settings.forceGlsl.text, settings.colorGlsl.text});
  });
  return code;
}

}  // namespace

void checkPlacement(const Scene& scene, const Terrain& terrain) {
  for (std::size_t i = 0; i < scene.emitters.size(); ++i) {
    forEachPosition(scene.emitters[i], [&](const Position& position, const std::string& key) {
      std::ignore = placeEmitter(position, terrain, scene.file, fmt::format("emitters[{}].{}", i, key));
    });
    checkBirthplaces(scene.emitters[i], terrain, scene.file, fmt::format("emitters[{}]", i));
  }
}

void checkMoves(const Services& services, const Scene& before, const Scene& after, const std::string& name) {
  if (after.terrain.empty()) return;
  const std::vector<Position> old = positionsOf(before, name);
  const std::vector<Position> now = positionsOf(after, name);
  const auto moved = std::ranges::mismatch(old, now).in2;
  const bool reshaped = !now.empty() && Birthplaces(before, name) != Birthplaces(after, name);
  if (moved == now.end() && !reshaped) return;
  const Terrain terrain = services.bakery.terrainOf(after);
  for (auto position = moved; position != now.end(); ++position)
    std::ignore = placeEmitter(*position, terrain, "", "position");
  if (reshaped) checkBirthplaces(*std::ranges::find(after.emitters, name, &Emitter::name), terrain, "", name);
}

void checkShaders(const Services& services, const Scene& before, const Scene& after) {
  if (services.options.access.shaders || std::ranges::includes(shadersOf(before), shadersOf(after))) return;
  throw Refusal(403,
                {.file = after.file,
                 .cause = "The service takes no shader code from requests.",
                 .remedy = "Put it in the scene's file in the data folder, or serve with --allow-shaders."});
}

}  // namespace lapilli::service
