// Splats to pixels: add them to the pyramid, fold its levels together, and resolve the sums.
#include <cstring>

#include "cpu/footprints.hpp"
#include "cpu/splat_kernels.hpp"

#define LAPILLI_VECTORS 1
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/paint.cpp"
#include <hwy/foreach_target.h>

#include "cpu/lanes.hpp"

HWY_BEFORE_NAMESPACE();
namespace lapilli::cpu::HWY_NAMESPACE {
namespace {

#include "shaders/resolve.glsl"

constexpr int kWidestVector = 8;

constexpr auto kShareOfByte = [] {
  std::array<float, 256> shares{};
  for (int byte = 0; byte < 256; ++byte) shares[byte] = static_cast<float>(byte) / 255;
  return shares;
}();

/// Adds `kTaps` rows of a splat, and at least as many columns.
template <int kChannels, int kTaps>
FN void addSplat(const Splat& splat, const Footprints& footprints, float* tile, std::size_t stride) {
  constexpr int kFirstRow = std::max(Footprints::kTaps - kTaps, 0) / 2;
  constexpr int kFirstColumn = kTaps % kLanes == 0 ? kFirstRow : 0;
  const uint cell = splat.massAndCell;
  float* corner =
      tile + ((cell >> Pyramid::kTileWidthBits) % Pyramid::kTileHeight + kFirstRow) * kChannels * stride +
      cell % Pyramid::kTileWidth;
  const uint down = splat.entries >> 16;
#pragma GCC unroll 3
  for (int column = kFirstColumn; column < kFirstRow + kTaps; column += kLanes) {
    const Real across = load(&footprints.weightOf(splat.entries & 0xffffU, column)) * uintBitsToFloat(cell);
    Real channels[kChannels];
#pragma GCC unroll 4
    for (int channel = 0; channel < kChannels; ++channel) {
      channels[channel] = kChannels > 1 && channel < 3 ? across * kShareOfByte[splat.color[channel]] : across;
    }
    float* sums = corner + column;
#pragma GCC unroll 12
    for (int row = kFirstRow; row < kFirstRow + kTaps; ++row) {
      const Real weight = footprints.weightOf(down, row);
#pragma GCC unroll 4
      for (int channel = 0; channel < kChannels; ++channel, sums += stride)
        store(load(sums) + channels[channel] * weight, sums);
    }
  }
}

/// Adds a bin's splats from every batch.
template <int kChannels, int kTaps>
HWY_NOINLINE void depositBin(std::span<const SortedSplats> batches, uint bin, float* tile,
                             std::size_t stride) {
  const Footprints& footprints = Footprints::get();
  for (const SortedSplats& batch : batches) {
    const std::span<const Splat> splats = batch.inBins(bin, bin + 1);
    if (kTaps == 6 && batch.widest < Footprints::kFourTapVariance) {
      for (const Splat& splat : splats) addSplat<kChannels, 4>(splat, footprints, tile, stride);
    } else {
      for (const Splat& splat : splats) addSplat<kChannels, kTaps>(splat, footprints, tile, stride);
    }
  }
}

template <int kChannels>
void depositTiles(const Pyramid& pyramid, int band, std::span<const SortedSplats> batches, Canvas& canvas) {
  const int top = band * Pyramid::kTileHeight;
  uint bin = firstBinOf(pyramid, canvas.kind == Canvas::kLight, band);
  Columns used;
  for (int left = 0; left < pyramid.tilesAcross * Pyramid::kTileWidth;
       left += Pyramid::kTileWidth, bin += kSizeClasses) {
    const auto hasSplats = [&](const SortedSplats& batch) {
      return !batch.inBins(bin, bin + kSizeClasses).empty();
    };
    if (std::ranges::none_of(batches, hasSplats)) continue;
    float* tile = canvas.row(top) + left;
    depositBin<kChannels, 6>(batches, bin, tile, canvas.stride);
    depositBin<kChannels, 8>(batches, bin + 1, tile, canvas.stride);
    depositBin<kChannels, 12>(batches, bin + 2, tile, canvas.stride);
    used.include({left, left + Pyramid::kTileWidth + Footprints::kWideTaps});
  }
  for (int row = top; row < top + Pyramid::kTileHeight + Footprints::kWideTaps; ++row)
    canvas.used[row].include(used);
}

FN Vec3 colorAt(const float* row, int stride) {
  return {load(row), load(row + stride), load(row + 2 * stride)};
}

}  // namespace

void depositBand(const Pyramid& pyramid, int band, std::span<const SortedSplats> batches, Canvas& canvas) {
  if (canvas.kind == Canvas::kDepth) depositTiles<Canvas::kDepth>(pyramid, band, batches, canvas);
  if (canvas.kind == Canvas::kLight) depositTiles<Canvas::kLight>(pyramid, band, batches, canvas);
  if (canvas.kind == Canvas::kColorAndDepth)
    depositTiles<Canvas::kColorAndDepth>(pyramid, band, batches, canvas);
}

// A fine cell takes 3/4 of the coarse cell that holds it and 1/4 of the nearest other, each way.
void addCoarser(const Pyramid& pyramid, int level, int y, Canvas& canvas) {
  const int nearRow = pyramid.topOf(level + 1) + (y >> 1);
  const int farRow = nearRow + ((y & 1) != 0 ? 1 : -1);
  const int fineRow = pyramid.topOf(level) + y;
  Columns coarse = canvas.used[nearRow];
  coarse.include(canvas.used[farRow]);
  if (coarse.empty()) return;
  // The start is on a grid that suits every vector width, so that all of them add the same cells.
  const int begin =
      std::max((coarse.begin - 1) / kWidestVector * kWidestVector, Pyramid::kMargin - kWidestVector);
  const int last = std::min(coarse.end, Pyramid::kMargin + pyramid.widthOf(level + 1));
  const int end = (last / kWidestVector + 1) * kWidestVector;

  for (int channel = 0; channel < canvas.kind; ++channel) {
    const float* near = canvas.row(nearRow, channel);
    const float* far = canvas.row(farRow, channel);
    const auto between = [&](int x)
                             HWY_ATTR { return load(near + x) * (3.0F / 16) + load(far + x) * (1.0F / 16); };
    for (int x = begin; x < end; x += kLanes) {
      float* fine = canvas.row(fineRow, channel) + 2 * x - Pyramid::kMargin;
      const Real own = between(x) * 3.0F;
      alignas(32) float enlarged[2 * kLanes];
      hn::StoreInterleaved2((own + between(x - 1)).part[0], (own + between(x + 1)).part[0], Floats(),
                            enlarged);
      store(load(fine) + load(enlarged), fine);
      store(load(fine + kLanes) + load(enlarged + kLanes), fine + kLanes);
    }
  }
  canvas.used[fineRow].include({2 * begin - Pyramid::kMargin, 2 * end - Pyramid::kMargin});
}

void resolveRow(const Pyramid& pyramid, int y, Columns columns, const Canvas& smoke, vec3 smokeColor,
                const Canvas& light, std::uint8_t* pixels) {
  const int row = pyramid.topOf(0) + y;
  const float* smokeRow = smoke.row(row) + Pyramid::kMargin;
  const float* lightRow = light.row(row) + Pyramid::kMargin;
  const int stride = pyramid.stride;
  const Canvas::Kind smokeKind = smoke.kind;
  const bool lit = light.kind != Canvas::kUnused;
  for (int x = columns.begin; x < columns.end; x += kLanes) {
    const Real depth =
        smokeKind == Canvas::kUnused ? Real(0.0F) : load(smokeRow + (smokeKind - 1) * stride + x);
    const Vec3 color = smokeKind == Canvas::kColorAndDepth ? meanColor(colorAt(smokeRow + x, stride), depth)
                                                           : toVec3(smokeColor);
    const Pixel pixel = pixelOf(depth, color, lit ? colorAt(lightRow + x, stride) : toVec3(vec3(0)));
    alignas(32) uint words[kLanes];
    store(bytesOf(pixel.color) | (byteOf(pixel.alpha) << 24), words);
    if (x + kLanes <= columns.end) {
      std::memcpy(pixels + 4 * x, words, sizeof words);
    } else {
      std::memcpy(pixels + 4 * x, words, sizeof(uint) * (columns.end - x));
    }
  }
}

}  // namespace lapilli::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace lapilli::cpu {

static_assert(std::endian::native == std::endian::little, "Bytes are packed into words");

HWY_EXPORT(depositBand);
HWY_EXPORT(addCoarser);
HWY_EXPORT(resolveRow);

void depositBand(const Pyramid& pyramid, int band, std::span<const SortedSplats> batches, Canvas& canvas) {
  HWY_DYNAMIC_DISPATCH(depositBand)(pyramid, band, batches, canvas);
}

void addCoarser(const Pyramid& pyramid, int level, int y, Canvas& canvas) {
  HWY_DYNAMIC_DISPATCH(addCoarser)(pyramid, level, y, canvas);
}

void resolveRow(const Pyramid& pyramid, int y, Columns columns, const Canvas& smoke, engine::vec3 smokeColor,
                const Canvas& light, std::uint8_t* pixels) {
  HWY_DYNAMIC_DISPATCH(resolveRow)(pyramid, y, columns, smoke, smokeColor, light, pixels);
}

}  // namespace lapilli::cpu
#endif
