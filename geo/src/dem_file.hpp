#pragma once

#include <atomic>
#include <lapilli/core/geodesy.hpp>
#include <mutex>

#include "gdal_access.hpp"
#include "reference.hpp"
#include "row_kernels.hpp"

namespace lapilli::geo {

/// Keeps a few datasets open for reuse. A GDAL dataset serves one thread at a time, and a mosaic may have
/// more files than a process may open.
class DatasetPool {
 public:
  [[nodiscard]] Dataset take(const std::string& path);
  void giveBack(const std::string& path, Dataset dataset);

 private:
  std::mutex mutex_;
  std::vector<std::pair<std::string, Dataset>> idle_;
};

struct StoredFile {
  std::filesystem::path path;
  std::uintmax_t bytes = 0;
  std::int64_t changed = 0;
};

/// One elevation raster. Threads may share it.
class DemFile {
 public:
  /// The full raster or one of its overviews.
  struct Level {
    int overview = -1;
    int columns = 0;
    int rows = 0;
  };

  /// Takes over `dataset`, which is `path` opened. Throws if it is not a DEM, or is ambiguous.
  DemFile(std::string path, Dataset dataset, const BakeOptions& options, DatasetPool& pool);

  [[nodiscard]] const std::string& path() const { return path_; }
  [[nodiscard]] const std::string& format() const { return format_; }
  [[nodiscard]] const Reference& reference() const { return reference_; }
  [[nodiscard]] const Affine& affine() const { return affine_; }

  /// The full raster comes first.
  [[nodiscard]] const std::vector<Level>& levels() const { return levels_; }
  [[nodiscard]] Rect pixels() const { return {0, 0, levels_[0].columns, levels_[0].rows}; }

  [[nodiscard]] bool eightBit() const { return eightBit_; }

  /// Whether it is stored in whole rows, so that a narrow window costs as much as a wide one.
  [[nodiscard]] bool striped() const { return striped_; }

  /// Whether threads can read parts of it at once without each decoding all that comes before.
  [[nodiscard]] bool randomAccess() const { return randomAccess_; }

  /// The size and time of change of the file and its sidecars.
  [[nodiscard]] std::string stamp() const;

  /// Whether a file of a given size is this one, its archive, a sidecar or a part.
  [[nodiscard]] bool isReadFrom(const std::filesystem::path& path, std::uintmax_t bytes) const;

  /// Longitudes and latitudes spread over the raster and along its edges.
  [[nodiscard]] const std::vector<Point>& outline() const { return outline_; }

  [[nodiscard]] Point centre() const { return centre_; }

  /// Whether its footprint may come within `metres` of a point on the ellipsoid.
  [[nodiscard]] bool isNear(const Ecef& point, double metres) const;

  [[nodiscard]] Point pixelAt(Point lonLat) const;
  [[nodiscard]] Point lonLatAt(Point pixel) const;

  /// Whether a place that is near lies at least `inset` pixels within the raster. Some projections fold the
  /// far side of the Earth back over the near side.
  [[nodiscard]] bool contains(Point lonLat, double inset = 0) const;

  /// A pixel's width and height in metres, at the pixel nearest to a place.
  [[nodiscard]] Point pixelMetresNear(Point lonLat) const;

  /// Reads metres above the datum, with NaN for nodata. Rows of `heights` lie `stride` values apart.
  void read(const Level& level, const Rect& window, float* heights, std::int64_t stride) const;

  /// Includes what reading has found so far.
  [[nodiscard]] std::vector<std::string> notes() const;

 private:
  void locate();
  void readRaw(const Level& level, const Rect& window, float* values, std::int64_t stride) const;
  void convertWithCare(std::span<float> values) const;

  std::string path_;
  DatasetPool& pool_;
  std::string format_;
  std::vector<StoredFile> stored_;
  Affine affine_;
  Reference reference_;
  std::vector<Level> levels_;
  ValueCoding coding_;
  bool eightBit_ = false;
  bool masked_ = false;
  bool striped_ = false;
  bool randomAccess_ = false;
  std::vector<Point> outline_;
  Point centre_;
  Ecef centreEcef_;
  double radius_ = 0;  ///< Of a sphere about the centre that holds the footprint.
  mutable std::mutex sequentialReading_;
  mutable std::atomic<float> undeclaredNodata_ = 0;
};

[[nodiscard]] inline Ecef onEllipsoid(Point lonLat) { return toEcef({lonLat.x, lonLat.y, 0}); }

}  // namespace lapilli::geo
