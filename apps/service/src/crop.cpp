#include "crop.hpp"

#include <algorithm>
#include <cstring>

#include "engine/huge_pages.hpp"

namespace lapilli::service {
namespace {

const std::uint8_t* pixelAt(const Image& image, int x, int y) {
  return image.rgba.data() + (static_cast<std::size_t>(y) * image.width + x) * 4;
}

}  // namespace

Rect coveredRect(const Image& image) {
  const std::vector<std::uint8_t> zeros(static_cast<std::size_t>(image.width) * 4);
  const auto isClear = [&](int from, int to, int y) {
    return std::memcmp(pixelAt(image, from, y), zeros.data(), static_cast<std::size_t>(to - from) * 4) == 0;
  };
  int top = 0;
  int bottom = image.height;
  while (top < bottom && isClear(0, image.width, top)) ++top;
  if (top == bottom) return {};
  while (isClear(0, image.width, bottom - 1)) --bottom;
  int left = image.width;
  int right = 0;
  for (int y = top; y < bottom; ++y) {
    while (!isClear(0, left, y)) --left;
    while (!isClear(right, image.width, y)) ++right;
  }
  return {left, top, right - left, bottom - top};
}

Image cropped(const Image& image, Rect rect) {
  const auto [left, top, width, height] = rect;
  Image part{width, height};
  part.rgba.reserve(static_cast<std::size_t>(width) * height * 4);
  engine::preferHugePages(part.rgba.data(), part.rgba.capacity());
  for (int y = top; y < top + height; ++y)
    part.rgba.insert(part.rgba.end(), pixelAt(image, left, y), pixelAt(image, left + width, y));
  return part;
}

}  // namespace lapilli::service
