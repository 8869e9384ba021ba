#pragma once

#include <filesystem>
#include <lapilli/core/terrain_source.hpp>
#include <vector>

/// For a process that reads terrain on behalf of strangers.
namespace lapilli {

/// From now on this process reads only formats that hold their own pixels, and PROJ fetches no grid.
/// `confined` adds netCDF and Erdas Imagine, whose links to other files only the kernel can stop.
/// Returns the folders of GDAL's and PROJ's own data.
std::vector<std::filesystem::path> allowOnlyPlainRasters(bool confined);

/// Throws unless every raster of `source` is of such a format, lies in `folder` with all of its sidecars,
/// and names no other file or URL. `folder` is canonical.
void checkSelfContained(const TerrainSource& source, const std::filesystem::path& folder);

}  // namespace lapilli
