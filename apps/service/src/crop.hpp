#pragma once

#include <array>
#include <lapilli/core/image.hpp>

namespace lapilli::service {

/// x, y, width and height, from the top left.
using Rect = std::array<int, 4>;

/// The least that holds every pixel that is not clear. All zeros if there is none.
[[nodiscard]] Rect coveredRect(const Image& image);

[[nodiscard]] Image cropped(const Image& image, Rect rect);

}  // namespace lapilli::service
