#pragma once

#include <array>
#include <filesystem>
#include <lapilli/core/geodesy.hpp>
#include <optional>
#include <string>
#include <variant>
#include <vector>

namespace lapilli {

enum class HeightUnit { kMetre, kFoot, kUsSurveyFoot, kCentimetre, kKilometre };
inline constexpr std::array kHeightUnitNames{"m", "ft", "us-ft", "cm", "km"};

enum class Fill {
  kVoids,  ///< Enclosed holes are interpolated; the outside is no ground.
  kNone,
  kSea,  ///< Enclosed holes are interpolated; the outside lies at sea level.
};
inline constexpr std::array kFillNames{"voids", "none", "sea"};

/// Where a bake is centred. Without a height, the origin lies on the ground.
struct BakeOrigin {
  double lon = 0;
  double lat = 0;
  std::optional<double> height;
  bool operator==(const BakeOrigin&) const = default;
};

/// How to turn DEMs into a heightfield. Whatever is left out comes from the files.
struct BakeOptions {
  std::optional<BakeOrigin> origin;
  std::optional<double> size;        ///< Metres a side.
  std::optional<double> resolution;  ///< Metres a cell.
  std::optional<std::string> crs;
  std::optional<HeightUnit> heightUnit;
  std::optional<std::string> verticalDatum;  ///< "ellipsoid", "egm96" or a CRS.
  Fill fill = Fill::kVoids;
  bool operator==(const BakeOptions&) const = default;
};

struct HeightfieldSource {
  std::filesystem::path path;
  bool operator==(const HeightfieldSource&) const = default;
};

struct DemSource {
  std::vector<std::filesystem::path> paths;  ///< Files or folders.
  BakeOptions options;
  bool operator==(const DemSource&) const = default;
};

/// One layer of a scene's terrain. Paths are ready to open: the scene reader has resolved them.
using TerrainSource = std::variant<HeightfieldSource, DemSource>;

}  // namespace lapilli
