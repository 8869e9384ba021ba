#include "scene/emission_json.hpp"

#include <lapilli/core/placement.hpp>
#include <map>

namespace lapilli {

template <>
struct Codec<RateCurve::Key> {
  static RateCurve::Key decode(const Json& json) { return {json[0], json[1]}; }
  static Json encode(const RateCurve::Key& key) { return Json::array({key.time, key.value}); }
};

template <>
struct Codec<EmitterPath::Key> {
  static EmitterPath::Key decode(const Json& json) { return {json[0], Codec<Position>::decode(json[1])}; }
  static Json encode(const EmitterPath::Key& key) {
    return Json::array({key.time, Codec<Position>::encode(key.position)});
  }
};

namespace {

/// A pair is a longitude and a latitude on the ground, as GeoJSON has them.
struct Corners {
  static std::vector<Position> decode(const Json& json) {
    std::vector<Position> points;
    for (const Json& point : json)
      points.push_back(point.is_array() ? AboveGround{point[0], point[1]} : Codec<Position>::decode(point));
    return points;
  }
  static Json encode(const std::vector<Position>& points) {
    Json json = Json::array();
    for (const Position& point : points) {
      const auto* above = std::get_if<AboveGround>(&point);
      json.push_back(above != nullptr && above->height == 0 ? Json{above->lon, above->lat}
                                                            : Codec<Position>::encode(point));
    }
    return json;
  }
};

/// In the order of `EmissionShape::Kind`.
inline constexpr std::array kShapeNames{"point", "sphere", "box", "disc", "ring", "line", "polygon"};

constexpr std::array kShapeFields{
    field<&EmissionShape::radius>("radius"),   field<&EmissionShape::innerRadius>("inner_radius"),
    field<&EmissionShape::width>("width"),     field<&EmissionShape::size>("size"),
    field<&EmissionShape::heading>("heading"), field<&EmissionShape::points, Corners>("points"),
    field<&EmissionShape::offsets>("offsets")};

constexpr std::array kRateFields{field<&RateCurve::keys>("over_time"), field<&RateCurve::loop>("loop")};

constexpr std::array kPathFields{field<&EmitterPath::keys>("over_time"), field<&EmitterPath::loop>("loop"),
                                 field<&EmitterPath::inheritVelocity>("inherit_velocity")};

constexpr std::array kGivenFields{field<&GivenParticle::position>("position"),
                                  field<&GivenParticle::velocity>("velocity"),
                                  field<&GivenParticle::lifetime>("lifetime"),
                                  field<&GivenParticle::size>("size"), field<&GivenParticle::color>("color")};

constexpr std::array kRepeatFields{field<&Burst::interval>("interval"), field<&Burst::cycles>("cycles")};

bool placesItself(const EmitterSettings& settings) { return &startOf(settings) != &settings.position; }

/// Revisions that do not name a position have taken over the missing one.
void setPosition(const Json& keys, Emitter& emitter, const Position& position) {
  emitter.settings.position = position;
  for (std::size_t i = 0; i < emitter.revisions.size() && !keys["revisions"][i].contains("position"); ++i)
    emitter.revisions[i].settings.position = position;
}

template <class Visit>
void forEachTarget(const Emitter& emitter, Visit visit) {
  visit(emitter.settings.onImpact.emit);
  for (const Revision& revision : emitter.revisions) visit(revision.settings.onImpact.emit);
}

[[noreturn]] void refuseNoPosition(const KeyPath& path) {
  path.refuse("The key \"position\" is missing.",
              R"(Write it like {"lon":14.99,"lat":37.75,"above_ground":2} or {"enu":[0,0,10]}.)");
}

}  // namespace

EmissionShape Codec<EmissionShape>::decode(const Json& json) {
  if (!json.is_object()) return {};
  EmissionShape shape{Named<EmissionShape::Kind, kShapeNames>::decode(json.begin().key())};
  readFields(kShapeFields, json.front(), shape);
  return shape;
}

Json Codec<EmissionShape>::encode(const EmissionShape& shape) {
  using enum EmissionShape::Kind;
  const char* name = kShapeNames.at(static_cast<std::size_t>(shape.kind));
  if (shape.kind == kPoint) return name;
  Json keys = Json::object();
  if (shape.kind == kBox) keys["size"] = Codec<Enu>::encode(shape.size);
  if (shape.kind == kSphere || shape.kind == kDisc || shape.kind == kRing) keys["radius"] = shape.radius;
  return {{name, writeFields(kShapeFields, std::move(keys), shape)}};
}

EmitterPath Codec<EmitterPath>::decode(const Json& json) { return structFrom(kPathFields, json); }

Json Codec<EmitterPath>::encode(const EmitterPath& path) { return writeFields(kPathFields, {}, path); }

Burst Codec<Burst>::decode(const Json& json) {
  Burst burst{json["time"]};
  readFields(kRepeatFields, json, burst);
  if (const auto given = json.find("particles"); given != json.end()) {
    for (const Json& keys : *given) readFields(kGivenFields, keys, burst.particles.emplace_back());
  }
  burst.count = json.value("count", std::ssize(burst.particles));
  return burst;
}

Json Codec<Burst>::encode(const Burst& burst) {
  Json json = writeFields(kRepeatFields, {{"time", burst.time}, {"count", burst.count}}, burst);
  for (const GivenParticle& particle : burst.particles)
    json["particles"].push_back(writeFields(kGivenFields, Json::object(), particle));
  return json;
}

void decodeRate(const Json& json, EmitterSettings& settings) {
  settings.rate = json.is_object() ? json.value("scale", 1.0) : json.get<double>();
  settings.rateCurve = {};
  readFields(kRateFields, json, settings.rateCurve);
}

Json encodeRate(const EmitterSettings& settings) {
  if (settings.rateCurve == RateCurve()) return settings.rate;
  return writeFields(kRateFields, settings.rate == 1 ? Json() : Json{{"scale", settings.rate}},
                     settings.rateCurve);
}

void implyPosition(const Json& keys, Emitter& emitter, std::span<const Emitter> others, const KeyPath& path) {
  if (keys.contains("position")) return;
  std::optional<Position> position;
  if (placesItself(emitter.settings)) position = startOf(emitter.settings);
  for (const Emitter& other : others) {
    forEachTarget(other, [&](const std::string& name) {
      if (!position && name == emitter.name) position = other.settings.position;
    });
  }
  if (!position) refuseNoPosition(path);
  setPosition(keys, emitter, *position);
}

void implyPositions(const Json& list, Scene& scene, const KeyPath& path) {
  std::map<std::string_view, std::size_t> waiting;
  std::vector<std::size_t> placed;
  for (std::size_t i = 0; i < list.size(); ++i) {
    if (list[i].contains("position") || placesItself(scene.emitters[i].settings)) {
      implyPosition(list[i], scene.emitters[i], {}, path);
      placed.push_back(i);
    } else {
      waiting.emplace(scene.emitters[i].name, i);
    }
  }
  for (std::size_t next = 0; next < placed.size() && !waiting.empty(); ++next) {
    const Emitter& parent = scene.emitters[placed[next]];
    forEachTarget(parent, [&](const std::string& name) {
      const auto child = waiting.extract(name);
      if (!child) return;
      setPosition(list[child.mapped()], scene.emitters[child.mapped()], parent.settings.position);
      placed.push_back(child.mapped());
    });
  }
  if (waiting.empty()) return;
  // A misspelt name in `on_impact` is the likelier fault.
  checkSubEmitters(scene, path);
  refuseNoPosition({path, waiting.begin()->second});
}

}  // namespace lapilli
