#pragma once

#include <lapilli/core/terrain_source.hpp>
#include <optional>
#include <string>

namespace lapilli::geo {

struct Unit {
  std::string name;
  double metres = 1;
};

/// Everything that may say which unit a raster's heights are in.
struct UnitEvidence {
  std::optional<HeightUnit> option;
  std::string bandLabel;
  std::optional<Unit> fileCrs;    ///< Of the vertical axis that the file declares.
  std::optional<Unit> optionCrs;  ///< Of a vertical axis in the options.
  Unit horizontal;                ///< Metres for a geographic CRS.
};

/// Throws if the evidence leaves the unit in doubt.
[[nodiscard]] Unit settleHeightUnit(const UnitEvidence& evidence, const std::string& path);

}  // namespace lapilli::geo
