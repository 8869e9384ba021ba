#pragma once

#include <lapilli/core/scene.hpp>

#include "scene/schema.hpp"

/// Between a scene's structs and its JSON. Decoding trusts JSON that has passed the schema.
namespace lapilli {

[[nodiscard]] const Schema& sceneSchema();

/// Keys in the order that reads best.
[[nodiscard]] const std::vector<std::string_view>& sceneKeyOrder();

/// Every key but `emitters`.
void decodeSceneKeys(const Json& json, Scene& scene);
[[nodiscard]] Json encodeSceneKeys(const Scene& scene);

/// Lays the keys that `json` has over `emitter`. `preset` is the caller's to apply.
void decodeEmitter(const Json& json, Emitter& emitter);
[[nodiscard]] Json encodeEmitter(const Emitter& emitter);

/// The rules that tie one value to another, which a schema cannot state.
void checkRelations(const Scene& scene);

void checkRevisionCount(std::size_t count, const std::string& file);

}  // namespace lapilli
