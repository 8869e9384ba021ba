#pragma once

#include <lapilli/core/scene.hpp>

namespace lapilli::looks {

/// Visits the files that a scene names as textures and meshes.
void forEachAsset(Scene& scene, const std::function<void(Asset&)>& visit);

/// Has `load` give bytes to the files that the loaded models name, and throws if a look cannot be drawn.
void finishLoading(Scene& scene, const std::function<void(Asset&)>& load);

}  // namespace lapilli::looks
