#pragma once

#include <filesystem>

namespace lapilli {

/// How a scene file that is saved as `scene` best names `file`. Both are as the current folder sees them.
///
/// A link stays a link, since its name and neighbours can tell where a DEM lies.
[[nodiscard]] std::filesystem::path pathFromScene(const std::filesystem::path& scene,
                                                  const std::filesystem::path& file);

/// With its dot, and in lower case.
[[nodiscard]] std::string extensionOf(const std::filesystem::path& file);

}  // namespace lapilli
