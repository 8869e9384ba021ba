#pragma once

#include <lapilli/core/scene.hpp>

// Each takes a scene that is const or not.
namespace lapilli {

/// Calls `visit` with the settings of each of a scene's emitters and revisions.
void forEachSettings(auto& scene, auto visit) {
  for (auto& emitter : scene.emitters) {
    visit(emitter.settings);
    for (auto& revision : emitter.revisions) visit(revision.settings);
  }
}

/// Calls `visit` with each file or folder that a scene names as its terrain.
void forEachTerrainPath(auto& scene, auto visit) {
  for (auto& layer : scene.terrain) {
    if (auto* baked = std::get_if<HeightfieldSource>(&layer)) {
      visit(baked->path);
    } else {
      for (auto& path : std::get<DemSource>(layer).paths) visit(path);
    }
  }
}

}  // namespace lapilli
