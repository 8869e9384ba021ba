#pragma once

#include <cstddef>
#include <span>

// The two loops that touch every pixel and every cell, on SIMD lanes. Results do not depend on the lane
// count.
namespace lapilli::geo {

/// Rows given to `drapeRow` have room for a multiple of this many values.
inline constexpr int kRowAlignment = 16;

/// How a raster's values stand for metres.
struct ValueCoding {
  float scale = 1;
  float offset = 0;
  float nodata = 0;          ///< NaN if none is declared.
  float suspect = 0;         ///< A value that probably marks nodata too, or NaN.
  float doubtfulMetres = 0;  ///< Farther from 0 than this, a height may be a marker or a mistake.
};

/// Turns values into metres and nodata into NaN, and returns how many it has done. It stops short of any
/// value that is suspect or doubtful, and of a last part that does not fill the lanes.
[[nodiscard]] std::size_t convertToMetres(std::span<float> values, const ValueCoding& coding);

/// At least 2 x 2 heights within a larger array. Whole coordinates are pixel centres.
struct PixelView {
  const float* heights = nullptr;
  int stride = 0;
  int columns = 0;
  int rows = 0;
};

/// The numbers that describe the frame's vertical line through a cell. With a source height H and
/// q = H - H^2 / R, the line is at the pixel (x + q xLean, y + q yLean), and its up there is H + up + q
/// upLean.
enum LineTerm { kX, kY, kUp, kXLean, kYLean, kUpLean, kLineTerms };

/// A row of cells that lies between two rows of known lines. Each holds `kLineTerms` arrays of `pitch`
/// floats.
struct LineRow {
  const float* above = nullptr;
  const float* below = nullptr;
  int pitch = 0;
  float along = 0;      ///< 0 at `above`, 1 at `below`.
  float upOffset = 0;   ///< Added to every result.
  float tolerance = 0;  ///< A change of height so small that the line barely moves over it.
};

/// Finds where each line meets the bilinear surface of `pixels`, and writes `pitch` values of up, or NaN.
/// `guesses` are source heights to start from; they come back improved, for the next row.
void drapeRow(const PixelView& pixels, const LineRow& lines, float* guesses, float* ups);

}  // namespace lapilli::geo
