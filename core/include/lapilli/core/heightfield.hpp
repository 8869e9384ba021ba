#pragma once

#include <lapilli/core/geodesy.hpp>
#include <memory>
#include <optional>
#include <span>
#include <vector>

namespace lapilli {

/// A north-up grid in East-North-Up metres. Row 0 is the northernmost.
struct Grid {
  int columns = 0;
  int rows = 0;
  double westEdge = 0;   ///< The outer edge of column 0.
  double northEdge = 0;  ///< The outer edge of row 0.
  double cellEast = 0;   ///< Positive.
  double cellNorth = 0;  ///< Positive.

  /// A square grid centred on the origin.
  [[nodiscard]] static Grid centred(int cellsASide, double cellMetres);

  [[nodiscard]] EastNorth centreOf(int column, int row) const {
    return {westEdge + (column + 0.5) * cellEast, northEdge - (row + 0.5) * cellNorth};
  }
};

/// Ground heights on a regular grid in a scene's East-North-Up frame.
///
/// Each value is the ground's `up` at a cell's centre, or NaN for no ground. The ground is the bilinear
/// surface through the centres, wherever all four around a point have a value. Immutable, so threads may
/// share it, and copies share their heights.
class Heightfield {
 public:
  /// `heights` run row by row. `geoidHeight` is sea level's height above the ellipsoid at the origin.
  /// Throws if the grid is under 2 x 2, or a height is infinite or no place on Earth could have it.
  Heightfield(Geodetic origin, Grid grid, std::vector<float> heights, std::optional<double> geoidHeight = {});

  [[nodiscard]] const Geodetic& origin() const { return origin_; }
  [[nodiscard]] const Grid& grid() const { return grid_; }
  [[nodiscard]] std::span<const float> heights() const { return *heights_; }
  [[nodiscard]] std::optional<double> geoidHeight() const { return geoidHeight_; }

  /// Whether a point lies within the outermost cell centres.
  [[nodiscard]] bool covers(EastNorth point) const;

  /// The ground's `up` at a point, or nothing outside the grid or over a hole.
  [[nodiscard]] std::optional<double> groundAt(EastNorth point) const;

 private:
  Geodetic origin_;
  Grid grid_;
  std::shared_ptr<const std::vector<float>> heights_;
  std::optional<double> geoidHeight_;
};

}  // namespace lapilli
