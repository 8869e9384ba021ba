#pragma once

#include <cstdint>
#include <vector>

namespace lapilli {

/// 8-bit sRGB pixels with premultiplied alpha, top row first. Additive light may exceed its alpha.
struct Image {
  int width = 0;
  int height = 0;
  std::vector<std::uint8_t> rgba;
};

}  // namespace lapilli
