#pragma once

#include <filesystem>
#include <lapilli/core/scene.hpp>
#include <lapilli/core/terrain.hpp>
#include <lapilli/geo/summary.hpp>
#include <memory>

namespace lapilli {

/// The files that a run is to write. A format follows from its extension, and an empty path is not written.
struct ResultFiles {
  std::filesystem::path particles;  ///< These three are .csv, .gpkg or .geojson.
  std::filesystem::path impacts;
  std::filesystem::path rests;
  std::filesystem::path tracks;     ///< Also .czml.
  std::filesystem::path deposit;    ///< .tif, with a QGIS style beside it.
  std::filesystem::path map;        ///< .png
  std::filesystem::path zoneTable;  ///< .csv

  /// Takes the CSV of a table whose path is "-".
  std::function<void(std::string_view)> stream;
};

/// What decides a run's results, besides its scene and terrain.
struct RunSettings {
  double until = 0;
  std::optional<Shard> shard;  ///< If set, the files are parts for `mergeParts`.
  std::string backend;
  std::filesystem::path zones;        ///< Polygons in any format that GDAL reads, or empty.
  std::optional<double> depositCell;  ///< Metres. Default: the terrain's.
  int trackCount = 100;
};

/// Turns fates into GIS files and a summary. No file appears or changes before `finish`.
class Results {
 public:
  /// Opens every file, so that what cannot be written fails before any work is done.
  Results(const Scene& scene, const Terrain& terrain, const RunSettings& settings, const ResultFiles& files);
  ~Results();

  [[nodiscard]] bool needImpacts() const;

  /// Takes fates in their order.
  void add(std::span<const Fate> fates);
  void add(std::span<const Track> tracks);

  /// `born` may be more than the fates that were added, if those left out are dead.
  Summary finish(std::int64_t born);

 private:
  struct Impl;
  std::unique_ptr<Impl> impl_;
};

struct Merge {
  std::vector<std::filesystem::path> parts;  ///< One output of every shard of a run, in any order.
  std::filesystem::path output;
  std::filesystem::path zoneTable;
  std::filesystem::path map;
  std::optional<Terrain> terrain;  ///< The run's, to draw the map on.
};

/// Writes exactly what the run would have written unsharded. Throws if a part is missing, repeated, changed
/// or from another run.
Summary mergeParts(const Merge& merge);

}  // namespace lapilli
