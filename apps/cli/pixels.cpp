#include "pixels.hpp"

#include <libdeflate.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <memory>

namespace lapilli::cli {
namespace {

constexpr int kCompressionLevel = 1;
constexpr std::uint8_t kFilterUp = 2;

/// 255 / alpha with 16 bits of fraction, rounded up so that halves round as a division's would.
constexpr auto kReciprocals = [] {
  std::array<std::uint32_t, 256> table{};
  for (std::uint32_t alpha = 1; alpha < table.size(); ++alpha)
    table[alpha] = ((255U << 16) + alpha - 1) / alpha;
  return table;
}();

bool isClear(const std::uint8_t* pixel) {
  std::uint32_t word = 0;
  std::memcpy(&word, pixel, sizeof word);
  return word == 0;
}

std::string bigEndian(std::uint32_t number) {
  return {static_cast<char>(number >> 24), static_cast<char>(number >> 16), static_cast<char>(number >> 8),
          static_cast<char>(number)};
}

void appendChunk(std::string& png, std::string_view type, std::string_view data) {
  png += bigEndian(data.size());
  const std::size_t start = png.size();
  png.append(type).append(data);
  png += bigEndian(libdeflate_crc32(0, &png[start], png.size() - start));
}

/// Straight rows, each a filter byte and then its difference from the row above.
std::vector<std::uint8_t> scanlines(const Image& image) {
  const std::size_t rowBytes = static_cast<std::size_t>(image.width) * 4;
  std::vector<std::uint8_t> lines((rowBytes + 1) * image.height);
  std::vector<std::uint8_t> above(rowBytes);
  std::vector<std::uint8_t> row(rowBytes);
  for (int y = 0; y < image.height; ++y) {
    straighten(std::span(image.rgba).subspan(y * rowBytes, rowBytes), row);
    std::uint8_t* line = &lines[y * (rowBytes + 1)];
    *line = kFilterUp;
    std::transform(row.begin(), row.end(), above.begin(), line + 1, std::minus());
    row.swap(above);
  }
  return lines;
}

}  // namespace

void composite(const Image& front, const Image& back, Image& result) {
  result = back;
  const std::uint8_t* over = front.rgba.data();
  for (std::uint8_t *pixel = result.rgba.data(), *end = pixel + result.rgba.size(); pixel != end;
       pixel += 4, over += 4) {
    if (isClear(over)) continue;
    const int through = 255 - over[3];
    for (int i = 0; i < 4; ++i) pixel[i] = std::min(255, over[i] + (pixel[i] * through + 127) / 255);
  }
}

void straighten(std::span<const std::uint8_t> premultiplied, std::span<std::uint8_t> straight) {
  std::ranges::copy(premultiplied, straight.begin());
  for (std::uint8_t *pixel = straight.data(), *end = pixel + straight.size(); pixel != end; pixel += 4) {
    if (isClear(pixel) || pixel[3] == 255) continue;
    pixel[3] = std::max({pixel[0], pixel[1], pixel[2], pixel[3]});
    const std::uint32_t reciprocal = kReciprocals[pixel[3]];
    for (int i = 0; i < 3; ++i) pixel[i] = (pixel[i] * reciprocal + (1U << 15)) >> 16;
  }
}

std::string encodePng(const Image& image) {
  const std::vector<std::uint8_t> lines = scanlines(image);
  const std::unique_ptr<libdeflate_compressor, void (*)(libdeflate_compressor*)> compressor(
      libdeflate_alloc_compressor(kCompressionLevel), libdeflate_free_compressor);
  if (!compressor) throw std::bad_alloc();
  const std::size_t room = libdeflate_zlib_compress_bound(compressor.get(), lines.size());
  const auto packed = std::make_unique_for_overwrite<char[]>(room);
  const std::size_t size =
      libdeflate_zlib_compress(compressor.get(), lines.data(), lines.size(), packed.get(), room);

  using namespace std::string_literals;
  std::string png = "\x89PNG\r\n\x1a\n";
  // 8 bits a channel; RGBA; then the only compression and filter methods, and no interlacing.
  appendChunk(png, "IHDR", bigEndian(image.width) + bigEndian(image.height) + "\x08\x06\0\0\0"s);
  appendChunk(png, "IDAT", {packed.get(), size});
  appendChunk(png, "IEND", "");
  return png;
}

}  // namespace lapilli::cli
