#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

namespace lapilli::geo {

/// Longitude and latitude, a CRS's coordinates, or a column and row.
struct Point {
  double x = 0;
  double y = 0;
};

/// A GDAL geotransform: from a column and row, counted from the raster's outer corner, to a CRS's
/// coordinates.
struct Affine {
  std::array<double, 6> terms{0, 1, 0, 0, 0, 1};

  [[nodiscard]] Point operator()(Point at) const {
    return {terms[0] + terms[1] * at.x + terms[2] * at.y, terms[3] + terms[4] * at.x + terms[5] * at.y};
  }

  [[nodiscard]] double determinant() const { return terms[1] * terms[5] - terms[2] * terms[4]; }

  /// The column and row at a CRS's coordinates.
  [[nodiscard]] Point pixelAt(Point at) const {
    const Point offset{at.x - terms[0], at.y - terms[3]};
    const double scale = 1 / determinant();
    return {(terms[5] * offset.x - terms[2] * offset.y) * scale,
            (terms[1] * offset.y - terms[4] * offset.x) * scale};
  }

  /// The same corner, with pixels that many times larger.
  [[nodiscard]] Affine coarsened(Point factor) const {
    return {{terms[0], terms[1] * factor.x, terms[2] * factor.y, terms[3], terms[4] * factor.x,
             terms[5] * factor.y}};
  }
};

/// Columns from `left` until `right`, and rows from `top` until `bottom`.
struct Rect {
  int left = 0;
  int top = 0;
  int right = 0;
  int bottom = 0;

  [[nodiscard]] int width() const { return right - left; }
  [[nodiscard]] int height() const { return bottom - top; }
  [[nodiscard]] bool empty() const { return right <= left || bottom <= top; }
  [[nodiscard]] std::int64_t area() const { return empty() ? 0 : std::int64_t{width()} * height(); }

  /// Where a pixel lies in an array that holds this rectangle row by row.
  [[nodiscard]] std::int64_t indexOf(int column, int row) const {
    return std::int64_t{row - top} * width() + (column - left);
  }

  [[nodiscard]] Rect grown(int by) const { return {left - by, top - by, right + by, bottom + by}; }
  [[nodiscard]] Rect moved(int columns, int rows) const {
    return {left + columns, top + rows, right + columns, bottom + rows};
  }
  [[nodiscard]] Rect clippedTo(const Rect& other) const {
    return {std::max(left, other.left), std::max(top, other.top), std::min(right, other.right),
            std::min(bottom, other.bottom)};
  }
  [[nodiscard]] Rect joinedWith(const Rect& other) const {
    if (empty()) return other;
    return {std::min(left, other.left), std::min(top, other.top), std::max(right, other.right),
            std::max(bottom, other.bottom)};
  }
};

/// Division that rounds down, for a positive divisor.
[[nodiscard]] constexpr int floorDivide(int value, int divisor) {
  return value / divisor - (value % divisor < 0 ? 1 : 0);
}

[[nodiscard]] constexpr int ceilDivide(int value, int divisor) { return -floorDivide(-value, divisor); }

}  // namespace lapilli::geo
