// Most particles finish a step in the first pass. The rest are packed into two queues, of flying and of
// sliding ones, so that the costly rounds near the ground run on full vectors.
#include <bit>
#include <numbers>
#include <utility>

#include "cpu/kernels.hpp"

#define LAPILLI_VECTORS 2
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/step.cpp"
#include <hwy/foreach_target.h>

#include "cpu/kernel_lanes.hpp"

HWY_BEFORE_NAMESPACE();
namespace lapilli::cpu::HWY_NAMESPACE {
namespace {

struct StepKernel : SpanKernel {
  FN StepKernel(const Plan& plan, const Span& span) : SpanKernel(plan, span) {}

#include "shaders/flight.glsl"
  // Contacts build on flights.
#include "shaders/contact.glsl"
};

using Mover = StepKernel::Mover;

/// Particles in the middle of a step, field by field.
class Queue {
 public:
  /// Empties the queue and says how many it held. They can be read while others are added behind them.
  FN int restart() { return std::exchange(size_, 0); }

  [[nodiscard]] FN bool empty() const { return size_ == 0; }

  FN void add(const Mover& mover, UInt slots, Mask chosen) {
    if (!anyLane(chosen)) return;
    const Packer packer(chosen);
    float* end = floats_.data() + size_;
    StepKernel::storeParticle(mover.particle, end, kStride, packer);
    packer.store(uintBitsToFloat(mover.behind), end + kBehind * kStride);
    packer.store(mover.remaining, end + kRemaining * kStride);
    packer.store(mover.searched, end + kSearched * kStride);
    packer.store(uintBitsToFloat(slots), end + kSlot * kStride);
    size_ += packer.count();
  }

  [[nodiscard]] FN Mover moverAt(int first) const {
    return {StepKernel::loadParticle(floats_.data() + first, kStride), floatBitsToUint(field(kBehind, first)),
            field(kRemaining, first), field(kSearched, first)};
  }

  [[nodiscard]] FN UInt slotsAt(int first) const { return floatBitsToUint(field(kSlot, first)); }

 private:
  enum { kBehind = kFields, kRemaining, kSearched, kSlot, kAllFields };

  // Not a multiple of the page size, or the fields would fight over one set of the cache.
  static constexpr int kStride = kPieceSlots + 80;

  [[nodiscard]] FN Real field(int number, int first) const {
    return load(floats_.data() + number * kStride + first);
  }

  std::vector<float> floats_ = std::vector<float>(kAllFields * kStride);
  int size_ = 0;
};

/// Writes the chosen lanes back to their slots.
FN void scatter(const StepKernel::Particle& particle, UInt slots, Mask chosen, Ring ring) {
  alignas(32) float fields[kFields * kGroupSlots];
  alignas(32) uint slotOf[kLanes];
  StepKernel::storeParticle(particle, fields);
  store(slots, slotOf);
  uint bits = 0;
  LAPILLI_FOR_VECTORS(bits |= bitsOf(chosen.part[i]) << (i * kVectorLanes))
  for (uint left = bits; left != 0; left &= left - 1) {
    const int lane = std::countr_zero(left);
    float* to = ring.fieldsOf(slotOf[lane]);
#pragma GCC unroll 8
    for (int field = 0; field < kFields; ++field)
      to[field * kGroupSlots] = fields[field * kGroupSlots + lane];
  }
}

struct Queues {
  Queue flying;
  Queue sliding;

  /// Queues the lanes that have time left, and says which they are.
  FN Mask add(const Mover& mover, UInt slots, Mask valid) {
    const Mask unfinished = valid && mover.remaining > 0.0F;
    if (anyLane(unfinished)) {
      const Mask inAir = mover.particle.state == kFlying;
      flying.add(mover, slots, unfinished && inAir);
      sliding.add(mover, slots, unfinished && !inAir);
    }
    return unfinished;
  }
};

template <bool kInAir>
HWY_NOINLINE void runRound(StepKernel& kernel, Queues& queues, bool last, Ring ring, Ring contacts) {
  Queue& queue = kInAir ? queues.flying : queues.sliding;
  const int size = queue.restart();
  for (int first = 0; first < size; first += kLanes) {
    Mover mover = queue.moverAt(first);
    const UInt slots = queue.slotsAt(first);
    const Mask valid = laneNumbers() < static_cast<uint>(size - first);
    if constexpr (kInAir) {
      const StepKernel::Arc arc = kernel.flightOf(mover);
      const StepKernel::Probe probe = kernel.sweepProbe(mover, arc);
      const Mask untouched = valid && mover.particle.contactAge < 0.0F;
      kernel.sweepCell(mover, arc, probe, kernel.cellAhead(probe));
      if (contacts.floats != nullptr)
        scatter(mover.particle, slots, untouched && mover.particle.contactAge >= 0.0F, contacts);
    } else {
      const StepKernel::Probe probe = kernel.slideProbe(mover);
      kernel.slideCell(mover, probe, kernel.cellAhead(probe));
    }
    if (last) mover.remaining = 0.0F;
    scatter(mover.particle, slots, valid && !queues.add(mover, slots, valid), ring);
  }
}

}  // namespace

void stepSpan(const Plan& plan, const Span& span, float duration, Ring ring, Ring contacts) {
  thread_local Queues threadQueues;
  Queues& queues = threadQueues;
  StepKernel kernel(plan, span);
  const Pair usual = kernel.usualDecay(duration);
  for (SpanWalk walk(span, ring); !walk.done(); walk.next()) {
    float* fields = walk.fields();
    walk.prefetch();
    const Mover mover = kernel.beginStep(StepKernel::loadParticle(fields), walk.behind(), duration, usual);
    const Mask within = walk.within();
    if (walk.whole()) {
      StepKernel::storeParticle(mover.particle, fields);
    } else {
      scatter(mover.particle, walk.slots(), within, ring);
    }
    queues.add(mover, walk.slots(), within);
  }
  for (int round = 1; !queues.flying.empty() || !queues.sliding.empty(); ++round) {
    runRound<true>(kernel, queues, round >= kernel.kMaxRounds, ring, contacts);
    runRound<false>(kernel, queues, round >= kernel.kMaxRounds, ring, contacts);
  }
}

void weighSpan(const Plan& plan, const Span& span, double* masses) {
  SpanKernel kernel(plan, span);
  for (std::int64_t first = 0; first < span.indices.size(); first += kLanes) {
    const UInt behind = span.behindAt(span.indices.begin + first) - laneNumbers() * kernel.launcher.idStride;
    float diameters[kLanes];
    float densities[kLanes];
    store(kernel.diameterOf(behind), diameters);
    store(kernel.densityOf(behind), densities);
    for (int lane = 0; lane < kLanes && first + lane < span.indices.size(); ++lane) {
      const double diameter = diameters[lane];
      masses[first + lane] = std::numbers::pi / 6 * diameter * diameter * diameter * densities[lane];
    }
  }
}

}  // namespace lapilli::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace lapilli::cpu {

HWY_EXPORT(stepSpan);
HWY_EXPORT(weighSpan);

void stepSpan(const engine::Plan& plan, const engine::Span& span, float duration, Ring ring, Ring contacts) {
  HWY_DYNAMIC_DISPATCH(stepSpan)(plan, span, duration, ring, contacts);
}

void weighSpan(const engine::Plan& plan, const engine::Span& span, double* masses) {
  HWY_DYNAMIC_DISPATCH(weighSpan)(plan, span, masses);
}

}  // namespace lapilli::cpu
#endif
