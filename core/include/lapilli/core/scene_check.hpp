#pragma once

#include <cstddef>
#include <lapilli/core/scene.hpp>

namespace lapilli {

/// Over all of a scene's emitters.
inline constexpr std::size_t kMaxRevisions = 500'000;

/// Throws unless a scene follows the rules of a scene file. Messages name the place by the file's keys.
///
/// It takes time in proportion to the scene, and does not look at the terrain: `placeEmitter` does.
/// The emitters that it has in common with a scene that has `passed` take less.
void checkScene(const Scene& scene, const Scene* passed = nullptr);

}  // namespace lapilli
