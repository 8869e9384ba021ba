#include "results/deposit.hpp"

#include <fmt/format.h>

#include <cmath>

#include "results/gis.hpp"
#include "results/part.hpp"

namespace lapilli::geo {
namespace {

constexpr double kUsualSide = 3072;
constexpr double kLongestSide = 16384;

struct Band {
  const char* name;
  const char* unit;
};

constexpr std::array<Band, 7> kBands{{{"impacts", ""},
                                      {"resting_mass", "kg/m2"},
                                      {"greatest_energy", "J"},
                                      {"earliest_arrival", "s"},
                                      {"mass_bits_high", ""},
                                      {"mass_bits_middle", ""},
                                      {"mass_bits_low", ""}}};
constexpr int kFinalBands = 4;

std::array<double, kBands.size()> valuesOf(const Deposit::Cell& cell, double area) {
  const ExactSum::Limbs limbs = cell.mass.limbs();
  return {static_cast<double>(cell.impacts),
          cell.mass.value() / area,
          cell.greatestEnergy,
          cell.impacts > 0 ? cell.earliestArrival : NAN,
          limbs[0],
          limbs[1],
          limbs[2]};
}

int epsgAt(const Geodetic& place) {
  if (place.lat > 84) return 5041;
  if (place.lat < -80) return 5042;
  const int zone = std::min(static_cast<int>((std::remainder(place.lon, 360) + 180) / 6) + 1, 60);
  return (place.lat >= 0 ? 32600 : 32700) + zone;
}

/// Longitudes and latitudes around each layer's outer edge.
std::vector<Point> rimOf(const Terrain& terrain) {
  constexpr int kSteps = 32;
  std::vector<Point> rim;
  for (const Heightfield& layer : terrain.layers()) {
    const Grid& grid = layer.grid();
    const auto add = [&](int across, int down) {
      const EastNorth inside =
          grid.centreOf(across * (grid.columns - 1) / kSteps, down * (grid.rows - 1) / kSteps);
      const Geodetic place = terrain.frame().toGeodetic(
          {grid.westEdge + grid.columns * grid.cellEast * across / kSteps,
           grid.northEdge - grid.rows * grid.cellNorth * down / kSteps, layer.groundAt(inside).value_or(0)});
      rim.push_back({place.lon, place.lat});
    };
    for (int step = 0; step <= kSteps; ++step) {
      for (const int side : {0, kSteps}) {
        add(step, side);
        add(side, step);
      }
    }
  }
  return rim;
}

}  // namespace

MapGrid MapGrid::covering(const Terrain& terrain, std::optional<double> cell) {
  MapGrid grid{.epsg = epsgAt(terrain.frame().origin())};
  std::vector<Point> rim = rimOf(terrain);
  grid.projection().fromLonLat(rim);
  const auto [left, right] = std::ranges::minmax(rim, {}, &Point::x);
  const auto [bottom, top] = std::ranges::minmax(rim, {}, &Point::y);
  const double side = std::max(right.x - left.x, top.y - bottom.y);
  const Grid& finest = terrain.layers().front().grid();
  const double own = std::min(finest.cellEast, finest.cellNorth);
  grid.cell = cell.value_or(own * std::ceil(side / own / kUsualSide));
  if (!(side / grid.cell <= kLongestSide)) {
    throw badInput(
        {.cause =
             fmt::format("Cells of {} m make the deposit more than {} cells wide.", grid.cell, kLongestSide),
         .remedy = fmt::format("Use at least {:.3g} m, or a smaller terrain.", side / kLongestSide * 1.01)});
  }
  grid.west = std::floor(left.x / grid.cell) * grid.cell;
  grid.north = std::ceil(top.y / grid.cell) * grid.cell;
  grid.columns = static_cast<int>((right.x - grid.west) / grid.cell) + 1;
  grid.rows = static_cast<int>((grid.north - bottom.y) / grid.cell) + 1;
  return grid;
}

MapGrid MapGrid::of(GDALDatasetH raster) {
  const GdalScope gdal;
  std::array<double, 6> terms{};
  GDALGetGeoTransform(raster, terms.data());
  OGRSpatialReferenceH reference = GDALGetSpatialRef(raster);
  const char* code = reference != nullptr ? OSRGetAuthorityCode(reference, nullptr) : nullptr;
  return {code != nullptr ? std::stoi(code) : 0,
          terms[0],
          terms[3],
          terms[1],
          GDALGetRasterXSize(raster),
          GDALGetRasterYSize(raster)};
}

Projection MapGrid::projection() const { return {.wkt = fmt::format("EPSG:{}", epsg), .fullCircle = 0}; }

// Its rim is found from samples, so the terrain may reach just beyond it.
bool MapGrid::holds(Point projected) const {
  return projected.x >= west - cell && projected.x <= west + (columns + 1) * cell &&
         projected.y <= north + cell && projected.y >= north - (rows + 1) * cell;
}

Deposit::Deposit(const MapGrid& grid)
    : grid_(grid),
      tilesAcross_(ceilDivide(grid.columns, kTileSide)),
      tiles_(static_cast<std::size_t>(tilesAcross_) * ceilDivide(grid.rows, kTileSide)) {}

Deposit::Cell& Deposit::cellAt(Point projected) {
  const auto column =
      static_cast<int>(std::fmin(std::fmax((projected.x - grid_.west) / grid_.cell, 0), grid_.columns - 1));
  const auto row =
      static_cast<int>(std::fmin(std::fmax((grid_.north - projected.y) / grid_.cell, 0), grid_.rows - 1));
  std::vector<Cell>& tile = tiles_[row / kTileSide * tilesAcross_ + column / kTileSide];
  tile.resize(kTileCells);
  return tile[row % kTileSide * kTileSide + column % kTileSide];
}

std::int64_t Deposit::impactsAt(int column, int row) const {
  const std::vector<Cell>& tile = tiles_[row / kTileSide * tilesAcross_ + column / kTileSide];
  return tile.empty() ? 0 : tile[row % kTileSide * kTileSide + column % kTileSide].impacts;
}

Rect Deposit::reach() const {
  Rect reach;
  for (int row = 0; row < grid_.rows; ++row) {
    for (int column = 0; column < grid_.columns; ++column) {
      if (impactsAt(column, row) > 0) reach = reach.joinedWith({column, row, column + 1, row + 1});
    }
  }
  return reach;
}

std::int64_t Deposit::mostImpacts() const {
  std::int64_t most = 0;
  for (const std::vector<Cell>& tile : tiles_) {
    for (const Cell& cell : tile) most = std::max(most, cell.impacts);
  }
  return most;
}

void Deposit::addImpacts(std::vector<Point> lonLats, std::span<const double> energies,
                         std::span<const double> times) {
  grid_.projection().fromLonLat(lonLats);
  for (std::size_t i = 0; i < lonLats.size(); ++i) {
    if (!grid_.holds(lonLats[i])) continue;
    Cell& cell = cellAt(lonLats[i]);
    ++cell.impacts;
    cell.greatestEnergy = std::max(cell.greatestEnergy, static_cast<float>(energies[i]));
    cell.earliestArrival = std::min(cell.earliestArrival, static_cast<float>(times[i]));
  }
}

void Deposit::addRests(std::vector<Point> lonLats, std::span<const double> masses) {
  grid_.projection().fromLonLat(lonLats);
  for (std::size_t i = 0; i < lonLats.size(); ++i) {
    if (grid_.holds(lonLats[i])) cellAt(lonLats[i]).mass.add(masses[i]);
  }
}

void Deposit::addPart(GDALDatasetH part, const std::filesystem::path& path) {
  const GdalScope gdal;
  const auto damaged = [&] {
    return badInput({path.string(), "", "The part is damaged or was changed" + gdal.reason() + ".",
                     "Run its shard again."});
  };
  if (MapGrid::of(part) != grid_ || GDALGetRasterCount(part) != std::ssize(kBands)) throw damaged();
  std::vector<std::array<double, kBands.size()>> values(kTileCells);
  for (int tile = 0; tile < std::ssize(tiles_); ++tile) {
    const int left = tile % tilesAcross_ * kTileSide;
    const int top = tile / tilesAcross_ * kTileSide;
    const int columns = std::min(kTileSide, grid_.columns - left);
    const int rows = std::min(kTileSide, grid_.rows - top);
    const int coverage =
        GDALGetDataCoverageStatus(GDALGetRasterBand(part, 1), left, top, columns, rows, 0, nullptr);
    if (coverage == GDAL_DATA_COVERAGE_STATUS_EMPTY) continue;
    std::ranges::fill(values, decltype(values)::value_type{});
    if (GDALDatasetRasterIO(part, GF_Read, left, top, columns, rows, values.data(), columns, rows,
                            GDT_Float64, kBands.size(), nullptr, sizeof values[0],
                            kTileSide * sizeof values[0], sizeof(double)) != CE_None)
      throw damaged();
    tiles_[tile].resize(kTileCells);
    for (std::size_t i = 0; i < kTileCells; ++i) {
      Cell& cell = tiles_[tile][i];
      cell.mass.add(ExactSum({values[i][4], values[i][5], values[i][6]}));
      if (!(values[i][0] > 0)) continue;
      cell.impacts += static_cast<std::int64_t>(values[i][0]);
      cell.greatestEnergy = std::max(cell.greatestEnergy, static_cast<float>(values[i][2]));
      cell.earliestArrival = std::min(cell.earliestArrival, static_cast<float>(values[i][3]));
    }
  }
}

void Deposit::write(OutputFile& file, double until, const std::string& record) const {
  const GdalScope gdal;
  const bool isPart = !record.empty();
  const int bands = isPart ? kBands.size() : kFinalBands;
  const GDALDataType type = isPart || mostImpacts() > (1 << 24) ? GDT_Float64 : GDT_Float32;
  const std::string blockX = fmt::format("BLOCKXSIZE={}", kTileSide);
  const std::string blockY = fmt::format("BLOCKYSIZE={}", kTileSide);
  std::array<const char*, 9> options{isPart ? "SPARSE_OK=YES" : "SPARSE_OK=NO",
                                     "TILED=YES",
                                     blockX.c_str(),
                                     blockY.c_str(),
                                     "INTERLEAVE=BAND",
                                     "COMPRESS=DEFLATE",
                                     "ZLEVEL=1",
                                     "BIGTIFF=IF_SAFER",
                                     nullptr};
  Dataset raster(GDALCreate(GDALGetDriverByName("GTiff"), file.path().c_str(), grid_.columns, grid_.rows,
                            bands, type, options.data()));
  requireWritten(gdal, file.target(), raster != nullptr);
  GDALSetGeoTransform(raster.get(), grid_.geotransform().data());
  GDALSetSpatialRef(raster.get(), referenceOf(grid_.epsg).get());
  GDALSetMetadataItem(raster.get(), kDepositKey, fmt::format("{}", until).c_str(), nullptr);
  if (isPart) GDALSetMetadataItem(raster.get(), kRecordKey, record.c_str(), nullptr);
  for (int number = 0; number < bands; ++number) {
    GDALRasterBandH band = GDALGetRasterBand(raster.get(), number + 1);
    GDALSetDescription(band, kBands[number].name);
    GDALSetRasterUnitType(band, kBands[number].unit);
    GDALSetRasterNoDataValue(band, NAN);
  }

  const double area = grid_.cell * grid_.cell;
  std::vector<std::array<double, kBands.size()>> values(kTileCells);
  std::vector<double> block(kTileCells);
  const auto nothing = valuesOf({}, area);
  for (int tile = 0; tile < std::ssize(tiles_); ++tile) {
    const bool empty = tiles_[tile].empty();
    if (empty && isPart) continue;
    std::ranges::transform(tiles_[tile], values.begin(),
                           [&](const Cell& cell) { return valuesOf(cell, area); });
    for (int band = 0; band < bands; ++band) {
      GDALCopyWords(empty ? &nothing[band] : &values[0][band], GDT_Float64, empty ? 0 : sizeof values[0],
                    block.data(), type, GDALGetDataTypeSizeBytes(type), kTileCells);
      requireWritten(gdal, file.target(),
                     GDALWriteBlock(GDALGetRasterBand(raster.get(), band + 1), tile % tilesAcross_,
                                    tile / tilesAcross_, block.data()) == CE_None);
    }
  }
  raster.reset();
  requireWritten(gdal, file.target());
}

}  // namespace lapilli::geo
