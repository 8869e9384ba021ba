#pragma once

#include "scene/schema.hpp"
#include "scene/value_codecs.hpp"

namespace lapilli {

/// A position, or `[east, north, up]` for short.
struct Spot {
  static Position decode(const Json& json) {
    return json.is_array() ? Position(Codec<Enu>::decode(json)) : Codec<Position>::decode(json);
  }
  static Json encode(const Position& value) {
    const auto* local = std::get_if<Enu>(&value);
    return local != nullptr ? Codec<Enu>::encode(*local) : Codec<Position>::encode(value);
  }
};

#define LAPILLI_DECLARE_CODEC(Type)        \
  template <>                              \
  struct Codec<Type> {                     \
    static Type decode(const Json& json);  \
    static Json encode(const Type& value); \
  }

LAPILLI_DECLARE_CODEC(Attractor);
LAPILLI_DECLARE_CODEC(Vortex);
LAPILLI_DECLARE_CODEC(Collider);
LAPILLI_DECLARE_CODEC(Buoyancy);
LAPILLI_DECLARE_CODEC(Turbulence);
LAPILLI_DECLARE_CODEC(Glsl);

#undef LAPILLI_DECLARE_CODEC

void readWind(const Json& json, Scene& into);
[[nodiscard]] Json writeWind(const Scene& from);

/// One key for two members.
inline constexpr Field<Scene> kWindField{"wind", readWind, writeWind, [](const Scene& a, const Scene& b) {
                                           return a.wind == b.wind && a.windByAltitude == b.windByAltitude;
                                         }};

/// Anything shorter has no direction once it is narrowed to floats and squared.
inline constexpr double kShortestVector = 1e-12;

void checkDirection(const Enu& vector, const KeyPath& path);

/// The rules for the wind, vortices and colliders that a schema cannot state.
void checkSurroundings(const Scene& scene, const KeyPath& root);

}  // namespace lapilli
