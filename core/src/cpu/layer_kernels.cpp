// Adds Gaussian cards and what GL drew to a band of rows, and turns its sums into pixels.
#include "cpu/layer_kernels.hpp"

#include <cstring>
#include <utility>

#define LAPILLI_VECTORS 1
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/layer_kernels.cpp"
#include <hwy/foreach_target.h>

#include "cpu/lanes.hpp"

HWY_BEFORE_NAMESPACE();
namespace lapilli::cpu::HWY_NAMESPACE {
namespace {

#include "shaders/resolve.glsl"
// Layers end as the round particles do.
#include "shaders/layers.glsl"

/// Pixels. A thinner streak is hidden or seen along its middle, as a speck is at its centre.
constexpr float kThinHalfWidth = 4;

struct HidingKernel {
  Stage stage;
  Horizon horizon;
  const float* slopes;
  const float* distances;
  vec3 anchor{0};

  [[nodiscard]] FN Real hostDistanceAt(UInt column, UInt row) const {
    return elementOf(distances, row * static_cast<uint>(stage.width) + column);
  }

#include "shaders/bearing.glsl"
#include "shaders/maths.glsl"
#include "shaders/occlusion.glsl"
#include "shaders/stage_hiding.glsl"
};

FN void add(Real value, float* to) { store(load(to) + value, to); }

FN void add(Vec3 value, float* to, int stride) {
  add(value.x, to);
  add(value.y, to + stride);
  add(value.z, to + 2 * stride);
}

FN Vec3 colorOf(UInt bytes) {
  return Vec3(toReal(bytes & 255U), toReal(bytes >> 8 & 255U), toReal(bytes >> 16 & 255U)) * (1.0F / 255);
}

FN bool anyBits(UInt words) { return anyLane(words < 0U || 0U < words); }

FN Real opacityOf(UInt bytes) { return toReal(bytes >> 24) * (1.0F / 255); }

/// How much of a streak is in sight at some pixels.
FN Real seenOf(HidingKernel& kernel, const Streak& streak, Real column, Real row) {
  const Stage& stage = kernel.stage;
  column = clamp(column, 0.5F, stage.width - 0.5F);
  row = min(row, stage.height - 0.5F);
  const Vec3 sight = toVec3(streak.sight) + toVec3(stage.right * streak.w) * (column - streak.centre.x) +
                     toVec3(stage.up * streak.w) * (row - streak.centre.y);
  return kernel.seenAt(toUInt(column), toUInt(row), sight, streak.distance, streak.softMetres);
}

/// `seen(column)` says how much of it is in sight.
FN void addStreakRow(const Streak& streak, int row, float width, Band& band, const auto& seen) {
  const float up = static_cast<float>(row) + 0.5F - streak.centre.y;
  const float middle = streak.centre.x + streak.slant * up + 0.5F;
  const Columns columns{static_cast<int>(std::clamp(middle - streak.halfWidth, 0.0F, width)),
                        static_cast<int>(std::clamp(middle + streak.halfWidth, 0.0F, width))};
  band.used[row % Band::kRows].include(columns);
  const int stride = band.stride;
  for (int x = columns.begin; x < columns.end; x += kLanes) {
    const Real column = toReal(laneNumbers() + static_cast<uint>(x)) + 0.5F;
    const Real right = column - streak.centre.x;
    const Real along = right * streak.perColumn.x + up * streak.perRow.x;
    const Real across = right * streak.perColumn.y + up * streak.perRow.y;
    const Real strength = exp(max((along * along + across * across) * -0.5F, -16.0F)) * streak.strength;
    const Real added = select(column < static_cast<float>(columns.end), strength * seen(column), 0.0F);
    float* sums = band.at(row, x);
    add(toVec3(streak.color) * added, sums + (streak.additive ? Band::kLight : Band::kWeighted) * stride,
        stride);
    if (!streak.additive) add(added, sums + Band::kDepth * stride);
  }
}

FN void addStreak(HidingKernel& kernel, const Streak& streak, Interval rows, Band& band) {
  const auto first = static_cast<int>(rows.begin);
  if (streak.halfWidth > kThinHalfWidth) {
    for (int row = first; row < rows.end; ++row) {
      addStreakRow(streak, row, kernel.stage.width, band, [&](Real column) HWY_ATTR {
        return seenOf(kernel, streak, column, static_cast<float>(row) + 0.5F);
      });
    }
    return;
  }
  std::array<float, Band::kRows> seen{};
  for (int row = first; row < rows.end; row += kLanes) {
    const Real middles = toReal(laneNumbers() + static_cast<uint>(row)) + 0.5F;
    store(seenOf(kernel, streak, (middles - streak.centre.y) * streak.slant + streak.centre.x, middles),
          &seen[row - first]);
  }
  for (int row = first; row < rows.end; ++row)
    addStreakRow(streak, row, kernel.stage.width, band,
                 [&](Real) HWY_ATTR { return Real(seen[row - first]); });
}

FN void addPixels(Patch::Kind kind, const float* pixels, float* to, int stride) {
  Vec3 color;
  Real alpha;
  hn::LoadInterleaved4(Floats(), pixels, color.x.part[0], color.y.part[0], color.z.part[0], alpha.part[0]);
  Sums sums{toVec3(vec3(0)), 0.0F, toVec3(vec3(0))};
  if (kind == Patch::Kind::kSmoke) sums = {color, alpha, sums.light};
  if (kind == Patch::Kind::kLight) sums.light = color;
  if (kind == Patch::Kind::kSorted) addFinished(sums, color, alpha);
  add(sums.weighted, to + Band::kWeighted * stride, stride);
  add(sums.depth, to + Band::kDepth * stride);
  add(sums.light, to + Band::kLight * stride, stride);
}

}  // namespace

void addStreaks(const Layers& layers, std::span<const Streak* const> streaks, Interval rows, Band& band) {
  HidingKernel kernel{layers.stage, layers.stage.fan, layers.slopes, layers.distances};
  for (const Streak* one : streaks) {
    // A copy, which no store to the band can be taken to change.
    const Streak streak = *one;
    addStreak(kernel, streak, rows.within(streak.rows), band);
  }
}

void addPatch(const Patch& patch, Interval rows, Band& band) {
  const auto [low, high] = patch.place;
  const int width = high.x - low.x;
  rows = rows.within({low.y, high.y});
  for (auto row = static_cast<int>(rows.begin); row < rows.end; ++row) {
    band.used[row % Band::kRows].include({low.x, high.x});
    const std::ptrdiff_t first = std::ptrdiff_t{row - low.y} * width;
    float* sums = band.at(row, low.x);
    if (patch.kind == Patch::Kind::kMeshes) {
      std::memcpy(sums + Band::kMeshes * band.stride, patch.pixels + first, sizeof(float) * width);
      continue;
    }
    for (int x = 0; x < width; x += kLanes)
      addPixels(patch.kind, patch.pixels + 4 * (first + x), sums + x, band.stride);
  }
}

void joinRow(int row, int width, Band& band, std::uint8_t* pixels) {
  const Columns columns = std::exchange(band.used[row % Band::kRows], {});
  const int stride = band.stride;
  for (int x = columns.begin / kLanes * kLanes; x < columns.end; x += kLanes) {
    float* planes = band.at(row, x);
    const auto take = [&](int plane) HWY_ATTR {
      const Real value = load(planes + plane * stride);
      store(Real(0.0F), planes + plane * stride);
      return value;
    };
    Sums sums{{take(Band::kWeighted), take(Band::kWeighted + 1), take(Band::kWeighted + 2)},
              take(Band::kDepth),
              {take(Band::kLight), take(Band::kLight + 1), take(Band::kLight + 2)}};
    const UInt mesh = floatBitsToUint(take(Band::kMeshes));
    const Mask hasSums = sums.depth + sums.light.x + sums.light.y + sums.light.z > 0.0F;
    if (!anyLane(hasSums) && !anyBits(mesh)) continue;

    alignas(32) uint words[kLanes] = {};
    const auto copy = [&](void* to, const void* from) {
      return x + kLanes <= width ? std::memcpy(to, from, sizeof words)
                                 : std::memcpy(to, from, sizeof(uint) * (width - x));
    };
    copy(words, pixels + 4 * x);
    const UInt round = load(words);
    Pixel pixel{colorOf(round), opacityOf(round)};
    if (anyLane(hasSums)) {
      if (anyBits(round)) addFinished(sums, pixel.color, pixel.alpha);
      const Pixel mixed = pixelOf(sums);
      pixel = {select(hasSums, mixed.color, pixel.color), select(hasSums, mixed.alpha, pixel.alpha)};
    }
    if (anyBits(mesh)) pixel = overMeshes(pixel, colorOf(mesh), opacityOf(mesh));
    store(bytesOf(pixel.color) | (byteOf(pixel.alpha) << 24), words);
    copy(pixels + 4 * x, words);
  }
}

}  // namespace lapilli::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace lapilli::cpu {

HWY_EXPORT(addStreaks);
HWY_EXPORT(addPatch);
HWY_EXPORT(joinRow);

void addStreaks(const Layers& layers, std::span<const Streak* const> streaks, engine::Interval rows,
                Band& band) {
  HWY_DYNAMIC_DISPATCH(addStreaks)(layers, streaks, rows, band);
}

void addPatch(const Patch& patch, engine::Interval rows, Band& band) {
  HWY_DYNAMIC_DISPATCH(addPatch)(patch, rows, band);
}

void joinRow(int row, int width, Band& band, std::uint8_t* pixels) {
  HWY_DYNAMIC_DISPATCH(joinRow)(row, width, band, pixels);
}

}  // namespace lapilli::cpu
#endif
