#pragma once

#include "scene/schema.hpp"
#include "scene/value_codecs.hpp"

// The keys that say where and when particles are born.
namespace lapilli {

inline constexpr std::array kMotionNames{"simulated", "analytic"};

template <>
struct Codec<Motion> : Named<Motion, kMotionNames> {};

template <>
struct Codec<EmissionShape> {
  static EmissionShape decode(const Json& json);
  static Json encode(const EmissionShape& shape);
};

template <>
struct Codec<EmitterPath> {
  static EmitterPath decode(const Json& json);
  static Json encode(const EmitterPath& path);
};

template <>
struct Codec<Burst> {
  static Burst decode(const Json& json);
  static Json encode(const Burst& burst);
};

void decodeRate(const Json& json, EmitterSettings& settings);
[[nodiscard]] Json encodeRate(const EmitterSettings& settings);

/// One key for two members.
inline constexpr Field<EmitterSettings> kRateField{"rate", decodeRate, encodeRate,
                                                   [](const EmitterSettings& a, const EmitterSettings& b) {
                                                     return a.rate == b.rate && a.rateCurve == b.rateCurve;
                                                   }};

/// Gives a position to an emitter whose `keys` have none: the start of its path or of its shape, or else that
/// of an emitter that emits it. `others` are the scene's emitters, and may include this one.
void implyPosition(const Json& keys, Emitter& emitter, std::span<const Emitter> others, const KeyPath& path);

/// The same for all of a scene's emitters, given their list.
void implyPositions(const Json& list, Scene& scene, const KeyPath& path);

void checkEmission(const EmitterSettings& settings, const KeyPath& path);
void checkBursts(const Emitter& emitter, const KeyPath& path);

/// Refuses sub-emitters that do not exist, or that form a cycle or too long a chain.
void checkSubEmitters(const Scene& scene, const KeyPath& list);

}  // namespace lapilli
