// The shared kernel on SIMD lanes. Its text is included in a class, so that GLSL's globals become members.
#if defined(LAPILLI_CPU_KERNEL_LANES_HPP) == defined(HWY_TARGET_TOGGLE)
#ifdef LAPILLI_CPU_KERNEL_LANES_HPP
#undef LAPILLI_CPU_KERNEL_LANES_HPP
#else
#define LAPILLI_CPU_KERNEL_LANES_HPP
#endif

#include "cpu/lanes.hpp"
#include "cpu/ring.hpp"

HWY_BEFORE_NAMESPACE();
namespace lapilli::cpu::HWY_NAMESPACE {

struct GroundKernel {
  const World& world;
  const float* heights;

  FN GroundKernel(const Plan& plan, vec3 point)
      : world(plan.world()), heights(plan.ground()->values().data()) {
    anchorAt(point);
  }

#include "shaders/ground.glsl"
#include "shaders/maths.glsl"
};

struct SpanKernel : GroundKernel {
  Launcher launcher;
  Births births;

  FN SpanKernel(const Plan& plan, const Span& span)
      : GroundKernel(plan, span.style->launcher.anchor),
        launcher(span.style->launcher),
        births(span.births) {}

#include "shaders/birth.glsl"

  /// Reads lanes whose fields lie `stride` floats apart.
  static FN Particle loadParticle(const float* from, int stride = kGroupSlots) {
    return {{load(from), load(from + stride), load(from + 2 * stride)},
            load(from + 3 * stride),
            {load(from + 4 * stride), load(from + 5 * stride), load(from + 6 * stride)},
            load(from + 7 * stride)};
  }

  /// Calls `visit(number, value)` for each field, in the order of `Stored`.
  template <class Visit>
  static FN void forEachField(const Particle& particle, Visit visit) {
    visit(0, particle.position.x);
    visit(1, particle.position.y);
    visit(2, particle.position.z);
    visit(3, particle.state);
    visit(4, particle.velocity.x);
    visit(5, particle.velocity.y);
    visit(6, particle.velocity.z);
    visit(7, particle.contactAge);
  }
};

/// Walks a span's slots a vector at a time. The first and last vectors may hold lanes of other spans.
class SpanWalk {
 public:
  FN SpanWalk(const Span& span, Ring ring)
      : ring_(ring),
        position_(-static_cast<int>(span.indices.begin % kLanes)),
        size_(static_cast<int>(span.indices.size())),
        slot_((span.indices.begin + position_) % ring.capacity),
        firstBehind_(span.firstBehind),
        idStride_(span.style->launcher.idStride) {}

  [[nodiscard]] FN bool done() const { return position_ >= size_; }
  [[nodiscard]] FN bool whole() const { return position_ >= 0 && position_ + kLanes <= size_; }
  [[nodiscard]] FN float* fields() const { return ring_.fieldsOf(slot_); }
  [[nodiscard]] FN UInt slots() const { return laneNumbers() + static_cast<uint>(slot_); }
  [[nodiscard]] FN Mask within() const {
    return !(positions() < 0U) && positions() < static_cast<uint>(size_);
  }
  [[nodiscard]] FN UInt behind() const { return firstBehind_ - positions() * idStride_; }

  FN void next() {
    position_ += kLanes;
    slot_ = slot_ + kLanes == ring_.capacity ? 0 : slot_ + kLanes;
  }

 private:
  [[nodiscard]] FN UInt positions() const { return laneNumbers() + static_cast<uint>(position_); }

  Ring ring_;
  int position_;
  int size_;
  std::int64_t slot_;
  uint firstBehind_;
  uint idStride_;
};

}  // namespace lapilli::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
