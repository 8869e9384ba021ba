#pragma once

#include <lapilli/geo/dem.hpp>

#include "unnamed_draft.hpp"

namespace lapilli::geo {

/// Writes a heightfield of format 1, and leaves `file` to be committed.
void writeGeoTiff(const Bake& bake, const std::string& recipe, UnnamedDraft& file);

/// The recipe with which a whole heightfield was written, or nothing.
[[nodiscard]] std::string recipeOfGeoTiff(const std::filesystem::path& path);

}  // namespace lapilli::geo
