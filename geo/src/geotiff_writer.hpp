#pragma once

#include <lapilli/core/output_file.hpp>
#include <lapilli/geo/dem.hpp>

namespace lapilli::geo {

/// Writes a heightfield of format 1, and leaves `file` to be committed.
void writeGeoTiff(const Bake& bake, const std::string& recipe, OutputFile& file);

/// The recipe with which a whole heightfield was written, or nothing.
[[nodiscard]] std::string recipeOfGeoTiff(const std::filesystem::path& path);

}  // namespace lapilli::geo
