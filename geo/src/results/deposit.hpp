#pragma once

#include <lapilli/core/output_file.hpp>
#include <lapilli/core/terrain.hpp>
#include <lapilli/geo/summary.hpp>
#include <limits>

#include "gdal_access.hpp"
#include "transforms.hpp"

namespace lapilli::geo {

/// A north-up grid of square cells in a projected CRS.
struct MapGrid {
  int epsg = 0;
  double west = 0;
  double north = 0;
  double cell = 0;
  int columns = 0;
  int rows = 0;
  bool operator==(const MapGrid&) const = default;

  /// Over all of a terrain, in the UTM zone of its origin, or UPS near a pole.
  [[nodiscard]] static MapGrid covering(const Terrain& terrain, std::optional<double> cell);
  [[nodiscard]] static MapGrid of(GDALDatasetH raster);

  [[nodiscard]] bool holds(Point projected) const;
  [[nodiscard]] Projection projection() const;
  [[nodiscard]] std::array<double, 6> geotransform() const { return {west, cell, 0, north, 0, -cell}; }
};

/// Impacts and rests summed on a map grid. Sums are exact, so their order does not matter.
class Deposit {
 public:
  struct Cell {
    ExactSum mass;
    std::int64_t impacts = 0;
    float greatestEnergy = 0;
    float earliestArrival = std::numeric_limits<float>::infinity();
  };

  explicit Deposit(const MapGrid& grid);

  [[nodiscard]] const MapGrid& grid() const { return grid_; }
  [[nodiscard]] std::int64_t impactsAt(int column, int row) const;

  /// The smallest rectangle that holds every impact. It has no area if there is none.
  [[nodiscard]] Rect reach() const;
  [[nodiscard]] std::int64_t mostImpacts() const;

  void addImpacts(std::vector<Point> lonLats, std::span<const double> energies,
                  std::span<const double> times);
  void addRests(std::vector<Point> lonLats, std::span<const double> masses);

  /// Adds what `write` wrote with a record, on the same grid.
  void addPart(GDALDatasetH part, const std::filesystem::path& path);

  /// With a `record` it is a part, with three more bands that hold the bits of its masses.
  void write(OutputFile& file, double until, const std::string& record) const;

 private:
  static constexpr int kTileSide = 128;
  static constexpr std::size_t kTileCells = std::size_t{kTileSide} * kTileSide;

  [[nodiscard]] Cell& cellAt(Point projected);

  MapGrid grid_;
  int tilesAcross_;
  std::vector<std::vector<Cell>> tiles_;  ///< Empty until something falls there.
};

}  // namespace lapilli::geo
