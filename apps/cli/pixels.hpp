#pragma once

#include <lapilli/core/image.hpp>
#include <span>
#include <string>
#include <string_view>

namespace lapilli::cli {

/// Puts `front` over `back`, which has its size, into `result`.
void composite(const Image& front, const Image& back, Image& result);

/// Premultiplied RGBA to straight. Light that exceeds its alpha raises it to the brightest channel, so that
/// the picture is unchanged over black.
void straighten(std::span<const std::uint8_t> premultiplied, std::span<std::uint8_t> straight);

/// An 8-bit RGBA PNG file with straight alpha.
[[nodiscard]] std::string encodePng(const Image& image);

[[nodiscard]] inline std::string_view bytesOf(std::span<const std::uint8_t> pixels) {
  return {reinterpret_cast<const char*>(pixels.data()), pixels.size()};
}

}  // namespace lapilli::cli
