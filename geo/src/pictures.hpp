#pragma once

#include <cstdint>
#include <lapilli/core/heightfield.hpp>
#include <string>

namespace lapilli::geo {

/// The bytes of a 16-bit grey PNG.
[[nodiscard]] std::string greyPng(std::span<const std::uint16_t> values, int columns, int rows);

/// The bytes of an 8-bit PNG with straight alpha.
[[nodiscard]] std::string rgbaPng(std::span<const std::uint8_t> values, int columns, int rows);

/// The bytes of a PNG of the ground lit from the north-west, transparent where there is none. It has a pixel
/// for each cell, up to 2048 a side.
[[nodiscard]] std::string hillshadePng(const Heightfield& heightfield);

}  // namespace lapilli::geo
