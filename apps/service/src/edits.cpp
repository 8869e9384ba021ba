#include "edits.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <lapilli/core/history.hpp>

#include "http.hpp"
#include "scene/emitter_keys.hpp"
#include "scene/scene_json.hpp"

namespace lapilli::service {
namespace {

constexpr double kLatestTime = 1e9;

auto findEmitter(Scene& scene, const std::string& name) {
  return std::ranges::find(scene.emitters, name, &Emitter::name);
}

Emitter& requireEmitter(Scene& scene, const std::string& name) {
  const auto found = findEmitter(scene, name);
  if (found != scene.emitters.end()) return *found;
  throw Refusal(404, {.file = scene.file,
                      .cause = fmt::format("There is no emitter {}.", quote(name)),
                      .remedy = "PUT adds one."});
}

Json objectOf(std::string_view body) {
  Json json = body.empty() ? Json::object() : parseJson(body, "");
  if (!json.is_object())
    throw badInput({.cause = fmt::format("The body is {}, not a JSON object.", quote(json))});
  return json;
}

/// Removes a key and returns its value, or null.
Json take(Json& object, const char* key) {
  Json value = object.value(key, Json());
  object.erase(key);
  return value;
}

double takeTime(Json& body, double now) {
  const Json given = take(body, "time");
  if (given.is_null() && now > kLatestTime) {
    throw Refusal(409, {.place = "epoch",
                        .cause = "The scene began too long ago for an edit at the present time.",
                        .remedy = "Give the edit a time, or the scene a later epoch."});
  }
  if (given.is_null()) return std::max(now, 0.0);
  if (given.is_number() && given >= 0 && given <= kLatestTime) return given;
  throw badInput({.place = "time",
                  .cause = fmt::format("{} is not a time of the scene.", quote(given)),
                  .remedy = "Give seconds since its epoch, or leave it out for now."});
}

void requireRemembered(const Emitter& emitter, double time) {
  try {
    checkRemembered(emitter, time);
  } catch (const Error& error) {
    throw Refusal(409, error.problem());
  }
}

Emitter emitterOf(Json keys, const std::string& name, const Scene& scene) {
  if (keys.value("name", Json(name)) != name) {
    throw badInput({.place = "name",
                    .cause = "The name differs from the one in the address.",
                    .remedy = "Leave it out. To rename an emitter, add a new one and remove the old."});
  }
  keys["name"] = name;
  return parseEmitter(keys, scene.emitters, "");
}

Json keysOf(Emitter emitter) {
  // A revision may stop before it starts, and first settings may not. Either way nothing is born.
  emitter.settings.start = std::min(emitter.settings.start, emitter.settings.stop);
  return encodeEmitter(emitter);
}

/// Clears what a patch can only mean to replace: the settings that a preset gives, and a start or a stop that
/// the other would pass.
void makeWay(Json& keys, const Json& patch) {
  if (!patch.value("preset", Json()).is_null())
    keys = {{"position", keys["position"]},
            {"start", keys["start"]},
            {"stop", keys["stop"]},
            {"revisions", keys["revisions"]}};
  const Json start = patch.value("start", Json());
  const Json stop = patch.value("stop", Json());
  if (start.is_number() && start >= keys["stop"]) keys["stop"] = nullptr;
  if (stop.is_number() && stop < keys["start"]) keys["start"] = nullptr;
  for (auto key = keys.begin(); key != keys.end();) key = key->is_null() ? keys.erase(key) : std::next(key);
}

/// A revision holds only what differs, so a start that is still to come must be told to undo an earlier stop.
void keepLaterStarts(Json& keys) {
  if (!keys.contains("revisions")) return;
  Json stop = keys.value("stop", Json());
  for (Json& revision : keys["revisions"]) {
    if (stop.is_number() && revision.value("start", Json()) >= stop) revision.emplace("stop", nullptr);
    stop = revision.value("stop", stop);
  }
}

/// Later revisions keep what they change, and take the rest from this one.
double revise(Scene& scene, const std::string& name, Json patch, double time, bool scheduled = false,
              bool replace = false) {
  Emitter& emitter = requireEmitter(scene, name);
  requireRemembered(emitter, time);
  for (const char* key : {"revisions", "forgotten"}) {
    if (!patch.contains(key)) continue;
    throw badInput({.place = key,
                    .cause = "A live edit cannot rewrite an emitter's history.",
                    .remedy = "Leave it out, or PUT the whole scene."});
  }
  const Json clear = take(patch, "clear");
  if (!clear.is_null() && !clear.is_boolean())
    throw badInput({.place = "clear", .cause = fmt::format("{} is not true or false.", quote(clear))});

  const auto later = std::ranges::upper_bound(emitter.revisions, time, {}, &Revision::time);
  const EmitterSettings before = later == emitter.revisions.begin() ? emitter.settings : later[-1].settings;
  Json keys =
      keysOf({.name = emitter.name, .settings = before, .revisions = {later, emitter.revisions.end()}});
  if (replace) {
    // Rate curves count from the start, so a running emitter keeps its own.
    const double began = std::min(before.start, time);
    keys = {{"start", began}, {"revisions", keys.value("revisions", Json::array())}};
    if (const Json start = patch.value("start", Json()); start.is_number() && start >= 0 && start < began)
      patch.erase("start");
  }
  makeWay(keys, patch);
  patchKeys(keys, patch);
  if (patch.contains("stop")) keepLaterStarts(keys);
  const Emitter changed = emitterOf(std::move(keys), name, scene);

  // Bursts that were read with the emitter and sent back are not fired twice.
  const auto earlier = [](const Burst& a, const Burst& b) {
    return std::pair(a.time, a.count) < std::pair(b.time, b.count);
  };
  std::vector<Burst> known = changed.bursts.empty() ? std::vector<Burst>() : emitter.bursts;
  std::ranges::sort(known, earlier);
  for (const Burst& burst : changed.bursts) {
    requireRemembered(emitter, burst.time);
    const auto [first, last] = std::equal_range(known.begin(), known.end(), burst, earlier);
    if (std::find(first, last, burst) == last) emitter.bursts.push_back(burst);
  }
  // What is set for the future must hold then, whatever other edits come to lie before it.
  std::vector<std::string> restated;
  for (auto key = patch.begin(); scheduled && key != patch.end(); ++key) restated.push_back(key.key());
  if (changed.settings == before && clear != true && restated.empty()) return time;
  emitter.revisions.erase(later, emitter.revisions.end());
  emitter.revisions.push_back({time, changed.settings, clear == true, std::move(restated)});
  std::ranges::copy(changed.revisions, std::back_inserter(emitter.revisions));
  return time;
}

/// The time of a request whose body may hold nothing else.
double onlyTime(std::string_view body, double now) {
  Json keys = objectOf(body);
  const double time = takeTime(keys, now);
  if (keys.empty()) return time;
  throw badInput({.cause = fmt::format("The key {} is unknown here.", quote(keys.begin().key())),
                  .remedy = "Give only time, or no body."});
}

double appendBurst(const Scene& scene, Emitter& emitter, Json keys, double now) {
  const double time = takeTime(keys, now);
  requireRemembered(emitter, time);
  keys["time"] = time;
  const Json holder{{"position", {{"enu", {0, 0, 0}}}}, {"bursts", Json::array({keys})}};
  emitter.bursts.push_back(emitterOf(holder, emitter.name, scene).bursts.at(0));
  return time;
}

}  // namespace

double putEmitter(Scene& scene, const std::string& name, std::string_view body, double now) {
  Json keys = objectOf(body);
  const double time = takeTime(keys, now);
  if (findEmitter(scene, name) != scene.emitters.end())
    return revise(scene, name, std::move(keys), time, time > now, true);
  Emitter emitter = emitterOf(std::move(keys), name, scene);
  // Otherwise it would appear in full swing, as if it had always run.
  emitter.settings.start = std::min(std::max(emitter.settings.start, time), emitter.settings.stop);
  scene.emitters.push_back(std::move(emitter));
  return time;
}

double patchEmitter(Scene& scene, const std::string& name, std::string_view body, double now) {
  Json patch = objectOf(body);
  const double time = takeTime(patch, now);
  return revise(scene, name, std::move(patch), time, time > now);
}

double startEmitter(Scene& scene, const std::string& name, std::string_view body, double now) {
  const double time = onlyTime(body, now);
  return revise(scene, name, {{"start", time}, {"stop", nullptr}}, time);
}

double stopEmitter(Scene& scene, const std::string& name, std::string_view body, double now) {
  const double time = onlyTime(body, now);
  return revise(scene, name, {{"stop", time}}, time);
}

double clearEmitter(Scene& scene, const std::string& name, std::string_view body, double now) {
  return revise(scene, name, {{"clear", true}}, onlyTime(body, now));
}

double addBurst(Scene& scene, const std::string& name, std::string_view body, double now) {
  Emitter& emitter = requireEmitter(scene, name);
  return appendBurst(scene, emitter, objectOf(body), now);
}

double addParticles(Scene& scene, const std::string& name, std::string_view body, double now) {
  Emitter& emitter = requireEmitter(scene, name);
  Json keys = parseJson(body, "");
  if (keys.is_array()) keys = {{"particles", std::move(keys)}};
  if (!keys.contains("particles")) {
    throw badInput({.cause = "The body has no particles.",
                    .remedy = R"(Write it like {"particles": [{"velocity": [5, 0, 20]}]}.)"});
  }
  return appendBurst(scene, emitter, std::move(keys), now);
}

double removeEmitter(Scene& scene, const std::string& name, std::string_view body, double now) {
  if (!objectOf(body).empty()) {
    throw badInput({.cause = "A removal takes no keys: it holds at every time.",
                    .remedy = "To end an emitter at a time, stop it and clear it."});
  }
  scene.emitters.erase(scene.emitters.begin() + (&requireEmitter(scene, name) - scene.emitters.data()));
  return now;
}

}  // namespace lapilli::service
