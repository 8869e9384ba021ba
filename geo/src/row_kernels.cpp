#include "row_kernels.hpp"

#include <hwy/cache_control.h>

#include <cmath>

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
    if (!hn::AllFalse(floats,
                      hn::Or(hn::Abs(metres) > all(coding.doubtfulMetres), raw == all(coding.suspect))))
      break;
    hn::StoreU(metres, floats, values.data() + done);
  }
  return done;
}

/// Follows a stretch of a row's lines to the ground.
///
/// Each round samples the surface where a line is at the last height found. The error shrinks by the slope
/// times the line's lean, which is under 1 in 40 across 200 km, so two rounds are usual and the second seldom
/// leaves the pixels of the first. Each stage is a loop of its own, so that the processor can overlap its
/// turns.
class Stretch {
 public:
  static constexpr int kMostCells = 128;

  Stretch(const PixelView& pixels, const LineRow& lines, int first, float* heights)
      : pixels_(pixels),
        lines_(lines),
        first_(first),
        count_(HWY_MIN(kMostCells, lines.pitch - first)),
        heights_(heights + first) {
    for (int i = 0; i < count_; i += hn::Lanes(floats_)) {
      for (const LineTerm which : {kX, kY, kXLean, kYLean})
        hn::Store(term(which, i), floats_, terms_[which] + i);
      hn::Store(all(HUGE_VALF), floats_, change_ + i);
      hn::Store(all(kNoGround), floats_, found_ + i);
      hn::Store(hn::Set(ints_, -1), ints_, gathered_ + i);
    }
  }

  void drape(float* ups) {
    constexpr int kMostRounds = 16;
    bool moving = true;
    for (int round = 0; moving && round < kMostRounds; ++round) {
      locate();
      gather();
      moving = sample();
    }
    for (int i = 0; i < count_; i += hn::Lanes(floats_)) {
      const Real lean = leanFactor(hn::LoadU(floats_, heights_ + i));
      const Real rise = term(kUp, i) + all(lines_.upOffset) + lean * term(kUpLean, i);
      hn::StoreU(hn::Load(floats_, found_ + i) + rise, floats_, ups + first_ + i);
    }
  }

 private:
  [[nodiscard]] HWY_INLINE Real term(LineTerm which, int i) const {
    const int at = which * lines_.pitch + first_ + i;
    return mix(hn::LoadU(floats_, lines_.above + at), hn::LoadU(floats_, lines_.below + at),
               all(lines_.along));
  }

  // A line that is off the pixels gets a NaN weight.
  HWY_INLINE void locate() {
    const Real lastX = all(pixels_.columns - 1);
    const Real lastY = all(pixels_.rows - 1);
    for (int i = 0; i < count_; i += hn::Lanes(floats_)) {
      const Real lean = leanFactor(hn::LoadU(floats_, heights_ + i));
      const Real x = hn::Load(floats_, terms_[kX] + i) + lean * hn::Load(floats_, terms_[kXLean] + i);
      const Real y = hn::Load(floats_, terms_[kY] + i) + lean * hn::Load(floats_, terms_[kYLean] + i);
      const auto inside = hn::And(hn::And(x >= all(0), x <= lastX), hn::And(y >= all(0), y <= lastY));
      const Real column = hn::Min(hn::Floor(hn::IfThenElseZero(inside, x)), lastX - all(1));
      const Real row = hn::Min(hn::Floor(hn::IfThenElseZero(inside, y)), lastY - all(1));
      hn::Store(hn::IfThenElse(inside, x - column, all(kNoGround)), floats_, across_ + i);
      hn::Store(y - row, floats_, down_ + i);
      hn::Store(hn::ConvertTo(ints_, row) * hn::Set(ints_, pixels_.stride) + hn::ConvertTo(ints_, column),
                ints_, index_ + i);
    }
  }

  HWY_INLINE void gather() {
    for (int i = 0; i < count_; i += hn::Lanes(floats_)) {
      const auto index = hn::Load(ints_, index_ + i);
      if (hn::AllTrue(ints_, index == hn::Load(ints_, gathered_ + i))) continue;
      hn::Store(index, ints_, gathered_ + i);
      // The pixels come from main memory, and most rasters run north to south like the grid.
      hwy::Prefetch(pixels_.heights + HWY_MIN(index_[i] + std::int64_t{4} * pixels_.stride,
                                              std::int64_t{pixels_.rows - 1} * pixels_.stride));
      for (int corner = 0; corner < 4; ++corner) {
        const float* from = pixels_.heights + corner % 2 + corner / 2 * pixels_.stride;
        hn::Store(hn::GatherIndex(floats_, from, index), floats_, corners_[corner] + i);
      }
    }
  }

  // A line that has settled keeps its result, whatever its neighbours do.
  HWY_INLINE bool sample() {
    const Real tolerance = all(lines_.tolerance);
    auto anyMoving = hn::FirstN(floats_, 0);
    for (int i = 0; i < count_; i += hn::Lanes(floats_)) {
      const Real across = hn::Load(floats_, across_ + i);
      const Real north = mix(hn::Load(floats_, corners_[0] + i), hn::Load(floats_, corners_[1] + i), across);
      const Real south = mix(hn::Load(floats_, corners_[2] + i), hn::Load(floats_, corners_[3] + i), across);
      const Real found =
          hn::IfThenElse(hn::Load(floats_, change_ + i) > tolerance,
                         mix(north, south, hn::Load(floats_, down_ + i)), hn::Load(floats_, found_ + i));
      const Real height = hn::LoadU(floats_, heights_ + i);
      const Real change = hn::Abs(found - height);
      anyMoving = hn::Or(anyMoving, change > tolerance);
      hn::Store(found, floats_, found_ + i);
      hn::Store(change, floats_, change_ + i);
      hn::StoreU(hn::IfThenElse(hn::IsNaN(found), height, found), floats_, heights_ + i);
    }
    return !hn::AllFalse(floats_, anyMoving);
  }

  HWY_ALIGN float terms_[kLineTerms][kMostCells];
  HWY_ALIGN float corners_[4][kMostCells];
  HWY_ALIGN float across_[kMostCells];
  HWY_ALIGN float down_[kMostCells];
  HWY_ALIGN float found_[kMostCells];
  HWY_ALIGN float change_[kMostCells];
  HWY_ALIGN std::int32_t index_[kMostCells];
  HWY_ALIGN std::int32_t gathered_[kMostCells];
  const Floats floats_{};
  const Ints ints_{};
  const PixelView pixels_;
  const LineRow lines_;
  const int first_;
  const int count_;
  float* const heights_;
};

HWY_FLATTEN void drapeLanes(const PixelView& pixels, const LineRow& lines, float* guesses, float* ups) {
  for (int first = 0; first < lines.pitch; first += Stretch::kMostCells)
    Stretch(pixels, lines, first, guesses).drape(ups);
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
