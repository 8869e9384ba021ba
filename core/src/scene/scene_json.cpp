#include "scene/scene_json.hpp"

#include "scene/emission_json.hpp"
#include "scene/forces_json.hpp"
#include "scene/looks_json.hpp"

namespace lapilli {

template <>
struct Codec<Fill> : Named<Fill, kFillNames> {};
template <>
struct Codec<HeightUnit> : Named<HeightUnit, kHeightUnitNames> {};

struct OptionalShare : Share {
  static std::optional<Range> decode(const Json& json) {
    return json.is_null() ? std::nullopt : std::optional(Share::decode(json));
  }
  static Json encode(const std::optional<Range>& value) { return value ? Share::encode(*value) : Json(); }
};

constexpr std::array kBodyFields{field<&Body::diameter>("diameter"), field<&Body::density>("density"),
                                 field<&Body::dragCoefficient>("coefficient")};

/// One key for two members.
constexpr Field<EmitterSettings> kDragField{
    "drag",
    [](const Json& json, EmitterSettings& into) {
      into.linearDrag = json.contains("linear") ? Codec<Range>::decode(json["linear"]) : Range();
      into.body.reset();
      if (json.contains("diameter")) readFields(kBodyFields, json, into.body.emplace());
    },
    [](const EmitterSettings& from) -> Json {
      if (!from.body) return {{"linear", Codec<Range>::encode(from.linearDrag)}};
      return writeFields(kBodyFields, {{"diameter", Codec<Range>::encode(from.body->diameter)}}, *from.body);
    },
    [](const EmitterSettings& a, const EmitterSettings& b) {
      return a.linearDrag == b.linearDrag && a.body == b.body;
    }};

constexpr std::array kImpactFields{field<&OnImpact::kill>("kill"), field<&OnImpact::stick>("stick"),
                                   field<&OnImpact::emit>("emit"), field<&OnImpact::count>("count")};

template <>
struct Codec<OnImpact> {
  static OnImpact decode(const Json& json) { return structFrom(kImpactFields, json); }
  static Json encode(const OnImpact& value) {
    return writeFields(kImpactFields, {{"kill", value.kill}}, value);
  }
};

struct TimeOrNever {
  static double decode(const Json& json) { return json.is_null() ? kNever : json.get<double>(); }
  static Json encode(double time) { return time == kNever ? Json() : Json(time); }
};

template <>
struct Codec<Forgotten> {
  static Forgotten decode(const Json& json) { return {json["before"], json["births"], json["owed"]}; }
  static Json encode(const Forgotten& value) {
    return {{"before", value.before}, {"births", value.births}, {"owed", value.owed}};
  }
};

template <>
struct Codec<Camera> {
  static Camera decode(const Json& json) {
    return {Codec<Enu>::decode(json["enu"]), Codec<Enu>::decode(json["look_at"]),
            json.value("fov", Camera().fovDegrees)};
  }
  static Json encode(const Camera& camera) {
    return {{"enu", Codec<Enu>::encode(camera.eye)},
            {"look_at", Codec<Enu>::encode(camera.lookAt)},
            {"fov", camera.fovDegrees}};
  }
};

template <>
struct Codec<BakeOrigin> {
  static BakeOrigin decode(const Json& json) {
    BakeOrigin origin = json.is_array() ? BakeOrigin{json[0], json[1]} : BakeOrigin{json["lon"], json["lat"]};
    if (json.size() == 3) origin.height = (json.is_array() ? json[2] : json["height"]).get<double>();
    return origin;
  }
  static Json encode(const BakeOrigin& origin) {
    Json json{{"lon", origin.lon}, {"lat", origin.lat}};
    if (origin.height) json["height"] = *origin.height;
    return json;
  }
};

constexpr std::array kBakeFields{
    field<&BakeOptions::origin>("origin"),
    field<&BakeOptions::size>("size"),
    field<&BakeOptions::resolution>("resolution"),
    field<&BakeOptions::crs>("crs"),
    field<&BakeOptions::heightUnit>("height_unit"),
    field<&BakeOptions::verticalDatum>("vertical_datum"),
    field<&BakeOptions::fill>("fill"),
};

template <>
struct Codec<TerrainSource> {
  using Path = std::filesystem::path;
  static TerrainSource decode(const Json& json) {
    if (json.contains("heightfield")) return HeightfieldSource{Codec<Path>::decode(json["heightfield"])};
    DemSource dem{OneOrMany<Path>::decode(json["dem"]), {}};
    readFields(kBakeFields, json, dem.options);
    return dem;
  }
  static Json encode(const TerrainSource& source) {
    if (const auto* baked = std::get_if<HeightfieldSource>(&source)) {
      return {{"heightfield", Codec<Path>::encode(baked->path)}};
    }
    const auto& dem = std::get<DemSource>(source);
    return writeFields(kBakeFields, {{"dem", OneOrMany<Path>::encode(dem.paths)}}, dem.options);
  }
};

constexpr std::array kSettingsFields{
    field<&EmitterSettings::position>("position"),
    field<&EmitterSettings::path>("path"),
    field<&EmitterSettings::shape>("shape"),
    field<&EmitterSettings::drape, OrNull<bool>>("drape"),
    field<&EmitterSettings::direction>("direction"),
    field<&EmitterSettings::coneAngle>("cone_angle"),
    field<&EmitterSettings::speed>("speed"),
    kRateField,
    field<&EmitterSettings::start>("start"),
    field<&EmitterSettings::stop, TimeOrNever>("stop"),
    field<&EmitterSettings::lifetime, Lifetime>("lifetime"),
    field<&EmitterSettings::quota, OrNull<std::int64_t>>("quota"),
    field<&EmitterSettings::motion>("motion"),
    kDragField,
    field<&EmitterSettings::restitution, Share>("restitution"),
    field<&EmitterSettings::tangentialRestitution, OptionalShare>("tangential_restitution"),
    field<&EmitterSettings::friction>("friction"),
    field<&EmitterSettings::roughness>("roughness"),
    field<&EmitterSettings::onImpact>("on_impact"),
    field<&EmitterSettings::gravityScale>("gravity_scale"),
    field<&EmitterSettings::buoyancy>("buoyancy"),
    field<&EmitterSettings::turbulence>("turbulence"),
    field<&EmitterSettings::maxSpeed, OrNull<double>>("max_speed"),
    field<&EmitterSettings::forceGlsl>("force_glsl"),
    field<&EmitterSettings::size, LookOf<Codec<Range>>>("size"),
    kColorField,
    field<&EmitterSettings::opacity, LookOf<Share>>("opacity"),
    field<&EmitterSettings::blend>("blend"),
    field<&EmitterSettings::sizeUnit>("size_unit"),
    field<&EmitterSettings::lit>("lit"),
    field<&EmitterSettings::stretch>("stretch"),
    field<&EmitterSettings::rotation>("rotation"),
    field<&EmitterSettings::texture>("texture"),
    field<&EmitterSettings::mesh>("mesh"),
    field<&EmitterSettings::trail>("trail"),
    field<&EmitterSettings::colorGlsl>("color_glsl"),
};

constexpr std::array kEmitterFields{field<&Emitter::name>("name"), field<&Emitter::bursts>("bursts"),
                                    field<&Emitter::forgotten>("forgotten")};

constexpr std::array kSceneFields{
    field<&Scene::seed>("seed"),
    field<&Scene::terrain, OneOrMany<TerrainSource>>("terrain"),
    field<&Scene::origin>("origin"),
    field<&Scene::epoch>("epoch"),
    field<&Scene::step>("step"),
    field<&Scene::gravity>("gravity"),
    kWindField,
    field<&Scene::airDensity>("air_density"),
    field<&Scene::camera>("camera"),
    field<&Scene::attractors>("attractors"),
    field<&Scene::vortices>("vortices"),
    field<&Scene::colliders>("colliders"),
    field<&Scene::sun>("sun"),
};

const Schema& sceneSchema() {
  static const Schema schema(embeddedJson("scene.schema.json"));
  return schema;
}

const std::vector<std::string_view>& sceneKeyOrder() {
  static const std::vector<std::string_view> order = [] {
    std::vector<std::string_view> keys{"version", "name", "preset", "time", "clear",
                                       "dem",     "lon",  "lat",    "enu"};
    for (const auto& entry : kSceneFields) keys.push_back(entry.key);
    for (const auto& entry : kSettingsFields) keys.push_back(entry.key);
    return keys;
  }();
  return order;
}

void decodeSceneKeys(const Json& json, Scene& scene) { readFields(kSceneFields, json, scene); }

Json encodeSceneKeys(const Scene& scene) { return writeFields(kSceneFields, {{"version", 1}}, scene); }

void decodeEmitter(const Json& json, Emitter& emitter) {
  readFields(kEmitterFields, json, emitter);
  readFields(kSettingsFields, json, emitter.settings);
  const auto revisions = json.find("revisions");
  if (revisions == json.end()) return;
  emitter.revisions.reserve(revisions->size());
  EmitterSettings settings = emitter.settings;
  for (const Json& revision : *revisions) {
    Revision& added =
        emitter.revisions.emplace_back(Revision{revision["time"], settings, revision.value("clear", false)});
    readFields(kSettingsFields, revision, added.settings);
    for (const auto& entry : kSettingsFields) {
      if (revision.contains(entry.key) && entry.same(added.settings, settings))
        added.restated.emplace_back(entry.key);
    }
    settings = added.settings;
  }
}

Json encodeEmitter(const Emitter& emitter) {
  Json json{{"name", emitter.name}, {"position", Codec<Position>::encode(emitter.settings.position)}};
  json =
      writeFields(kSettingsFields, writeFields(kEmitterFields, std::move(json), emitter), emitter.settings);
  const EmitterSettings* before = &emitter.settings;
  for (const Revision& revision : emitter.revisions) {
    Json keys;
    keys["time"] = revision.time;
    if (revision.clear) keys["clear"] = true;
    for (const auto& entry : kSettingsFields) {
      if (std::ranges::count(revision.restated, entry.key) > 0)
        keys[entry.key] = entry.write(revision.settings);
    }
    json["revisions"].push_back(writeFields(kSettingsFields, std::move(keys), revision.settings, *before));
    before = &revision.settings;
  }
  return json;
}

}  // namespace lapilli
