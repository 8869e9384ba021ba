#include "scene/scene_json.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace lapilli {
namespace {

/// How one type reads and writes. Plain numbers, text and flags need no help.
template <class Value>
struct Codec {
  static Value decode(const Json& json) { return json.get<Value>(); }
  static Json encode(const Value& value) { return value; }
};

template <class Value>
struct Codec<std::optional<Value>> {
  static Value decode(const Json& json) { return Codec<Value>::decode(json); }
  static Json encode(const std::optional<Value>& value) { return Codec<Value>::encode(*value); }
};

template <class Item>
struct Codec<std::vector<Item>> {
  /// Where the schema allows it, one item stands for a list of one.
  static std::vector<Item> decode(const Json& json) {
    if (!json.is_array()) return {Codec<Item>::decode(json)};
    std::vector<Item> items;
    items.reserve(json.size());
    for (const Json& item : json) items.push_back(Codec<Item>::decode(item));
    return items;
  }
  static Json encode(const std::vector<Item>& items) {
    Json json = Json::array();
    for (const Item& item : items) json.push_back(Codec<Item>::encode(item));
    return json;
  }
};

template <class Item>
struct OneOrMany : Codec<std::vector<Item>> {
  static Json encode(const std::vector<Item>& items) {
    return items.size() == 1 ? Codec<Item>::encode(items[0]) : Codec<std::vector<Item>>::encode(items);
  }
};

/// An enumeration whose values go in the order of `Names`.
template <class Enum, const auto& Names>
struct Named {
  static Enum decode(const Json& json) {
    return static_cast<Enum>(std::ranges::find(Names, json.get<std::string>()) - Names.begin());
  }
  static Json encode(Enum value) { return Names.at(static_cast<std::size_t>(value)); }
};

constexpr std::array kBlendNames{"alpha", "additive"};
constexpr std::array kFillNames{"voids", "none", "sea"};
constexpr std::array kHeightUnitNames{"m", "ft", "us-ft", "cm", "km"};

template <>
struct Codec<Blend> : Named<Blend, kBlendNames> {};
template <>
struct Codec<Fill> : Named<Fill, kFillNames> {};
template <>
struct Codec<HeightUnit> : Named<HeightUnit, kHeightUnitNames> {};

/// One key of a JSON object, and the member that holds it.
template <class Struct>
struct Field {
  std::string_view key;
  void (*read)(const Json&, Struct&);
  Json (*write)(const Struct&);
  bool (*same)(const Struct&, const Struct&);
};

template <class Struct, class Value>
Struct structOf(Value Struct::*);
template <class Struct, class Value>
Value valueOf(Value Struct::*);

template <auto Member, class MemberCodec = Codec<decltype(valueOf(Member))>>
constexpr auto field(std::string_view key) {
  using Struct = decltype(structOf(Member));
  return Field<Struct>{key, [](const Json& json, Struct& into) { into.*Member = MemberCodec::decode(json); },
                       [](const Struct& from) { return MemberCodec::encode(from.*Member); },
                       [](const Struct& a, const Struct& b) { return a.*Member == b.*Member; }};
}

template <class Struct, std::size_t Count>
void readFields(const std::array<Field<Struct>, Count>& fields, const Json& json, Struct& into) {
  for (const Field<Struct>& entry : fields) {
    if (const auto member = json.find(entry.key); member != json.end()) entry.read(*member, into);
  }
}

/// Adds to `json` the fields in which `from` differs from `before`.
template <class Struct, std::size_t Count>
Json writeFields(const std::array<Field<Struct>, Count>& fields, Json json, const Struct& from,
                 const Struct& before = {}) {
  for (const Field<Struct>& entry : fields) {
    if (!entry.same(from, before)) json[entry.key] = entry.write(from);
  }
  return json;
}

template <>
struct Codec<Enu> {
  static Enu decode(const Json& json) { return {json[0], json[1], json[2]}; }
  static Json encode(const Enu& value) { return {value.east, value.north, value.up}; }
};

template <>
struct Codec<Geodetic> {
  static Geodetic decode(const Json& json) { return {json["lon"], json["lat"], json["height"]}; }
  static Json encode(const Geodetic& value) {
    return {{"lon", value.lon}, {"lat", value.lat}, {"height", value.height}};
  }
};

template <>
struct Codec<Position> {
  static Position decode(const Json& json) {
    if (json.contains("enu")) return Codec<Enu>::decode(json["enu"]);
    if (json.contains("height")) return Codec<Geodetic>::decode(json);
    return AboveGround{json["lon"], json["lat"], json.value("above_ground", 0.0)};
  }
  static Json encode(const Position& value) {
    if (const auto* local = std::get_if<Enu>(&value)) return {{"enu", Codec<Enu>::encode(*local)}};
    if (const auto* place = std::get_if<Geodetic>(&value)) return Codec<Geodetic>::encode(*place);
    const auto& above = std::get<AboveGround>(value);
    return {{"lon", above.lon}, {"lat", above.lat}, {"above_ground", above.height}};
  }
};

struct ShapeKeys {
  const char* name;
  const char* centre;
  const char* spread;
};

/// In the order of `Distribution::Shape`.
constexpr std::array<ShapeKeys, 3> kShapeKeys{
    {{"normal", "mean", "sd"}, {"lognormal", "median", "sigma"}, {"weibull", "scale", "shape"}}};

/// A per-particle number, whose distribution is cut off at `Most` unless it says otherwise.
template <int Most>
struct Drawn {
  static Range decode(const Json& json) {
    if (!json.is_object()) return json.is_array() ? Range(json[0], json[1]) : Range(json.get<double>());
    const ShapeKeys& keys =
        *std::ranges::find_if(kShapeKeys, [&](const ShapeKeys& one) { return json.contains(one.name); });
    const Json& numbers = json[keys.name];
    return {{static_cast<Distribution::Shape>(&keys - kShapeKeys.data()), numbers[keys.centre],
             numbers[keys.spread]},
            numbers.value("min", 0.0),
            numbers.value("max", double{Most})};
  }
  static Json encode(const Range& value) {
    if (!value.distribution) return value.low == value.high ? Json(value.low) : Json{value.low, value.high};
    const ShapeKeys& keys = kShapeKeys.at(static_cast<std::size_t>(value.distribution->shape));
    Json numbers{{keys.centre, value.distribution->centre}, {keys.spread, value.distribution->spread}};
    const Range uncut(*value.distribution, 0, Most);
    if (value.low != uncut.low) numbers["min"] = value.low;
    if (value.high != uncut.high) numbers["max"] = value.high;
    return {{keys.name, std::move(numbers)}};
  }
};

using Share = Drawn<1>;
using Lifetime = Drawn<86400>;

template <>
struct Codec<Range> : Drawn<100000> {};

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

template <>
struct Codec<OnImpact> {
  static OnImpact decode(const Json& json) { return {json.value("kill", false)}; }
  static Json encode(const OnImpact& value) { return {{"kill", value.kill}}; }
};

struct TimeOrNever {
  static double decode(const Json& json) { return json.is_null() ? kNever : json.get<double>(); }
  static Json encode(double time) { return time == kNever ? Json() : Json(time); }
};

template <>
struct Codec<Color> {
  static Color decode(const Json& json) {
    const std::string digits = json.get<std::string>().substr(1);
    const std::size_t width = digits.size() / 3;
    const auto channel = [&](int index) {
      return std::stoi(digits.substr(index * width, width), nullptr, 16) / (width == 1 ? 15.0 : 255.0);
    };
    return {channel(0), channel(1), channel(2)};
  }
  static Json encode(const Color& value) {
    const auto byte = [](double channel) { return std::clamp(std::lround(channel * 255), 0L, 255L); };
    return fmt::format("#{:02x}{:02x}{:02x}", byte(value.red), byte(value.green), byte(value.blue));
  }
};

template <class Value>
struct Codec<Key<Value>> {
  static Key<Value> decode(const Json& json) { return {json[0], Codec<Value>::decode(json[1])}; }
  static Json encode(const Key<Value>& key) {
    return Json::array({key.life, Codec<Value>::encode(key.value)});
  }
};

struct ColorOverLife {
  using Keys = std::vector<Key<Color>>;
  static Keys decode(const Json& json) {
    return json.is_string() ? Keys{{0, Codec<Color>::decode(json)}} : Codec<Keys>::decode(json["over_life"]);
  }
  static Json encode(const Keys& keys) {
    if (keys.size() == 1 && keys[0].life == 0) return Codec<Color>::encode(keys[0].value);
    return {{"over_life", Codec<Keys>::encode(keys)}};
  }
};

template <class Scale>
struct LookOf {
  static constexpr std::array kFields{field<&Look::overLife>("over_life"),
                                      field<&Look::scale, Scale>("scale")};

  static Look decode(const Json& json) {
    if (!json.contains("over_life")) return {Scale::decode(json), {}};
    Look look;
    readFields(kFields, json, look);
    return look;
  }
  static Json encode(const Look& look) {
    return look.overLife.empty() ? Scale::encode(look.scale) : writeFields(kFields, {}, look);
  }
};

template <>
struct Codec<Burst> {
  static Burst decode(const Json& json) { return {json["time"], json["count"]}; }
  static Json encode(const Burst& burst) { return {{"time", burst.time}, {"count", burst.count}}; }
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
struct Codec<std::filesystem::path> {
  /// A scene typed on Windows must open elsewhere.
  static std::filesystem::path decode(const Json& json) {
    auto text = json.get<std::string>();
    std::ranges::replace(text, '\\', '/');
    return text;
  }
  static Json encode(const std::filesystem::path& path) { return path.generic_string(); }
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
    field<&EmitterSettings::direction>("direction"),
    field<&EmitterSettings::coneAngle>("cone_angle"),
    field<&EmitterSettings::speed>("speed"),
    field<&EmitterSettings::rate>("rate"),
    field<&EmitterSettings::start>("start"),
    field<&EmitterSettings::stop, TimeOrNever>("stop"),
    field<&EmitterSettings::lifetime, Lifetime>("lifetime"),
    kDragField,
    field<&EmitterSettings::restitution, Share>("restitution"),
    field<&EmitterSettings::tangentialRestitution, OptionalShare>("tangential_restitution"),
    field<&EmitterSettings::friction>("friction"),
    field<&EmitterSettings::roughness>("roughness"),
    field<&EmitterSettings::onImpact>("on_impact"),
    field<&EmitterSettings::size, LookOf<Codec<Range>>>("size"),
    field<&EmitterSettings::color, ColorOverLife>("color"),
    field<&EmitterSettings::opacity, LookOf<Share>>("opacity"),
    field<&EmitterSettings::blend>("blend"),
};

constexpr std::array kEmitterFields{field<&Emitter::name>("name"), field<&Emitter::bursts>("bursts"),
                                    field<&Emitter::forgotten>("forgotten")};

constexpr std::array kSceneFields{
    field<&Scene::seed>("seed"),     field<&Scene::terrain, OneOrMany<TerrainSource>>("terrain"),
    field<&Scene::origin>("origin"), field<&Scene::epoch>("epoch"),
    field<&Scene::step>("step"),     field<&Scene::gravity>("gravity"),
    field<&Scene::wind>("wind"),     field<&Scene::airDensity>("air_density"),
    field<&Scene::camera>("camera"),
};

}  // namespace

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
