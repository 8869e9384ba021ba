#include "scene/forces_json.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace lapilli {
namespace {

inline constexpr std::array kFalloffNames{"linear", "constant", "inverse_square"};
using FalloffName = Named<Falloff, kFalloffNames>;

constexpr std::array kAttractorFields{
    field<&Attractor::position, Spot>("position"), field<&Attractor::strength>("strength"),
    field<&Attractor::radius>("radius"), field<&Attractor::falloff, FalloffName>("falloff")};

constexpr std::array kVortexFields{field<&Vortex::position, Spot>("position"),
                                   field<&Vortex::axis>("axis"),
                                   field<&Vortex::strength>("strength"),
                                   field<&Vortex::pull>("pull"),
                                   field<&Vortex::lift>("lift"),
                                   field<&Vortex::radius>("radius"),
                                   field<&Vortex::falloff, FalloffName>("falloff")};

constexpr std::array kBuoyancyFields{field<&Buoyancy::strength>("strength"), field<&Buoyancy::fade>("fade")};

constexpr std::array kTurbulenceFields{field<&Turbulence::strength>("strength"),
                                       field<&Turbulence::scale>("scale"),
                                       field<&Turbulence::period>("period")};

constexpr std::array kPlaneFields{field<&PlaneCollider::center, Spot>("center"),
                                  field<&PlaneCollider::normal>("normal")};
constexpr std::array kSphereFields{field<&SphereCollider::center, Spot>("center"),
                                   field<&SphereCollider::radius>("radius")};
constexpr std::array kBoxFields{field<&BoxCollider::center, Spot>("center"),
                                field<&BoxCollider::size>("size"), field<&BoxCollider::heading>("heading"),
                                field<&BoxCollider::pitch>("pitch"), field<&BoxCollider::roll>("roll")};

/// The first `required` fields are written even where they have their defaults.
template <class Struct, std::size_t Count>
Json objectFrom(const std::array<Field<Struct>, Count>& fields, std::size_t required, const Struct& value) {
  Json json = Json::object();
  for (std::size_t i = 0; i < required; ++i) json[fields[i].key] = fields[i].write(value);
  return writeFields(fields, std::move(json), value);
}

}  // namespace

Attractor Codec<Attractor>::decode(const Json& json) { return structFrom(kAttractorFields, json); }
Json Codec<Attractor>::encode(const Attractor& value) { return objectFrom(kAttractorFields, 2, value); }

Vortex Codec<Vortex>::decode(const Json& json) { return structFrom(kVortexFields, json); }
Json Codec<Vortex>::encode(const Vortex& value) { return objectFrom(kVortexFields, 3, value); }

Collider Codec<Collider>::decode(const Json& json) {
  if (json.contains("plane")) return structFrom(kPlaneFields, json["plane"]);
  if (json.contains("sphere")) return structFrom(kSphereFields, json["sphere"]);
  if (json.contains("box")) return structFrom(kBoxFields, json["box"]);
  const Json& grid = json["sdf"];
  return GridCollider{structFrom(kBoxFields, grid), Codec<Asset>::decode(grid["file"]), grid["cells"]};
}

Json Codec<Collider>::encode(const Collider& value) {
  if (const auto* plane = std::get_if<PlaneCollider>(&value))
    return {{"plane", objectFrom(kPlaneFields, 2, *plane)}};
  if (const auto* ball = std::get_if<SphereCollider>(&value))
    return {{"sphere", objectFrom(kSphereFields, 2, *ball)}};
  if (const auto* box = std::get_if<BoxCollider>(&value)) return {{"box", objectFrom(kBoxFields, 2, *box)}};
  const auto& grid = std::get<GridCollider>(value);
  Json json = objectFrom(kBoxFields, 2, grid.box);
  json["file"] = Codec<Asset>::encode(grid.file);
  json["cells"] = grid.cells;
  return {{"sdf", std::move(json)}};
}

Buoyancy Codec<Buoyancy>::decode(const Json& json) {
  return json.is_object() ? structFrom(kBuoyancyFields, json) : Buoyancy{Codec<Range>::decode(json)};
}
Json Codec<Buoyancy>::encode(const Buoyancy& value) { return objectFrom(kBuoyancyFields, 1, value); }

Turbulence Codec<Turbulence>::decode(const Json& json) {
  return json.is_object() ? structFrom(kTurbulenceFields, json) : Turbulence{json.get<double>()};
}
Json Codec<Turbulence>::encode(const Turbulence& value) { return objectFrom(kTurbulenceFields, 1, value); }

Glsl Codec<Glsl>::decode(const Json& json) {
  if (json.is_null()) return {};
  return {fmt::format("{}", fmt::join(Codec<std::vector<std::string>>::decode(json), "\n"))};
}
Json Codec<Glsl>::encode(const Glsl& value) { return value.text; }

void readWind(const Json& json, Scene& into) {
  into.wind = json.is_array() ? Codec<Enu>::decode(json) : Enu{};
  into.windByAltitude.clear();
  if (json.is_array()) return;
  for (const Json& level : json["by_altitude"])
    into.windByAltitude.push_back({level[0], Codec<Enu>::decode(level[1])});
}

Json writeWind(const Scene& from) {
  if (from.windByAltitude.empty()) return Codec<Enu>::encode(from.wind);
  Json levels = Json::array();
  for (const WindLevel& level : from.windByAltitude)
    levels.push_back(Json::array({level.altitude, Codec<Enu>::encode(level.velocity)}));
  return {{"by_altitude", std::move(levels)}};
}

}  // namespace lapilli
