#include <fmt/core.h>

#include <algorithm>
#include <lapilli/core/error.hpp>
#include <lapilli/core/scene_check.hpp>
#include <lapilli/core/scene_edit.hpp>
#include <lapilli/core/scene_file.hpp>

#include "scene/scene_json.hpp"

namespace lapilli {
namespace {

std::vector<Emitter>::iterator findEmitter(Scene& scene, std::string_view name) {
  const auto found = std::ranges::find(scene.emitters, name, &Emitter::name);
  if (found == scene.emitters.end()) {
    throw badInput({.file = scene.file, .cause = fmt::format("There is no emitter named {}.", quote(name))});
  }
  return found;
}

Json keysOf(std::string_view json, const Scene& scene) {
  Json keys = parseJson(json, scene.file);
  if (!keys.is_object()) {
    throw badInput({.file = scene.file,
                    .cause = fmt::format("An edit is an object of keys, not {}.", quote(keys)),
                    .remedy = R"(Write for example {"rate": 500}.)"});
  }
  return keys;
}

/// Goes through the reader of scene files, for its checks and presets.
Emitter emitterOf(const Json& keys, const Scene& scene) {
  try {
    Json document;
    document["emitters"].push_back(keys);
    return parseScene(document.dump(), {}, scene.file).emitters.front();
  } catch (const Error& error) {
    // The emitter's place in that document says nothing about its place in the scene.
    Problem problem = error.problem();
    const std::size_t dot = problem.place.find('.');
    problem.place = dot == std::string::npos ? "" : problem.place.substr(dot + 1);
    throw Error(error.kind(), problem);
  }
}

}  // namespace

void addEmitter(Scene& scene, double time, std::string_view json) {
  const Json keys = keysOf(json, scene);
  Scene edited = scene;
  Emitter& emitter = edited.emitters.emplace_back(emitterOf(keys, scene));
  if (!keys.contains("start")) emitter.settings.start += std::max(time, 0.0);
  checkScene(edited);
  scene = std::move(edited);
}

void reviseEmitter(Scene& scene, std::string_view name, double time, std::string_view json) {
  Emitter& emitter = *findEmitter(scene, name);
  time = std::max(time, 0.0);
  Json revision = keysOf(json, scene);
  revision["time"] = time;
  // As text, each revision holds only what it changes, so the new keys carry on through the later ones.
  Json keys = encodeEmitter(emitter);
  Json& revisions = keys.emplace("revisions", Json::array()).first.value();
  const auto later = std::ranges::upper_bound(emitter.revisions, time, {}, &Revision::time);
  revisions.insert(revisions.begin() + (later - emitter.revisions.begin()), std::move(revision));
  emitter = emitterOf(keys, scene);
}

void addBurst(Scene& scene, std::string_view name, double time, std::int64_t count) {
  Emitter& emitter = *findEmitter(scene, name);
  Emitter edited = emitter;
  edited.bursts.push_back({std::max(time, 0.0), count});
  emitter = emitterOf(encodeEmitter(edited), scene);
}

void removeEmitter(Scene& scene, std::string_view name) { scene.emitters.erase(findEmitter(scene, name)); }

}  // namespace lapilli
