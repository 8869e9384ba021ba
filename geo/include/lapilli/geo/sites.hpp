#pragma once

#include <filesystem>
#include <lapilli/core/error.hpp>
#include <optional>
#include <vector>

namespace lapilli {

/// A place to bake.
struct Site {
  std::string name;   ///< As written; it may be empty or unfit for a file.
  std::string place;  ///< Such as "line 4".
  double lon = 0;
  double lat = 0;
  std::optional<double> size;
  std::optional<double> resolution;
  std::optional<Problem> problem;  ///< Why its numbers could not be read.
};

/// Reads a table with the columns `name,lon,lat[,size,resolution]`, or any point layer that GDAL reads.
///
/// Throws if the file as a whole is unusable. A bad row only gives a site with a problem.
[[nodiscard]] std::vector<Site> readSites(const std::filesystem::path& path);

}  // namespace lapilli
