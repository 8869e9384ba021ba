#include <cmath>
#include <lapilli/core/error.hpp>
#include <lapilli/geo/describe.hpp>
#include <lapilli/geo/heightfield_file.hpp>

#include "heights.hpp"
#include "mosaic.hpp"
#include "sheet.hpp"

namespace lapilli {
namespace {

using geo::Point;
using geo::Rect;

/// Everything learnt from reading each pixel of a DEM once.
class Survey {
 public:
  void add(const geo::DemFile& file) {
    constexpr int kPartPixels = 8 << 20;
    const Rect all = file.pixels();
    const int partColumns = file.striped() ? all.right : std::min(all.right, 8192);
    const int partRows = std::max(1, kPartPixels / partColumns);
    const Point metres = file.pixelMetresNear(file.centre());
    // A bake about the summit may be coarser than the file, and still needs ground on every side of it.
    const Rect clearOfEdges = all.grown(-std::max(kClearance, std::max(all.right, all.bottom) / 1024));
    const geo::Sheet sheet(file);
    for (int top = 0; top < all.bottom; top += partRows) {
      for (int left = 0; left < all.right; left += partColumns) {
        const Rect part = Rect{left, top, left + partColumns, top + partRows}.clippedTo(all);
        const geo::Window window = sheet.read(part.grown(kClearance).clippedTo(all));
        addRange(file, window, part);
        seekSummit(file, window, part.clippedTo(clearOfEdges), std::max(metres.x, metres.y));
      }
    }
    pixels_ += all.area();
  }

  [[nodiscard]] bool hasHeights() const { return known_ > 0; }
  [[nodiscard]] double lowest() const { return lowest_; }
  [[nodiscard]] double highest() const { return highest_.height; }
  [[nodiscard]] double nodataShare() const {
    return 1 - static_cast<double>(known_) / static_cast<double>(pixels_);
  }

  [[nodiscard]] Geodetic summit() const {
    const Peak& peak = summit_.file != nullptr ? summit_ : highest_;
    const Point centre{peak.column + 0.5, peak.row + 0.5};
    const Point lonLat = peak.file->lonLatAt(centre);
    const Point projected = peak.file->affine()(centre);
    const geo::Reference& reference = peak.file->reference();
    double datumHeight = 0;
    reference.datum.heightsAt({&lonLat, 1}, {&projected, 1}, reference.projection, {&datumHeight, 1});
    return {lonLat.x, lonLat.y, peak.height + datumHeight};
  }

 private:
  static constexpr int kClearance = 2;

  struct Peak {
    const geo::DemFile* file = nullptr;
    int column = 0;
    int row = 0;
    float height = -HUGE_VALF;
  };

  void addRange(const geo::DemFile& file, const geo::Window& window, const Rect& part) {
    for (int row = part.top; row < part.bottom; ++row) {
      for (int column = part.left; column < part.right; ++column) {
        const float height = window.at(column, row);
        if (std::isnan(height)) continue;
        ++known_;
        lowest_ = std::min(lowest_, height);
        if (height > highest_.height) highest_ = {&file, column, row, height};
      }
    }
  }

  // Ground does not stand above most of its surroundings by more than their distance; a spike or a mast does.
  static bool isSolidGround(const geo::Window& window, int column, int row, double pixelMetres) {
    int supporting = 0;
    for (int y = row - kClearance; y <= row + kClearance; ++y) {
      for (int x = column - kClearance; x <= column + kClearance; ++x) {
        const float drop = window.at(column, row) - window.at(x, y);
        if (std::isnan(drop)) return false;
        supporting += drop <= 1.5 * pixelMetres * std::hypot(x - column, y - row) ? 1 : 0;
      }
    }
    return 2 * supporting > (2 * kClearance + 1) * (2 * kClearance + 1);
  }

  void seekSummit(const geo::DemFile& file, const geo::Window& window, const Rect& part, double pixelMetres) {
    const auto offCentre = [&](int column, int row) {
      return std::abs(2 * column - file.pixels().right) + std::abs(2 * row - file.pixels().bottom);
    };
    for (int row = part.top; row < part.bottom; ++row) {
      for (int column = part.left; column < part.right; ++column) {
        const float height = window.at(column, row);
        const bool better =
            height > summit_.height || (height == summit_.height && summit_.file == &file &&
                                        offCentre(column, row) < offCentre(summit_.column, summit_.row));
        if (better && isSolidGround(window, column, row, pixelMetres)) summit_ = {&file, column, row, height};
      }
    }
  }

  std::int64_t pixels_ = 0;
  std::int64_t known_ = 0;
  float lowest_ = HUGE_VALF;
  Peak highest_;
  Peak summit_;
};

Geodetic summitOf(const Heightfield& heightfield) {
  const Grid& grid = heightfield.grid();
  Enu summit;
  std::pair best(false, -HUGE_VAL);
  for (int row = 0; row < grid.rows; ++row) {
    for (int column = 0; column < grid.columns; ++column) {
      const EastNorth at = grid.centreOf(column, row);
      const double up = heightfield.heights()[static_cast<std::size_t>(row) * grid.columns + column];
      const double level = up + (at.east * at.east + at.north * at.north) / (2 * geo::kEarthRadius);
      if (std::isnan(up) || (best.first && level <= best.second)) continue;
      const auto hasGround = [&](double east, double north) {
        return heightfield.groundAt({at.east + east * grid.cellEast, at.north + north * grid.cellNorth})
            .has_value();
      };
      const std::pair rank(
          hasGround(-0.5, -0.5) && hasGround(-0.5, 0.5) && hasGround(0.5, -0.5) && hasGround(0.5, 0.5),
          level);
      if (rank <= best) continue;
      best = rank;
      summit = {at.east, at.north, up};
    }
  }
  return EnuFrame(heightfield.origin()).toGeodetic(summit);
}

}  // namespace

RasterKind rasterKind(const std::filesystem::path& path) {
  if (listDemFiles({path}).front() != path.string()) return RasterKind::kDem;
  const geo::GdalScope gdal;
  return geo::isHeightfield(geo::openRaster(path.string()).get()) ? RasterKind::kHeightfield
                                                                  : RasterKind::kDem;
}

DemDescription describeDem(const DemSource& source) {
  const geo::Mosaic mosaic(source);
  Survey survey;
  for (const geo::DemFile* file : mosaic.files()) survey.add(*file);
  if (!survey.hasHeights()) {
    throw badInput({.file = mosaic.name(),
                    .cause = "It has no heights: every pixel is nodata.",
                    .remedy = "Check the file's nodata value."});
  }
  const Point centre = mosaic.centre();
  const geo::DemFile& finest = finestOf(mosaic.files(), centre);
  const geo::Mosaic::Bounds bounds = mosaic.bounds();
  return {.provenance = provenanceOf(mosaic.files()),
          .format = finest.format(),
          .columns = finest.pixels().right,
          .rows = finest.pixels().bottom,
          .resolution = naturalResolution(finest, centre),
          .lon = centre.x,
          .lat = centre.y,
          .west = bounds.west,
          .south = bounds.south,
          .east = bounds.east,
          .north = bounds.north,
          .lowest = survey.lowest(),
          .highest = survey.highest(),
          .nodataShare = survey.nodataShare(),
          .summit = survey.summit(),
          .notes = notesOf(mosaic.files())};
}

Geodetic findSummit(const DemSource& source) { return describeDem(source).summit; }

HeightfieldDescription describeHeightfield(const std::filesystem::path& path) {
  const Heightfield heightfield = readHeightfield(path);
  const geo::GdalScope gdal;
  const geo::Dataset dataset = geo::openRaster(path.string());
  const geo::HeightRange range = geo::rangeOf(heightfield.heights());
  return {.origin = heightfield.origin(),
          .grid = heightfield.grid(),
          .geoidHeight = heightfield.geoidHeight(),
          .lowest = range.lowest,
          .highest = range.highest,
          .noGroundShare = static_cast<double>(geo::countEmptyCells(heightfield.heights())) /
                           static_cast<double>(heightfield.heights().size()),
          .summit = summitOf(heightfield),
          .source = geo::metadataOf(dataset.get(), "LAPILLI_SOURCE"),
          .declaredDatum = geo::metadataOf(dataset.get(), "LAPILLI_DATUM_DECLARED"),
          .appliedDatum = geo::metadataOf(dataset.get(), "LAPILLI_DATUM_APPLIED")};
}

}  // namespace lapilli
