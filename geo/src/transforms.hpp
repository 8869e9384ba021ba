#pragma once

#include <span>
#include <string>
#include <vector>

#include "plane.hpp"

// Everything that calls PROJ. These types are plain descriptions that threads may share: each thread builds
// and keeps its own PROJ objects. A point that cannot be transformed becomes NaN.
namespace lapilli::geo {

/// Between WGS 84 longitude and latitude and the x and y of a raster's geotransform.
struct Projection {
  std::string wkt;           ///< A horizontal CRS. Empty for WGS 84 degrees, which need no transform.
  bool axesSwapped = false;  ///< The CRS's first axis is the geotransform's y.
  double fullCircle = 360;   ///< In a geographic CRS's unit of angle; 0 for other CRSs.
  bool operator==(const Projection&) const = default;

  /// Whether PROJ knows any way between this CRS and WGS 84.
  [[nodiscard]] bool usable() const;

  void fromLonLat(std::span<Point> points) const;
  void toLonLat(std::span<Point> points) const;

  /// `x`, or in a geographic CRS its equal that lies within half a turn of `reference`.
  [[nodiscard]] double nearest(double x, double reference) const;
};

/// The surface that a raster's heights are above.
struct HeightDatum {
  bool geoid = true;  ///< EGM96 if true, else the ellipsoid. This also serves wherever `wkt` does not reach.
  std::string wkt;    ///< If not empty, a compound or 3D CRS whose horizontal part is the raster's.
  bool operator==(const HeightDatum&) const = default;

  /// The datum's height above the WGS 84 ellipsoid at places given both ways. Throws if that needs EGM96 and
  /// it is not installed.
  void heightsAt(std::span<const Point> lonLats, std::span<const Point> projected,
                 const Projection& projection, std::span<double> heights) const;

  /// Whether `wkt` itself gives a height at a place, with the grids that are installed.
  [[nodiscard]] bool reaches(Point projected, const Projection& projection) const;

  /// The grid that the best transform of `wkt` at a place lacks. Empty if PROJ knows no such transform.
  [[nodiscard]] std::string missingGrid(Point lonLat) const;
};

/// EGM96's height above the ellipsoid, or NaN if its grid is not installed.
[[nodiscard]] double egm96Height(Point lonLat);

}  // namespace lapilli::geo
