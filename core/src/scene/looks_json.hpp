#pragma once

#include "scene/value_codecs.hpp"

// The scene keys that say how particles look.
namespace lapilli {

inline constexpr std::array kBlendNames{"alpha", "additive", "sorted"};
inline constexpr std::array kSizeUnitNames{"m", "px"};

template <>
struct Codec<Blend> : Named<Blend, kBlendNames> {};
template <>
struct Codec<SizeUnit> : Named<SizeUnit, kSizeUnitNames> {};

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

/// An object whose keys are `Fields`.
template <class Struct, const auto& Fields>
struct ObjectOf {
  static Struct decode(const Json& json) { return structFrom(Fields, json); }
  static Json encode(const Struct& value) { return writeFields(Fields, Json::object(), value); }
};

/// The same, but `null` is none, and a lone value stands for the first key.
template <class Struct, const auto& Fields>
struct OptionalObjectOf {
  static std::optional<Struct> decode(const Json& json) {
    if (json.is_null()) return {};
    return ObjectOf<Struct, Fields>::decode(json.is_object() ? json : Json{{Fields[0].key, json}});
  }
  static Json encode(const std::optional<Struct>& value) {
    return value ? writeFields(Fields, {{Fields[0].key, Fields[0].write(*value)}}, *value) : Json();
  }
};

/// The same for a file, or else the one that is built in.
template <class Struct, const auto& Fields, const auto& Builtin>
struct FileOf : OptionalObjectOf<Struct, Fields> {
  static Json encode(const std::optional<Struct>& value) {
    return value && value->file.path.empty() ? Json{{"builtin", Builtin}}
                                             : OptionalObjectOf<Struct, Fields>::encode(value);
  }
};

inline constexpr std::array kIncandescenceFields{
    field<&Incandescence::temperature, LookOf<Codec<Range>>>("temperature"),
    field<&Incandescence::cold>("cold"), field<&Incandescence::exposure>("exposure")};
inline constexpr std::array kTextureFields{
    field<&Texture::file>("file"),    field<&Texture::columns>("columns"),
    field<&Texture::rows>("rows"),    field<&Texture::frames>("frames"),
    field<&Texture::fps>("fps"),      field<&Texture::randomStart>("random_start"),
    field<&Texture::smooth>("smooth")};
inline constexpr std::array kMeshFields{field<&Mesh::file>("file")};
inline constexpr std::array kRotationFields{field<&Rotation::angle>("angle"), field<&Rotation::spin>("spin"),
                                            field<&Rotation::axis>("axis"), field<&Rotation::roll>("roll")};
inline constexpr std::array kTrailFields{
    field<&Trail::duration>("duration"), field<&Trail::segments>("segments"),
    field<&Trail::tailSize>("tail_size"), field<&Trail::tailOpacity>("tail_opacity")};
inline constexpr std::array kSunFields{field<&Sun::azimuth>("azimuth"), field<&Sun::elevation>("elevation"),
                                       field<&Sun::color>("color"), field<&Sun::ambient>("ambient")};

inline constexpr std::string_view kBuiltinTexture = "smoke";
inline constexpr std::string_view kBuiltinMesh = "rock";

template <>
struct Codec<std::optional<Incandescence>> : OptionalObjectOf<Incandescence, kIncandescenceFields> {};
template <>
struct Codec<std::optional<Texture>> : FileOf<Texture, kTextureFields, kBuiltinTexture> {};
template <>
struct Codec<std::optional<Mesh>> : FileOf<Mesh, kMeshFields, kBuiltinMesh> {};
template <>
struct Codec<std::optional<Trail>> : OptionalObjectOf<Trail, kTrailFields> {};
template <>
struct Codec<Rotation> : ObjectOf<Rotation, kRotationFields> {};
template <>
struct Codec<Sun> : ObjectOf<Sun, kSunFields> {};

/// One key for three members.
inline constexpr Field<EmitterSettings> kColorField{
    "color",
    [](const Json& json, EmitterSettings& into) {
      using Keys = Codec<std::vector<Key<Color>>>;
      into.color = {{0, json.is_string() ? Codec<Color>::decode(json) : Color()}};
      into.colorBySpeed.clear();
      into.incandescence.reset();
      if (json.contains("over_life")) into.color = Keys::decode(json["over_life"]);
      if (json.contains("by_speed")) into.colorBySpeed = Keys::decode(json["by_speed"]);
      if (json.contains("temperature"))
        into.incandescence = Codec<std::optional<Incandescence>>::decode(json);
    },
    [](const EmitterSettings& from) -> Json {
      using Keys = Codec<std::vector<Key<Color>>>;
      if (from.incandescence) return Codec<std::optional<Incandescence>>::encode(from.incandescence);
      if (!from.colorBySpeed.empty()) return {{"by_speed", Keys::encode(from.colorBySpeed)}};
      if (from.color.size() == 1 && from.color[0].life == 0) return Codec<Color>::encode(from.color[0].value);
      return {{"over_life", Keys::encode(from.color)}};
    },
    [](const EmitterSettings& a, const EmitterSettings& b) {
      return a.color == b.color && a.colorBySpeed == b.colorBySpeed && a.incandescence == b.incandescence;
    }};

}  // namespace lapilli
