#pragma once

#include <lapilli/core/heightfield.hpp>
#include <lapilli/core/terrain_source.hpp>
#include <memory>

namespace lapilli {

inline constexpr int kMaxHeightfieldCells = 16384;  ///< A side.
inline constexpr double kMaxBakeSize = 1'000'000;   ///< Metres a side.
inline constexpr int kMaxDefaultCells = 4096;       ///< A side, when no resolution is asked for.
inline constexpr double kMaxDefaultSize = 200'000;  ///< Metres a side, when no size is asked for.

/// How a DEM's numbers were understood. Where its files differ, a field lists each answer.
struct DemProvenance {
  std::vector<std::string> files;
  std::string crs;
  std::string heightUnit;
  std::string declaredDatum;  ///< "none" if the file does not say.
  std::string appliedDatum;
  bool datumAssumed = false;  ///< The applied datum is neither the declared one nor one that was asked for.
};

struct Bake {
  Heightfield heightfield;
  DemProvenance provenance;
  bool averaged = false;       ///< Cells are means of a finer source, not bilinear samples.
  bool originOnGround = true;  ///< False if the origin was to lie on the ground, and there is none there.
  double filledShare = 0;      ///< These three are shares of all cells, 0 to 1.
  double seaShare = 0;
  double noGroundShare = 0;
  std::vector<std::string> notes;  ///< Warnings and assumptions.
};

/// One or more elevation rasters taken as a single surface, the finest winning where they overlap.
///
/// Opening reads only headers, and a bake only the pixels that it needs. Threads may share a Dem.
class Dem {
 public:
  /// Uses the options that say how to read the files: `crs`, `heightUnit` and `verticalDatum`.
  explicit Dem(const DemSource& source);
  ~Dem();

  /// Whether a place lies within one of the files, on data or not.
  [[nodiscard]] bool contains(double lon, double lat) const;

  /// Whether a file on disk is one of its rasters, under whatever name.
  [[nodiscard]] bool isMadeFrom(const std::filesystem::path& path) const;

  /// Uses the options that say what to make: `origin`, `size`, `resolution` and `fill`.
  [[nodiscard]] Bake bake(const BakeOptions& options) const;

  /// A digest of everything that decides `bake(options)`, taking files by their size and time of change.
  [[nodiscard]] std::string recipe(const BakeOptions& options) const;

 private:
  struct Files;
  std::unique_ptr<const Files> files_;
};

/// The rasters that files, folders and zip archives stand for, each once, in a repeatable order.
[[nodiscard]] std::vector<std::string> listDemFiles(const std::vector<std::filesystem::path>& paths);

}  // namespace lapilli
