#include <fmt/format.h>
#include <tbb/parallel_for.h>

#include <cmath>
#include <lapilli/core/error.hpp>
#include <lapilli/geo/dem.hpp>

#include "checksum.hpp"
#include "drape.hpp"
#include "heights.hpp"
#include "mosaic.hpp"
#include "voids.hpp"

namespace lapilli {

using geo::FileList;
using geo::Point;

struct Dem::Files : geo::Mosaic {
  using Mosaic::Mosaic;
};

namespace {

// How far beyond the grid a hole is followed, in source pixels, to learn whether it is enclosed.
constexpr int kSurroundPixels = 256;
constexpr int kMostSurroundCells = 1024;

// Between centres the ground is a chord under the Earth's curve: 4 m deep at this size, 400 m at a degree.
constexpr double kCoarsestDefaultCell = 10'000;

/// A bake with its defaults worked out.
struct Plan {
  Point lonLat;
  Grid grid;
  FileList files;                ///< Those that the grid may touch.
  FileList surroundFiles;        ///< Those that `surround` may touch.
  std::optional<Grid> surround;  ///< A wider grid, if holes are to be filled and the DEM may go on outside.
  std::vector<std::string> notes;
};

void checkOptions(const BakeOptions& options) {
  for (const auto& [name, metres] : {std::pair("size", options.size), {"resolution", options.resolution}}) {
    if (metres && !(std::isfinite(*metres) && *metres > 0)) {
      throw badInput(
          {.cause = fmt::format("The {} must be a positive number of metres, not {}.", name, *metres)});
    }
  }
  if (options.size && *options.size > kMaxBakeSize) {
    throw badInput({.cause = fmt::format("A size of {:.0f} m is over the limit of {:.0f} km.", *options.size,
                                         kMaxBakeSize / 1000),
                    .remedy = "Bake a smaller area."});
  }
  if (!options.origin) return;
  const BakeOrigin& origin = *options.origin;
  if (!(std::abs(origin.lon) <= 360 && std::abs(origin.lat) <= 90)) {
    throw badInput(
        {.cause = fmt::format("The origin (lon {}, lat {}) is no place on Earth.", origin.lon, origin.lat),
         .remedy = "Give WGS 84 degrees, longitude first."});
  }
  if (!(std::abs(origin.height.value_or(0)) <= kMaxBakeSize)) {
    throw badInput({.cause = fmt::format("The origin's height must be within {:.0f} km of the ellipsoid.",
                                         kMaxBakeSize / 1000)});
  }
}

Error originOffDem(const geo::Mosaic& mosaic, Point lonLat) {
  const geo::Mosaic::Bounds bounds = mosaic.bounds();
  const bool swapped = std::abs(lonLat.x) <= 90 && anyContains(mosaic.files(), {lonLat.y, lonLat.x});
  return badInput(
      {.file = mosaic.name(),
       .cause = fmt::format("The origin (lon {}, lat {}) is outside the DEM, which spans lon {:.5f} to "
                            "{:.5f} and lat {:.5f} to {:.5f}.",
                            lonLat.x, lonLat.y, bounds.west, bounds.east, bounds.south, bounds.north),
       .remedy = swapped ? "Longitude and latitude look swapped: longitude comes first."
                         : "Choose an origin on the DEM, longitude first."});
}

Error noGround(const geo::Mosaic& mosaic, const Plan& plan) {
  const geo::DemFile& file = *plan.files.front();
  const Point pixel = file.pixelMetresNear(plan.lonLat);
  const double narrowest =
      std::min(pixel.x * (file.pixels().width() - 1), pixel.y * (file.pixels().height() - 1));
  if (narrowest < plan.grid.cellEast) {
    return badInput(
        {.file = mosaic.name(),
         .cause = fmt::format("Its pixel centres span only {:.0f} m, too little for cells of {:g} m.",
                              narrowest, plan.grid.cellEast),
         .remedy = "Use a finer --resolution or a larger DEM."});
  }
  return badInput(
      {.file = mosaic.name(),
       .cause = fmt::format("It has no heights, only nodata, in the {:.0f} m about lon {:.5f}, lat {:.5f}.",
                            plan.grid.columns * plan.grid.cellEast, plan.lonLat.x, plan.lonLat.y),
       .remedy = "Check the file's nodata value, or choose another --origin or --size."});
}

double halfDiagonal(double size) { return 0.72 * size; }

Plan planBake(const geo::Mosaic& mosaic, const BakeOptions& options) {
  checkOptions(options);
  Plan plan;
  plan.lonLat =
      options.origin ? Point{std::remainder(options.origin->lon, 360), options.origin->lat} : mosaic.centre();
  if (options.origin && !anyContains(mosaic.files(), plan.lonLat)) throw originOffDem(mosaic, plan.lonLat);

  double size = options.size ? *options.size : mosaic.sizeAbout(plan.lonLat);
  const bool capped = !options.size && size > kMaxDefaultSize;
  const bool coversAll = !options.size && !capped;
  if (capped) {
    size = kMaxDefaultSize;
    plan.notes.push_back(
        fmt::format("The DEM reaches farther than the default size, which is capped at {:.0f} km. "
                    "Use --origin and --size to choose the area.",
                    size / 1000));
  }
  plan.files = mosaic.near(plan.lonLat, halfDiagonal(size));
  if (plan.files.empty()) throw originOffDem(mosaic, plan.lonLat);

  const double natural = naturalResolution(finestOf(plan.files, plan.lonLat), plan.lonLat);
  double resolution = options.resolution.value_or(std::min({natural, size / 2, kCoarsestDefaultCell}));
  double cells = std::round(size / resolution);
  if (!options.size) cells = capped ? std::floor(size / resolution) : std::ceil(size / resolution - 0.25);
  if (!options.resolution && cells > kMaxDefaultCells) {
    cells = kMaxDefaultCells;
    resolution = size / cells;
    plan.notes.push_back(
        fmt::format("The default grid is capped at {} cells a side, so cells are {:.4g} m where "
                    "the DEM has {:.4g} m. Use --resolution or --size for more detail.",
                    kMaxDefaultCells, resolution, natural));
  }
  if (cells < 2 || cells > kMaxHeightfieldCells) {
    throw badInput(
        {.cause = fmt::format("{:.6g} m in cells of {:g} m is a grid of {:.0f} cells a side, and the "
                              "limit is 2 to {}.",
                              size, resolution, cells, kMaxHeightfieldCells),
         .remedy = cells < 2
                       ? "Use a finer --resolution or a larger --size."
                       : "Use a coarser --resolution or a smaller --size, or nest several heightfields."});
  }
  plan.grid = Grid::centred(static_cast<int>(cells), resolution);

  if (options.fill != Fill::kNone && !coversAll) {
    const double wide = std::min(cells * resolution + 2 * kSurroundPixels * natural, 1.5 * kMaxBakeSize);
    const double cell = std::max(natural, wide / kMostSurroundCells);
    plan.surround = Grid::centred(std::max(2, static_cast<int>(std::ceil(wide / cell))), cell);
    plan.surroundFiles = mosaic.near(plan.lonLat, halfDiagonal(wide));
  }
  return plan;
}

/// A hole that the grid's edge cuts may still be enclosed in the DEM. This closes such holes along the edge,
/// with the fill of a wider bake.
void closeCutVoids(std::span<float> ups, const Plan& plan, const Grid& surround, const EnuFrame& frame) {
  const auto centreOf = [&](std::size_t cell) {
    return plan.grid.centreOf(static_cast<int>(cell % plan.grid.columns),
                              static_cast<int>(cell / plan.grid.columns));
  };
  std::vector<std::vector<std::size_t>> gaps = geo::gapsInEdge(ups, plan.grid);
  std::erase_if(gaps, [&](const std::vector<std::size_t>& gap) {
    return std::ranges::any_of(gap, [&](std::size_t cell) {
      const EastNorth at = centreOf(cell);
      const double fall = (at.east * at.east + at.north * at.north) / (2 * geo::kEarthRadius);
      const Geodetic place = frame.toGeodetic({at.east, at.north, -frame.origin().height - fall});
      return !anyContains(plan.files, {place.lon, place.lat});
    });
  });
  if (gaps.empty()) return;
  std::vector<float> wideUps =
      drape(geo::Sheet::arrange(plan.surroundFiles, plan.lonLat, surround.cellEast), frame, surround);
  geo::fillEnclosedVoids(wideUps, surround);
  const Heightfield wide(frame.origin(), surround, std::move(wideUps));
  for (const std::vector<std::size_t>& gap : gaps) {
    if (!std::ranges::all_of(gap,
                             [&](std::size_t cell) { return wide.groundAt(centreOf(cell)).has_value(); }))
      continue;
    for (const std::size_t cell : gap)
      ups[cell] = static_cast<float>(wide.groundAt(centreOf(cell)).value_or(0));
  }
}

/// The ground at the middle of a centred grid, or NaN.
double groundAtMiddle(std::span<const float> ups, const Grid& grid) {
  double sum = 0;
  const std::size_t side = grid.columns;
  for (const std::size_t row : {(side - 1) / 2, side / 2}) {
    for (const std::size_t column : {(side - 1) / 2, side / 2}) sum += ups[row * side + column];
  }
  return sum / 4;
}

double groundNearestMiddle(std::span<const float> ups, const Grid& grid) {
  double nearest = HUGE_VAL;
  double ground = 0;
  for (int row = 0; row < grid.rows; ++row) {
    for (int column = 0; column < grid.columns; ++column) {
      const float up = ups[static_cast<std::size_t>(row) * grid.columns + column];
      const EastNorth at = grid.centreOf(column, row);
      const double squared = at.east * at.east + at.north * at.north;
      if (std::isnan(up) || squared >= nearest) continue;
      nearest = squared;
      ground = up + squared / (2 * geo::kEarthRadius);
    }
  }
  return ground;
}

void lower(std::span<float> ups, float metres) {
  tbb::parallel_for(tbb::blocked_range<std::size_t>(0, ups.size(), 1 << 16),
                    [ups, metres](const auto& range) {
                      for (float& up : ups.subspan(range.begin(), range.size())) up -= metres;
                    });
}

}  // namespace

Dem::Dem(const DemSource& source) : files_(std::make_unique<Files>(source)) {}

Dem::~Dem() = default;

bool Dem::contains(double lon, double lat) const { return anyContains(files_->files(), {lon, lat}); }

bool Dem::isMadeFrom(const std::filesystem::path& path) const {
  std::error_code missing;
  const std::uintmax_t bytes = std::filesystem::file_size(path, missing);
  return !missing && std::ranges::any_of(files_->files(), [&](const geo::DemFile* file) {
    return file->isReadFrom(path, bytes);
  });
}

Bake Dem::bake(const BakeOptions& options) const {
  const Plan plan = planBake(*files_, options);
  const std::optional<double> askedHeight = options.origin ? options.origin->height : std::nullopt;
  Geodetic origin{plan.lonLat.x, plan.lonLat.y, askedHeight.value_or(0)};
  const EnuFrame frame(origin);
  const std::vector<geo::Sheet> sheets = geo::Sheet::arrange(plan.files, plan.lonLat, plan.grid.cellEast);
  std::vector<float> ups = drape(sheets, frame, plan.grid);

  const std::int64_t unknown = geo::countEmptyCells(ups);
  std::int64_t outside = unknown;
  if (options.fill != Fill::kNone && unknown > 0) {
    if (plan.surround) closeCutVoids(ups, plan, *plan.surround, frame);
    geo::fillEnclosedVoids(ups, plan.grid);
    outside = geo::countEmptyCells(ups);
  }
  if (outside == std::ssize(ups)) throw noGround(*files_, plan);
  if (options.fill == Fill::kSea) geo::floodEmptyCells(ups, frame, plan.grid);

  // Raising the origin along its own vertical lowers every cell alike.
  const double middle = groundAtMiddle(ups, plan.grid);
  if (!askedHeight) {
    origin.height = static_cast<float>(std::isnan(middle) ? groundNearestMiddle(ups, plan.grid) : middle);
    lower(ups, static_cast<float>(origin.height));
  }

  const auto shareOf = [all = static_cast<double>(ups.size())](std::int64_t cells) { return cells / all; };
  const double geoid = geo::egm96Height(plan.lonLat);
  Bake bake{.heightfield = {origin, plan.grid, std::move(ups),
                            std::isnan(geoid) ? std::nullopt : std::optional(geoid)},
            .provenance = provenanceOf(plan.files),
            .averaged = sheets.front().samplesASide() > 1,
            .originOnGround = askedHeight || !std::isnan(middle),
            .filledShare = shareOf(unknown - outside),
            .notes = notesOf(plan.files)};
  (options.fill == Fill::kSea ? bake.seaShare : bake.noGroundShare) = shareOf(outside);
  bake.notes.insert(bake.notes.end(), plan.notes.begin(), plan.notes.end());
  return bake;
}

std::string Dem::recipe(const BakeOptions& options) const {
  const Plan plan = planBake(*files_, options);
  const std::optional<double> height = options.origin ? options.origin->height : std::nullopt;
  std::string text =
      fmt::format("{} {} {} {} {} {} {}", LAPILLI_VERSION, plan.lonLat.x, plan.lonLat.y, height.value_or(NAN),
                  plan.grid.columns, plan.grid.cellEast, static_cast<int>(options.fill));
  for (const geo::DemFile* file : plan.surround ? plan.surroundFiles : plan.files) {
    const geo::Reference& reference = file->reference();
    text +=
        fmt::format("\n{} {} {} {} {} {}", file->stamp(), reference.projection.wkt, reference.metresPerUnit,
                    reference.appliedDatum, reference.datumAssumed, reference.datum.wkt);
  }
  return geo::Checksum().add(text).text();
}

}  // namespace lapilli
