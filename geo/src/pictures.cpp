#include "pictures.hpp"

#include <cpl_vsi.h>
#include <fmt/format.h>
#include <tbb/parallel_for.h>

#include <cmath>
#include <lapilli/core/error.hpp>

#include "gdal_access.hpp"
#include "plane.hpp"

namespace lapilli::geo {
namespace {

/// `values` hold `bands` samples for each pixel in turn.
std::string png(const void* values, GDALDataType type, int bands, int columns, int rows) {
  const GdalScope gdal;
  const Dataset picture(GDALCreate(GDALGetDriverByName("MEM"), "", columns, rows, bands, type, nullptr));
  const int bytes = GDALGetDataTypeSizeBytes(type);
  const std::string path = fmt::format("/vsimem/lapilli-{}.png", fmt::ptr(values));
  // Terrain gains little from slower compression.
  std::array<const char*, 2> options{"ZLEVEL=1", nullptr};
  if (picture &&
      GDALDatasetRasterIO(picture.get(), GF_Write, 0, 0, columns, rows, const_cast<void*>(values), columns,
                          rows, type, bands, nullptr, bands * bytes, 0, bytes) == CE_None) {
    const Dataset written(GDALCreateCopy(GDALGetDriverByName("PNG"), path.c_str(), picture.get(), TRUE,
                                         options.data(), nullptr, nullptr));
  }
  vsi_l_offset size = 0;
  const std::unique_ptr<GByte, decltype(&VSIFree)> file(VSIGetMemFileBuffer(path.c_str(), &size, TRUE),
                                                        VSIFree);
  if (!file || gdal.failed())
    throw failure({.cause = fmt::format("A PNG cannot be encoded{}.", gdal.reason())});
  return {reinterpret_cast<const char*>(file.get()), static_cast<std::size_t>(size)};
}

/// From 0 to 1, or NaN.
double brightness(const Heightfield& heightfield, int column, int row, int step) {
  const Grid& grid = heightfield.grid();
  const auto up = [&](int east, int south) -> double {
    const int x = column + east;
    const int y = row + south;
    if (x < 0 || y < 0 || x >= grid.columns || y >= grid.rows) return NAN;
    return heightfield.heights()[static_cast<std::size_t>(y) * grid.columns + x];
  };
  const double here = up(0, 0);
  if (std::isnan(here)) return here;
  const auto slope = [&](double before, double after, double metres) {
    const int sides = (std::isnan(before) ? 0 : 1) + (std::isnan(after) ? 0 : 1);
    return ((std::isnan(after) ? here : after) - (std::isnan(before) ? here : before)) /
           (std::max(sides, 1) * metres);
  };
  const double east = slope(up(-step, 0), up(step, 0), step * grid.cellEast);
  const double north = slope(up(0, step), up(0, -step), step * grid.cellNorth);
  const double sunward =
      (0.5 * east - 0.5 * north + std::sqrt(0.5)) / std::sqrt(1 + east * east + north * north);
  return 0.1 + 0.9 * std::max(sunward, 0.0);
}

}  // namespace

std::string greyPng(std::span<const std::uint16_t> values, int columns, int rows) {
  return png(values.data(), GDT_UInt16, 1, columns, rows);
}

std::string rgbaPng(std::span<const std::uint8_t> values, int columns, int rows) {
  return png(values.data(), GDT_Byte, 4, columns, rows);
}

std::string hillshadePng(const Heightfield& heightfield) {
  const Grid& grid = heightfield.grid();
  const int step = ceilDivide(std::max(grid.columns, grid.rows), 2048);
  const Rect picture{0, 0, ceilDivide(grid.columns, step), ceilDivide(grid.rows, step)};
  std::vector<std::array<std::uint8_t, 2>> greyAndAlpha(picture.area());
  tbb::parallel_for(0, picture.bottom, [&](int row) {
    for (int column = 0; column < picture.right; ++column) {
      const double light = brightness(heightfield, column * step, row * step, step);
      if (std::isnan(light)) continue;
      greyAndAlpha[picture.indexOf(column, row)] = {static_cast<std::uint8_t>(std::lround(255 * light)), 255};
    }
  });
  return png(greyAndAlpha.data(), GDT_Byte, 2, picture.right, picture.bottom);
}

}  // namespace lapilli::geo
