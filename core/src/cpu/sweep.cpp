// Fills the table that shaders/occlusion.glsl reads.
#include "cpu/kernels.hpp"

#define LAPILLI_VECTORS 1
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/sweep.cpp"
#include <hwy/foreach_target.h>

#include "cpu/kernel_lanes.hpp"

HWY_BEFORE_NAMESPACE();
namespace lapilli::cpu::HWY_NAMESPACE {
namespace {

#include "shaders/bearing.glsl"

constexpr float kNothingInTheWay = -1e20F;

/// Neighbouring rays, and the steepest ground that each has met.
struct Bundle {
  Real east, north;  ///< The larger is 1 or -1.
  Real firstRow;
  Real rowMetres;
  Real lastApproachRow;
  Real approachMetres;
  Real steepest;
};

/// The inverse of `bearingOf`.
FN Bundle bundleOf(const Fan& fan, std::int64_t firstRay) {
  const Horizon& horizon = fan.horizon;
  const Real ray = toReal(laneNumbers() + static_cast<uint>(firstRay));
  const Real bearing =
      wrapBearing((ray - 0.5F * horizon.lastRay) / horizon.raysPerBearing + horizon.middleBearing);
  const Real east = clamp(2.0F - abs(bearing), -1.0F, 1.0F);
  const Real north = clamp(2.0F - abs(wrapBearing(bearing - 2.0F)), -1.0F, 1.0F);
  const Mask eastWest = abs(east) >= abs(north);
  return {east,
          north,
          bySide(horizon.firstRow, east, north),
          select(eastWest, fan.rowMetres.x, fan.rowMetres.y),
          bySide(fan.lastApproachRow, east, north),
          select(eastWest, fan.approachMetres.x, fan.approachMetres.y),
          kNothingInTheWay};
}

/// Ground cannot matter where even the highest would be no steeper than what a ray has met.
FN void meet(GroundKernel& ground, Bundle& bundle, Real distance) {
  const Mask matters =
      distance > 1e-3F && ground.world.highest - ground.anchor.z > bundle.steepest * distance;
  if (!anyLane(matters)) return;
  const Real height =
      ground.cellAt({bundle.east * distance, bundle.north * distance, 0.0F}, 0.0F, 0.0F).height;
  bundle.steepest = select(matters, max(bundle.steepest, height / distance), bundle.steepest);
}

}  // namespace

void sweepRays(const Plan& plan, const Fan& fan, Interval rays, float* slopes) {
  GroundKernel ground(plan, fan.eye);
  const auto count = static_cast<int>(rays.size() / kLanes);
  Bundle bundles[Fan::kRaysPerTask / kLanes];
  for (int i = 0; i < count; ++i) bundles[i] = bundleOf(fan, rays.begin + i * kLanes);

  for (int row = -fan.approachRows; row <= static_cast<int>(fan.horizon.lastRow); ++row) {
    for (int i = 0; i < count; ++i) {
      Bundle& bundle = bundles[i];
      meet(ground, bundle,
           row > 0 ? bundle.firstRow + static_cast<float>(row - 1) * bundle.rowMetres
                   : bundle.lastApproachRow + static_cast<float>(row) * bundle.approachMetres);
      if (row >= 0)
        store(bundle.steepest,
              slopes + static_cast<std::size_t>(row) * fan.horizon.stride + rays.begin + i * kLanes);
    }
  }
}

float oneBearingOf(vec2 direction) {
  return hn::GetLane(bearingOf(direction.x, direction.y, max(abs(direction.x), abs(direction.y))).part[0]);
}

}  // namespace lapilli::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace lapilli::cpu {

HWY_EXPORT(sweepRays);
HWY_EXPORT(oneBearingOf);

void sweepRays(const engine::Plan& plan, const engine::Fan& fan, engine::Interval rays, float* slopes) {
  HWY_DYNAMIC_DISPATCH(sweepRays)(plan, fan, rays, slopes);
}

float bearingOf(engine::vec2 direction) { return HWY_DYNAMIC_DISPATCH(oneBearingOf)(direction); }

}  // namespace lapilli::cpu
#endif
