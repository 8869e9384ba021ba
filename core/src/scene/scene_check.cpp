#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <lapilli/core/error.hpp>
#include <lapilli/core/scene_check.hpp>
#include <set>

#include "scene/emission_json.hpp"
#include "scene/emitter_keys.hpp"
#include "scene/forces_json.hpp"
#include "scene/scene_json.hpp"

namespace lapilli {
namespace {

void checkRange(const Range& range, const KeyPath& path) {
  if (range.distribution && !(range.low < range.high)) {
    path.refuse("Next to none of the distribution lies between its min and max.",
                "Widen them, and check the units.");
  }
  if (range.low <= range.high) return;
  path.refuse(fmt::format("The range runs backwards, from {} to {}.", range.low, range.high),
              "Write [low, high].");
}

template <class Value>
void checkCurve(const std::vector<Key<Value>>& keys, const KeyPath& path) {
  const auto early = std::ranges::is_sorted_until(keys, {}, &Key<Value>::life);
  if (early == keys.end()) return;
  KeyPath({path, "over_life"}, early - keys.begin())
      .refuse(fmt::format("The key at {} of life follows one at {}.", early->life, early[-1].life),
              "Put the keys in order, from 0 to 1.");
}

void checkLook(const Look& look, const KeyPath& path) {
  checkRange(look.scale, path);
  checkCurve(look.overLife, path);
}

void checkColor(const std::vector<Key<Color>>& keys, const KeyPath& path) {
  checkCurve(keys, path);
  for (const Key<Color>& key : keys) {
    for (const double channel : {key.value.red, key.value.green, key.value.blue}) {
      if (channel >= 0 && channel <= 1) continue;
      path.refuse(fmt::format("A channel is {}.", channel), "Use a number from 0 to 1.");
    }
  }
}

void checkLooks(const EmitterSettings& settings, const KeyPath& path) {
  checkRange(settings.buoyancy.strength, {path, "buoyancy"});
  if (settings.onImpact.kill && settings.onImpact.stick)
    KeyPath(path, "on_impact").refuse("A particle cannot both end and stick.", "Keep kill or stick.");
  checkLook(settings.size, {path, "size"});
  checkLook(settings.opacity, {path, "opacity"});
  checkColor(settings.color, {path, "color"});
  if (!std::ranges::is_sorted(settings.colorBySpeed, {}, &Key<Color>::life))
    KeyPath(path, "color.by_speed").refuse("The speeds are out of order.", "Put the slowest first.");
  checkColor(settings.colorBySpeed, {path, "color"});
  if (settings.incandescence) checkLook(settings.incandescence->temperature, {path, "color.temperature"});
  checkRange(settings.rotation.angle, {path, "rotation.angle"});
  checkRange(settings.rotation.spin, {path, "rotation.spin"});
  if (settings.rotation.axis) checkDirection(*settings.rotation.axis, {path, "rotation.axis"});
  const std::optional<Texture>& texture = settings.texture;
  if (texture && settings.mesh) {
    KeyPath(path, "texture")
        .refuse("A particle cannot have both a texture and a mesh.",
                "Put the texture in the model, or set one of the two to null.");
  }
  if (texture && texture->frames > texture->columns * texture->rows) {
    KeyPath(path, "texture.frames")
        .refuse(fmt::format("{} columns and {} rows do not hold {} frames.", texture->columns, texture->rows,
                            *texture->frames),
                "Give the sheet's columns and rows.");
  }
}

void checkSettings(const EmitterSettings& settings, const KeyPath& path) {
  checkDirection(settings.direction, {path, "direction"});
  checkEmission(settings, path);
  checkRange(settings.speed, {path, "speed"});
  checkRange(settings.lifetime, {path, "lifetime"});
  checkRange(settings.linearDrag, {path, "drag.linear"});
  if (settings.body) {
    checkRange(settings.body->diameter, {path, "drag.diameter"});
    checkRange(settings.body->density, {path, "drag.density"});
    checkRange(settings.body->dragCoefficient, {path, "drag.coefficient"});
  }
  if (settings.tangentialRestitution)
    checkRange(*settings.tangentialRestitution, {path, "tangential_restitution"});
  checkRange(settings.restitution, {path, "restitution"});
  checkRange(settings.friction, {path, "friction"});
  checkLooks(settings, path);
}

/// `epoch` has passed the schema's pattern.
void checkDate(const std::string& epoch, const KeyPath& path) {
  const auto date =
      std::chrono::year(std::stoi(epoch)) / std::stoi(epoch.substr(5)) / std::stoi(epoch.substr(8));
  if (!date.ok()) path.refuse(fmt::format("There is no day {:.10}.", epoch), "Write year, month, then day.");
}

void checkCamera(const Camera& camera, const KeyPath& path) {
  const Enu& eye = camera.eye;
  const Enu& target = camera.lookAt;
  if (std::hypot(eye.east - target.east, eye.north - target.north, eye.up - target.up) < kShortestVector) {
    KeyPath(path, "look_at").refuse("The camera looks at its own place.", "Move enu or look_at.");
  }
}

/// Writes out only what differs from an emitter that has passed, since writing is most of a check's time. A
/// refusal of that part would count its bursts and revisions wrongly, so it is left to a check of the whole.
bool changesFitSchema(const Emitter& emitter, const Emitter& passed) {
  if (emitter.name != passed.name || emitter.settings != passed.settings ||
      emitter.forgotten != passed.forgotten)
    return false;
  const auto burst = std::ranges::mismatch(emitter.bursts, passed.bursts).in1;
  const auto revision = std::ranges::mismatch(emitter.revisions, passed.revisions).in1;
  if (burst == emitter.bursts.end() && revision == emitter.revisions.end()) return true;
  const Schema& schema = sceneSchema().property("emitters").items();
  const KeyPath anywhere(emitter.name);
  try {
    schema.property("bursts").checkLength(emitter.bursts.size(), anywhere);
    schema.check(encodeEmitter({emitter.name,
                                emitter.settings,
                                {burst, emitter.bursts.end()},
                                {revision, emitter.revisions.end()}}),
                 anywhere);
    return true;
  } catch (const Error&) {
    return false;
  }
}

}  // namespace

void checkEmitter(const Emitter& emitter, const KeyPath& path) {
  const EmitterSettings& first = emitter.settings;
  checkSettings(first, path);
  checkBursts(emitter, path);
  // A revision may stop an emitter that has not started yet, so only the first settings must run forwards.
  if (first.stop < first.start) {
    KeyPath(path, "stop")
        .refuse(fmt::format("The emitter stops at {} s, before it starts at {} s.", first.stop, first.start),
                "Give both as scene times; stop is not a duration.");
  }
  const KeyPath list(path, "revisions");
  for (std::size_t i = 0; i < emitter.revisions.size(); ++i) {
    const Revision& revision = emitter.revisions[i];
    checkSettings(revision.settings, {list, i});
    if (i > 0 && revision.time < emitter.revisions[i - 1].time) {
      KeyPath(list, i).refuse(fmt::format("The revision at {} s follows one at {} s.", revision.time,
                                          emitter.revisions[i - 1].time),
                              "Put revisions in order of time.");
    }
  }
}

void checkRevisionCount(std::size_t count, const std::string& file) {
  if (count <= kMaxRevisions) return;
  throw badInput({file, "emitters", fmt::format("There are more than {} revisions.", kMaxRevisions),
                  "Drop the old ones, whose particles have ended."});
}

void checkRelations(const Scene& scene) {
  const KeyPath root(scene.file);
  if (scene.epoch) checkDate(*scene.epoch, {root, "epoch"});
  if (scene.camera) checkCamera(*scene.camera, {root, "camera"});
  checkSurroundings(scene, root);
  const KeyPath list(root, "emitters");
  std::set<std::string_view> names;
  for (std::size_t i = 0; i < scene.emitters.size(); ++i) {
    const KeyPath path(list, i);
    const Emitter& emitter = scene.emitters[i];
    if (!names.insert(emitter.name).second) {
      KeyPath(path, "name")
          .refuse(fmt::format("An earlier emitter is also named {}.", quote(emitter.name)),
                  "Give each a name of its own.");
    }
    checkEmitter(emitter, path);
  }
  checkSubEmitters(scene, list);
}

void checkScene(const Scene& scene, const Scene* passed) {
  const KeyPath root(scene.file);
  sceneSchema().check(encodeSceneKeys(scene), root);
  // One emitter at a time, so that the JSON stays in the cache.
  const KeyPath list(root, "emitters");
  const Schema& emitters = sceneSchema().property("emitters");
  emitters.checkLength(scene.emitters.size(), list);
  std::size_t revisions = 0;
  for (std::size_t i = 0; i < scene.emitters.size(); ++i) {
    checkRevisionCount(revisions += scene.emitters[i].revisions.size(), scene.file);
    if (passed != nullptr && i < passed->emitters.size() &&
        changesFitSchema(scene.emitters[i], passed->emitters[i]))
      continue;
    emitters.items().check(encodeEmitter(scene.emitters[i]), {list, i});
  }
  checkRelations(scene);
}

}  // namespace lapilli
