#pragma once

#include <lapilli/core/heightfield.hpp>

#include "row_kernels.hpp"
#include "transforms.hpp"

namespace lapilli::geo {

/// The exact way from a frame's cells to a raster's pixels and heights.
struct Mapping {
  const EnuFrame& frame;
  const Projection& projection;
  const HeightDatum& datum;
  Affine affine;
  double middleX = 0;  ///< In a geographic CRS, longitudes are taken within half a turn of this.
};

/// A mapping worked out exactly at every few cells of a small grid, to be interpolated in between.
///
/// The mapping is smooth nearly everywhere, so this replaces almost every call to PROJ.
class Lattice {
 public:
  /// Starts with at most 5 x 5 nodes.
  Lattice(const Mapping& mapping, const Grid& grid);

  /// Adds nodes until interpolation is good to `pixelTolerance` in each direction and to millimetres in
  /// height. At a pole or a projection's cut, that takes a node for every cell.
  void refine(const Mapping& mapping, Point pixelTolerance);

  /// Every pixel that a cell can need, whatever the ground's height.
  [[nodiscard]] Rect reach() const;

  /// Writes the up of the surface of `pixels` for each cell, or NaN, in rows of `pitch()`. `corner` is where
  /// `pixels` begin in the raster.
  void drape(const PixelView& pixels, Point corner, float* ups) const;

  [[nodiscard]] int pitch() const { return ceilDivide(grid_.columns, kRowAlignment) * kRowAlignment; }

 private:
  /// `kUp` leaves out the sphere's fall below the tangent plane, which would otherwise set the spacing.
  using Line = std::array<double, kLineTerms>;

  void compute(const Mapping& mapping, int spacing);
  [[nodiscard]] double largestBend(LineTerm term) const;
  void expandRow(int nodeRow, Point corner, float* terms) const;

  Grid grid_;
  int spacing_ = 0;
  int nodeColumns_ = 0;
  int nodeRows_ = 0;
  std::vector<Line> nodes_;
};

}  // namespace lapilli::geo
