// The kernel's vocabulary in C++, where a lane is one element of a SIMD vector. shaders/lanes.glsl is the
// GLSL side. Highway includes this once for each instruction set, hence the toggling guard.
#if defined(LAPILLI_CPU_LANES_HPP) == defined(HWY_TARGET_TOGGLE)
#ifdef LAPILLI_CPU_LANES_HPP
#undef LAPILLI_CPU_LANES_HPP
#else
#define LAPILLI_CPU_LANES_HPP
#endif

#include <hwy/highway.h>

#include <concepts>
#include <glm/common.hpp>
#include <glm/geometric.hpp>

#include "engine/plan.hpp"

#ifndef FN
#define FN HWY_INLINE
#define INOUT(Type) Type&  // NOLINT(bugprone-macro-parentheses)
#define LAYER_COUNT world.layerCount
#endif

HWY_BEFORE_NAMESPACE();
namespace lapilli::cpu::HWY_NAMESPACE {

using namespace engine;
namespace hn = hwy::HWY_NAMESPACE;

using Floats = hn::CappedTag<float, kGroupSlots>;
using Words = hn::RebindToUnsigned<Floats>;
using Ints = hn::RebindToSigned<Floats>;
constexpr int kLanes = hn::MaxLanes(Floats());

struct Mask {
  hn::Mask<Floats> lanes;
};

struct Real {
  hn::Vec<Floats> lanes;
  Real() = default;
  FN Real(hn::Vec<Floats> vector) : lanes(vector) {}
  template <std::same_as<float> Scalar>
  FN Real(Scalar value) : lanes(hn::Set(Floats(), value)) {}
};

struct UInt {
  hn::Vec<Words> lanes;
  UInt() = default;
  FN UInt(hn::Vec<Words> vector) : lanes(vector) {}
  template <std::same_as<uint> Scalar>
  FN UInt(Scalar value) : lanes(hn::Set(Words(), value)) {}
};

struct Vec3 {
  Real x, y, z;
  Vec3() = default;
  FN Vec3(Real first, Real second, Real third) : x(first), y(second), z(third) {}
};

struct Pair {
  Real first, second;
};

FN Mask operator&&(Mask a, Mask b) { return {hn::And(a.lanes, b.lanes)}; }
FN Mask operator||(Mask a, Mask b) { return {hn::Or(a.lanes, b.lanes)}; }
FN Mask operator!(Mask a) { return {hn::Not(a.lanes)}; }
FN bool anyLane(Mask mask) { return !hn::AllFalse(Floats(), mask.lanes); }

FN Real operator+(Real a, Real b) { return hn::Add(a.lanes, b.lanes); }
FN Real operator-(Real a, Real b) { return hn::Sub(a.lanes, b.lanes); }
FN Real operator*(Real a, Real b) { return hn::Mul(a.lanes, b.lanes); }
FN Real operator/(Real a, Real b) { return hn::Div(a.lanes, b.lanes); }
FN Real operator-(Real a) { return hn::Neg(a.lanes); }
FN Mask operator<(Real a, Real b) { return {hn::Lt(a.lanes, b.lanes)}; }
FN Mask operator<=(Real a, Real b) { return {hn::Le(a.lanes, b.lanes)}; }
FN Mask operator>(Real a, Real b) { return b < a; }
FN Mask operator>=(Real a, Real b) { return b <= a; }
FN Mask operator==(Real a, Real b) { return {hn::Eq(a.lanes, b.lanes)}; }
FN Real select(Mask mask, Real yes, Real no) { return hn::IfThenElse(mask.lanes, yes.lanes, no.lanes); }
FN Real min(Real a, Real b) { return hn::Min(a.lanes, b.lanes); }
FN Real max(Real a, Real b) { return hn::Max(a.lanes, b.lanes); }
FN Real clamp(Real value, Real low, Real high) { return min(max(value, low), high); }
FN Real mix(Real a, Real b, Real share) { return a + (b - a) * share; }
FN Real abs(Real a) { return hn::Abs(a.lanes); }
FN Real floor(Real a) { return hn::Floor(a.lanes); }
FN Real sqrt(Real a) { return hn::Sqrt(a.lanes); }

FN UInt operator+(UInt a, UInt b) { return hn::Add(a.lanes, b.lanes); }
FN UInt operator-(UInt a, UInt b) { return hn::Sub(a.lanes, b.lanes); }
FN UInt operator*(UInt a, UInt b) { return hn::Mul(a.lanes, b.lanes); }
FN UInt operator^(UInt a, UInt b) { return hn::Xor(a.lanes, b.lanes); }
FN UInt operator&(UInt a, UInt b) { return hn::And(a.lanes, b.lanes); }
FN UInt operator|(UInt a, UInt b) { return hn::Or(a.lanes, b.lanes); }
FN UInt operator>>(UInt a, int bits) { return hn::ShiftRightSame(a.lanes, bits); }
FN UInt operator<<(UInt a, int bits) { return hn::ShiftLeftSame(a.lanes, bits); }
FN UInt floatBitsToUint(Real a) { return hn::BitCast(Words(), a.lanes); }
FN Real uintBitsToFloat(UInt a) { return hn::BitCast(Floats(), a.lanes); }
FN UInt select(Mask mask, UInt yes, UInt no) {
  return floatBitsToUint(select(mask, uintBitsToFloat(yes), uintBitsToFloat(no)));
}

// Counts and indices stay under 2^31, so the signed instructions serve, and they are the fast ones.
FN hn::Vec<Ints> asSigned(UInt a) { return hn::BitCast(Ints(), a.lanes); }
FN Mask operator<(UInt a, UInt b) { return {hn::RebindMask(Floats(), hn::Lt(asSigned(a), asSigned(b)))}; }
FN Real toReal(UInt a) { return hn::ConvertTo(Floats(), asSigned(a)); }
FN UInt toUInt(Real a) { return hn::BitCast(Words(), hn::ConvertTo(Ints(), a.lanes)); }

FN Vec3 toVec3(vec3 a) { return {a.x, a.y, a.z}; }
FN Vec3 operator+(Vec3 a, Vec3 b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
FN Vec3 operator-(Vec3 a, Vec3 b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
FN Vec3 operator*(Vec3 a, Vec3 b) { return {a.x * b.x, a.y * b.y, a.z * b.z}; }
FN Vec3 operator*(Vec3 a, Real b) { return {a.x * b, a.y * b, a.z * b}; }
FN Real dot(Vec3 a, Vec3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
FN Real length(Vec3 a) { return sqrt(dot(a, a)); }
FN Vec3 select(Mask mask, Vec3 yes, Vec3 no) {
  return {select(mask, yes.x, no.x), select(mask, yes.y, no.y), select(mask, yes.z, no.z)};
}

/// For pictures only: good to 1 part in 10^4, for x > 0.
FN Real log(Real x) {
  const UInt fromRoot = floatBitsToUint(x) + (0x3f800000U - 0x3f3504f3U);  // Splits at sqrt(1/2), not 1.
  const Real mantissa = uintBitsToFloat((fromRoot & 0x007fffffU) + 0x3f3504f3U);
  const Real ratio = (mantissa - 1.0F) / (mantissa + 1.0F);
  return (toReal(fromRoot >> 23) - 127.0F) * 0.69314718F + ratio * (2.0F + ratio * ratio * 0.6757F);
}

/// For pictures only: good to 10^-4, for x from -16 to 0.
FN Real exp(Real x) {
  Real power = 1.0F + x * (1.0F / 16 + x * (1.0F / 512 + x * (1.0F / 24576)));
  for (int squaring = 0; squaring < 4; ++squaring) power = power * power;
  return power;
}

FN Real load(const float* from) { return hn::LoadU(Floats(), from); }
FN UInt load(const uint* from) { return hn::LoadU(Words(), from); }
FN void store(Real value, float* to) { hn::StoreU(value.lanes, Floats(), to); }
FN void store(UInt value, uint* to) { hn::StoreU(value.lanes, Words(), to); }
FN UInt laneNumbers() { return hn::Iota(Words(), 0); }

/// For shares from 0 to 1.
FN UInt byteOf(Real share) { return toUInt(share * 255.0F + 0.5F); }
FN UInt bytesOf(Vec3 color) { return byteOf(color.x) | (byteOf(color.y) << 8) | (byteOf(color.z) << 16); }

/// Moves the chosen lanes of vectors to the front.
class Packer {
 public:
  FN explicit Packer(Mask chosen)
      : order_(hn::IndicesFromVec(Floats(),
                                  hn::Compress(hn::Iota(Ints(), 0), hn::RebindMask(Ints(), chosen.lanes)))),
        count_(static_cast<int>(hn::CountTrue(Floats(), chosen.lanes))) {}

  [[nodiscard]] FN int count() const { return count_; }
  [[nodiscard]] FN Real pack(Real value) const { return hn::TableLookupLanes(value.lanes, order_); }
  [[nodiscard]] FN UInt pack(UInt value) const { return floatBitsToUint(pack(uintBitsToFloat(value))); }

 private:
  decltype(hn::IndicesFromVec(Floats(), hn::Zero(Ints()))) order_;
  int count_;
};

FN Real elementOf(const float* array, UInt index) {
  return hn::GatherIndex(Floats(), array, asSigned(index));
}
FN Pair pairOf(const float* array, UInt index) {
  return {elementOf(array, index), elementOf(array + 1, index)};
}

}  // namespace lapilli::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
