#include "row_kernels.hpp"

#include "heights.hpp"

// Vectors of no fixed size have no use here, and old instruction sets are not worth their compile time.
#define HWY_DISABLED_TARGETS (HWY_SSSE3 | HWY_AVX3_DL | HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128)
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "row_kernels.cpp"
#include <hwy/foreach_target.h>
// foreach_target.h must come first.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace lapilli::geo::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
using Floats = hn::CappedTag<float, kRowAlignment>;
using Ints = hn::RebindToSigned<Floats>;
using Real = hn::Vec<Floats>;

HWY_INLINE Real all(float value) { return hn::Set(Floats(), value); }

HWY_INLINE Real mix(Real from, Real to, Real along) { return from + (to - from) * along; }

HWY_INLINE Real leanFactor(Real height) { return height - height * height * all(1 / kEarthRadius); }

std::size_t convertLanes(std::span<float> values, const ValueCoding& coding) {
  const Floats floats;
  std::size_t done = 0;
  for (; done + hn::Lanes(floats) <= values.size(); done += hn::Lanes(floats)) {
    const Real raw = hn::LoadU(floats, values.data() + done);
    const Real metres = hn::IfThenElse(raw == all(coding.nodata), all(kNoGround),
                                       raw * all(coding.scale) + all(coding.offset));
    if (!hn::AllFalse(floats, hn::Or(hn::Abs(metres) > all(kHeightLimit), raw == all(coding.suspect)))) break;
    hn::StoreU(metres, floats, values.data() + done);
  }
  return done;
}

// Each round samples the surface where the line is at the last height found. The error shrinks by the slope
// times the line's lean, which is under 1 in 40 across 200 km, so two rounds are usual and the second seldom
// leaves the pixels of the first.
void drapeLanes(const PixelView& pixels, const LineRow& lines, float* guesses, float* ups) {
  constexpr int kMostRounds = 16;
  const Floats floats;
  const Ints ints;
  const Real lastX = all(pixels.columns - 1);
  const Real lastY = all(pixels.rows - 1);
  for (int i = 0; i < lines.pitch; i += hn::Lanes(floats)) {
    const auto term = [&](LineTerm which) HWY_ATTR {
      const int at = which * lines.pitch + i;
      return mix(hn::LoadU(floats, lines.above + at), hn::LoadU(floats, lines.below + at), all(lines.along));
    };
    const Real baseX = term(kX);
    const Real baseY = term(kY);
    const Real leanX = term(kXLean);
    const Real leanY = term(kYLean);
    Real height = hn::LoadU(floats, guesses + i);
    Real found = all(kNoGround);
    Real northWest = found, northEast = found, southWest = found, southEast = found;
    auto gathered = hn::Set(ints, -1);
    auto moving = hn::FirstN(floats, kRowAlignment);
    for (int round = 0; round < kMostRounds; ++round) {
      const Real lean = leanFactor(height);
      const Real x = baseX + lean * leanX;
      const Real y = baseY + lean * leanY;
      const auto inside = hn::And(hn::And(x >= all(0), x <= lastX), hn::And(y >= all(0), y <= lastY));
      const auto column = hn::ConvertTo(ints, hn::Min(hn::IfThenElseZero(inside, x), lastX - all(1)));
      const auto row = hn::ConvertTo(ints, hn::Min(hn::IfThenElseZero(inside, y), lastY - all(1)));
      const auto index = row * hn::Set(ints, pixels.stride) + column;
      if (!hn::AllTrue(ints, index == gathered)) {
        gathered = index;
        northWest = hn::GatherIndex(floats, pixels.heights, index);
        northEast = hn::GatherIndex(floats, pixels.heights + 1, index);
        southWest = hn::GatherIndex(floats, pixels.heights + pixels.stride, index);
        southEast = hn::GatherIndex(floats, pixels.heights + pixels.stride + 1, index);
      }
      const Real across = x - hn::ConvertTo(floats, column);
      const Real sample = mix(mix(northWest, northEast, across), mix(southWest, southEast, across),
                              y - hn::ConvertTo(floats, row));
      found = hn::IfThenElse(moving, hn::IfThenElse(inside, sample, all(kNoGround)), found);
      moving = hn::Abs(found - height) > all(lines.tolerance);
      height = hn::IfThenElse(hn::IsNaN(found), height, found);
      if (hn::AllFalse(floats, moving)) break;
    }
    hn::StoreU(height, floats, guesses + i);
    hn::StoreU(found + (term(kUp) + all(lines.upOffset) + leanFactor(height) * term(kUpLean)), floats,
               ups + i);
  }
}

}  // namespace lapilli::geo::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace lapilli::geo {

HWY_EXPORT(convertLanes);
HWY_EXPORT(drapeLanes);

std::size_t convertToMetres(std::span<float> values, const ValueCoding& coding) {
  return HWY_DYNAMIC_DISPATCH(convertLanes)(values, coding);
}

void drapeRow(const PixelView& pixels, const LineRow& lines, float* guesses, float* ups) {
  HWY_DYNAMIC_DISPATCH(drapeLanes)(pixels, lines, guesses, ups);
}

}  // namespace lapilli::geo
#endif
