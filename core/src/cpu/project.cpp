// Particles to splats: each gets the level of the pyramid on which it is a few cells wide.
#include "cpu/footprints.hpp"
#include "cpu/splat_kernels.hpp"

#define LAPILLI_VECTORS 2
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/project.cpp"
#include <hwy/foreach_target.h>

#include "cpu/kernel_lanes.hpp"

HWY_BEFORE_NAMESPACE();
namespace lapilli::cpu::HWY_NAMESPACE {
namespace {

struct LookKernel : SpanKernel {
  const Appearance& appearance;
  View view;
  Horizon horizon;
  const float* slopes;

  FN LookKernel(const Projection& projection, const Span& span)
      : SpanKernel(projection.plan, span),
        appearance(*span.style->appearance),
        view(viewOf(projection.view, projection.shadows, anchor, projection.sinceStep)),
        horizon(projection.shadows.horizon()),
        slopes(projection.shadows.slopes().data()) {}

#include "shaders/bearing.glsl"
#include "shaders/occlusion.glsl"
  // Sprites build on what is hidden.
#include "shaders/look.glsl"
};

/// What enlarging a level adds to a variance, over all the finer levels, is (4^level - 1) / 4 square pixels.
constexpr float kEnlargingVariance = 0.25F;

/// Enlarging also flattens a peak, by up to 3 % each way. This much less variance halves that.
constexpr float kSharpening = 0.03F;

/// Below this opacity, a footprint of half the cells is wrong by under 1 % of full alpha.
constexpr float kFaint = 0.05F;

/// A centre farther than this many cells outside the picture leaves no trace in it.
constexpr float kOverhang = Footprints::kWideTaps / 2.0F + 1;

FN float greatestOf(Real value) {
  std::array<float, kLanes> lanes{};
  store(value, lanes.data());
  return std::ranges::max(lanes);
}

/// A footprint's place along one axis.
struct Taps {
  UInt firstCell;
  UInt entry;
};

/// `centre` is in cells, from the edge of the picture.
FN Taps tapsOf(Real centre, Real firstTapOffset, UInt shape, Mask inPixels) {
  constexpr auto kPhases = static_cast<float>(1 << Footprints::kPhaseBits);
  constexpr uint kFineMask = (1U << Footprints::kFinePhaseBits) - 1;
  // The margin makes it positive, so that truncating rounds.
  const Real phases =
      (centre + (Pyramid::kMargin - 0.5F)) * kPhases + select(inPixels, 0.5F * (kFineMask + 1), 0.5F);
  const UInt fixed = toUInt(phases) & select(inPixels, ~kFineMask, ~0U);
  const UInt phase = fixed & ((1U << Footprints::kPhaseBits) - 1);
  return {(fixed >> Footprints::kPhaseBits) + toUInt(firstTapOffset) - uint{Pyramid::kMargin},
          LAPILLI_FOOTPRINT_ENTRY(shape, phase)};
}

}  // namespace

void projectSpan(const Projection& projection, const Span& span, Ring ring, LooseSplats& loose) {
  LookKernel kernel(projection, span);
  const Pyramid& pyramid = projection.pyramid;
  const Footprints& footprints = Footprints::get();
  const bool additive = span.style->blend == Blend::kAdditive;
  const bool colored = additive || !projection.plan.onlySmokeColor();
  const uint firstBin = firstBinOf(pyramid, additive, 0);
  const float mostVariance = std::ldexp(1.99F, 2 * (pyramid.levels - 1));
  int size = loose.size;
  Real widest = loose.bounds.widest;
  Real leastBin = loose.bounds.firstBin;
  Real greatestBin = loose.bounds.lastBin;

  for (SpanWalk walk(span, ring); !walk.done(); walk.next()) {
    LookKernel::Sprite sprite = kernel.spriteOf(LookKernel::loadParticle(walk.fields()), walk.behind());
    sprite.variance = min(sprite.variance, mostVariance - 0.34F);

    // Each level takes variances from 1 to 4 square cells, counting what enlarging adds, or 1/2 to 2 if
    // faint.
    const Real total = sprite.variance + (kernel.kPixelVariance + kEnlargingVariance);
    const UInt level =
        ((floatBitsToUint(max(select(sprite.opacity < kFaint, total + total, total), 1.0F)) >> 23) - 127U) >>
        1;
    const Real perPixel = uintBitsToFloat((127U - level) << 23);
    const Real x = sprite.x * perPixel;
    const Real y = sprite.y * perPixel;
    const Mask shown = sprite.shown && walk.within() && min(x, y) > -kOverhang &&
                       max(x - perPixel * static_cast<float>(pyramid.width),
                           y - perPixel * static_cast<float>(pyramid.height)) < kOverhang;
    if (!anyLane(shown)) continue;

    const Mask inPixels = level < 1U;
    const Real variance = select(shown,
                                 clamp(total * perPixel * perPixel - select(inPixels, kEnlargingVariance,
                                                                            kEnlargingVariance + kSharpening),
                                       Footprints::kLeastVariance, Footprints::kMostVariance),
                                 Footprints::kLeastVariance);
    const UInt shape = (floatBitsToUint(variance) >> Footprints::kShapeShift) - Footprints::kFirstShape;
    const Real top = anyLane(shown && !inPixels) ? elementOf(pyramid.tops.data(), select(shown, level, 0U))
                                                 : Real(pyramid.tops[0]);
    const Real tapsBefore = select(variance < Footprints::kEightTapVariance, Footprints::kTaps / 2.0F - 1,
                                   Footprints::kWideTaps / 2.0F - 1);
    const Taps across = tapsOf(x, static_cast<float>(Pyramid::kMargin) - tapsBefore, shape, inPixels);
    const Taps down = tapsOf(y, top - tapsBefore, shape, inPixels);
    widest = max(widest, variance);

    Real mass = kernel.lightOf(sprite);
    if (!additive) {
      Real sharpness = sprite.variance / (sprite.variance + kernel.kPixelVariance);
      // A speck covers more or fewer pixels as it moves, and would twinkle if that were not allowed for.
      const Mask speck = shown && inPixels && variance < 0.3F;
      if (anyLane(speck)) {
        sharpness = select(speck,
                           12.566371F * sprite.variance * elementOf(footprints.concentration, across.entry) *
                               elementOf(footprints.concentration, down.entry),
                           sharpness);
      }
      mass = kernel.opticalDepthOf(sprite, sharpness);
    }

    const UInt cell = (across.firstCell & uint{Pyramid::kTileWidth - 1}) |
                      ((down.firstCell & uint{Pyramid::kTileHeight - 1}) << Pyramid::kTileWidthBits);
    const UInt bin = (down.firstCell >> Pyramid::kTileHeightBits) * static_cast<uint>(pyramid.tilesAcross) +
                     (across.firstCell >> Pyramid::kTileWidthBits) + firstBin;
    leastBin = select(shown, min(leastBin, toReal(bin)), leastBin);
    greatestBin = select(shown, max(greatestBin, toReal(bin)), greatestBin);
    const Packer packer(shown);
    packer.store(bin, &loose.bin[size]);
    packer.store(across.entry | (down.entry << 16), &loose.entries[size]);
    packer.store((floatBitsToUint(mass * perPixel * perPixel) & (~0U << Splat::kCellBits)) | cell,
                 &loose.massAndCell[size]);
    if (colored) packer.store(bytesOf(sprite.color), &loose.color[size]);
    size += packer.count();
  }
  loose.size = size;
  loose.bounds = {greatestOf(widest), -greatestOf(-leastBin), greatestOf(greatestBin)};
}

}  // namespace lapilli::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace lapilli::cpu {

HWY_EXPORT(projectSpan);

void projectSpan(const Projection& projection, const engine::Span& span, Ring ring, LooseSplats& loose) {
  HWY_DYNAMIC_DISPATCH(projectSpan)(projection, span, ring, loose);
}

}  // namespace lapilli::cpu
#endif
