#pragma once

#include <filesystem>
#include <lapilli/core/heightfield.hpp>

namespace lapilli {

/// Reads a heightfield GeoTIFF of format 1, whoever wrote it.
[[nodiscard]] Heightfield readHeightfield(const std::filesystem::path& path);

/// Writes one, whole or not at all, with no record of its source.
void writeHeightfield(const Heightfield& heightfield, const std::filesystem::path& path);

}  // namespace lapilli
