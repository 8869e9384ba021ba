#pragma once

#include <lapilli/core/heightfield.hpp>
#include <lapilli/core/terrain_source.hpp>
#include <lapilli/geo/dem.hpp>

namespace lapilli {

enum class RasterKind { kDem, kHeightfield };

/// A folder is a DEM. Throws if `path` is neither.
[[nodiscard]] RasterKind rasterKind(const std::filesystem::path& path);

struct DemDescription {
  DemProvenance provenance;
  std::string format;  ///< Such as "GeoTIFF".
  int columns = 0;     ///< Of the finest file.
  int rows = 0;
  double resolution = 0;  ///< Metres a cell that a bake would take, before any cap.
  double lon = 0;         ///< The centre.
  double lat = 0;
  double west = 0;  ///< Degrees. Across the antimeridian, west is greater than east.
  double south = 0;
  double east = 0;
  double north = 0;
  double lowest = 0;  ///< Metres above the DEM's own datum.
  double highest = 0;
  double nodataShare = 0;  ///< 0 to 1.
  Geodetic summit;         ///< The highest ground that is clear of edges and holes, and is not a spike.
  std::vector<std::string> notes;
};

/// Reads every pixel, so it throws for whatever would stop a bake of any part.
[[nodiscard]] DemDescription describeDem(const DemSource& source);

/// The summit alone, as `describeDem` finds it.
[[nodiscard]] Geodetic findSummit(const DemSource& source);

struct HeightfieldDescription {
  Geodetic origin;
  Grid grid;
  std::optional<double> geoidHeight;
  double lowest = 0;  ///< ENU up.
  double highest = 0;
  double noGroundShare = 0;   ///< 0 to 1.
  Geodetic summit;            ///< The highest cell above the ellipsoid that has ground all round it.
  std::string source;         ///< These three are empty unless the file records them.
  std::string declaredDatum;  ///< What the source said.
  std::string appliedDatum;   ///< What the bake took its heights to be above.
};

/// Reads every cell, and throws if the file breaks the format.
[[nodiscard]] HeightfieldDescription describeHeightfield(const std::filesystem::path& path);

}  // namespace lapilli
