#pragma once

#include <cstddef>
#include <lapilli/core/scene.hpp>
#include <span>

namespace lapilli {

/// Over all of a scene's emitters.
inline constexpr std::size_t kMaxRevisions = 500'000;

/// Throws unless a scene follows the rules of a scene file. Messages name the place by the file's keys.
///
/// It takes time in proportion to the scene, and does not look at the terrain: `placeEmitter` does.
/// `passed` may hold, by index, each emitter as it was when last checked. What is unchanged then goes
/// quicker.
void checkScene(const Scene& scene, std::span<const Emitter* const> passed = {});

}  // namespace lapilli
