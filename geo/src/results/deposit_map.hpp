#pragma once

#include "results/deposit.hpp"

/// Pictures of a deposit's impacts. Both have the same classes and colours.
namespace lapilli::geo {

/// The first line of a style.
inline constexpr std::string_view kStyleMark =
    "<!-- Written by Lapilli, which replaces it while this line stays. -->";

[[nodiscard]] std::string qgisStyle(const Deposit& deposit);

/// The bytes of a PNG of the impacts and their surroundings, over a hillshade.
[[nodiscard]] std::string mapPng(const Deposit& deposit, const Terrain& terrain);

}  // namespace lapilli::geo
