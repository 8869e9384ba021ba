#pragma once

#include <lapilli/core/scene.hpp>

// Checks on the files that a job is to write. An empty path is no file.
namespace lapilli {

/// Throws if two of them are one file.
void requireDistinct(const std::vector<std::filesystem::path>& files);

/// Throws if one of them is the scene's own file, or part of its terrain, textures, models or grids.
void requireNotInputsOf(const Scene& scene, const std::vector<std::filesystem::path>& outputs);

}  // namespace lapilli
