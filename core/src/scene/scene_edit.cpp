#include <fmt/format.h>

#include <algorithm>
#include <lapilli/core/asset_files.hpp>
#include <lapilli/core/error.hpp>
#include <lapilli/core/history.hpp>
#include <lapilli/core/scene_check.hpp>
#include <lapilli/core/scene_edit.hpp>
#include <utility>

#include "scene/emission_json.hpp"
#include "scene/emitter_keys.hpp"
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

/// Makes `edited` the scene, if its emitters still agree with each other. It keeps the files that were
/// loaded.
void commit(Scene& scene, Scene edited) {
  checkRelations(edited);
  std::ignore = loadAssetsFrom(edited, loadedFilesOf(scene));
  scene = std::move(edited);
}

/// Reads only the new burst, since a host may add one in every frame.
void appendBurst(Scene& scene, std::string_view name, const Json& keys) {
  Emitter& emitter = *findEmitter(scene, name);
  std::vector<Burst>& bursts = emitter.bursts;
  const KeyPath root(scene.file);
  const KeyPath list(root, "bursts");
  const Schema& schema = sceneSchema().property("emitters").items().property("bursts");
  schema.checkLength(bursts.size() + 1, list);
  schema.items().check(keys, {list, bursts.size()});
  Burst burst = Codec<Burst>::decode(keys);
  checkRemembered(emitter, burst.time);
  bursts.push_back(std::move(burst));
}

}  // namespace

void addEmitter(Scene& scene, double time, std::string_view json) {
  const Json keys = keysOf(json, scene);
  Scene edited = scene;
  Emitter& emitter = edited.emitters.emplace_back(parseEmitter(keys, scene.emitters, scene.file));
  if (!keys.contains("start")) emitter.settings.start += std::max(time, 0.0);
  checkScene(edited, &scene);
  commit(scene, std::move(edited));
}

void reviseEmitter(Scene& scene, std::string_view name, double time, std::string_view json) {
  Emitter& emitter = *findEmitter(scene, name);
  time = std::max(time, 0.0);
  checkRemembered(emitter, time);
  Json revision = keysOf(json, scene);
  revision["time"] = time;
  // As text, each revision holds only what it changes, so the new keys carry on through the later ones. Of
  // the earlier ones, only the last matters.
  const auto later = std::ranges::upper_bound(emitter.revisions, time, {}, &Revision::time);
  const auto tailParsedFrom = [&](auto first) {
    Json keys = encodeEmitter({emitter.name, emitter.settings, {}, {first, emitter.revisions.end()}});
    Json& revisions = keys.emplace("revisions", Json::array()).first.value();
    revisions.insert(revisions.begin() + (later - first), revision);
    std::vector<Revision> parsed = parseEmitter(keys, scene.emitters, scene.file).revisions;
    parsed.erase(parsed.begin(), parsed.begin() + (later - first));
    return parsed;
  };
  std::vector<Revision> tail;
  try {
    tail = tailParsedFrom(later == emitter.revisions.begin() ? later : std::prev(later));
  } catch (const Error&) {
    // This fails too, and gives the revision its true number.
    tail = tailParsedFrom(emitter.revisions.begin());
  }
  const std::ptrdiff_t kept = later - emitter.revisions.begin();
  checkRevisionCount(kept + tail.size(), scene.file);

  // In place, since a feed may make thousands of edits, and a copy of the scene would hold them all.
  const AssetFiles files = loadedFilesOf(scene);
  const auto swapTail = [&] {
    std::vector<Revision> old(emitter.revisions.begin() + kept, emitter.revisions.end());
    emitter.revisions.resize(kept);
    std::ranges::move(std::exchange(tail, std::move(old)), std::back_inserter(emitter.revisions));
  };
  swapTail();
  try {
    checkRelations(scene);
    std::ignore = loadAssetsFrom(scene, files);
  } catch (const Error&) {
    swapTail();
    throw;
  }
}

void addBurst(Scene& scene, std::string_view name, double time, std::int64_t count) {
  appendBurst(scene, name, {{"time", std::max(time, 0.0)}, {"count", count}});
}

void emitParticles(Scene& scene, std::string_view name, double time, std::string_view json) {
  appendBurst(scene, name, {{"time", std::max(time, 0.0)}, {"particles", parseJson(json, scene.file)}});
}

void emitParticles(Scene& scene, std::string_view name, double time, std::vector<GivenParticle> particles) {
  Burst burst{.time = std::max(time, 0.0), .count = std::ssize(particles)};
  burst.particles = std::move(particles);
  appendBurst(scene, name, Codec<Burst>::encode(burst));
}

void removeEmitter(Scene& scene, std::string_view name) {
  Scene edited = scene;
  edited.emitters.erase(findEmitter(edited, name));
  commit(scene, std::move(edited));
}

}  // namespace lapilli
