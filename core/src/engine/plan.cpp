#include "engine/plan.hpp"

#include <fmt/format.h>

#include <cmath>
#include <glm/common.hpp>
#include <lapilli/core/error.hpp>

#include "engine/appearance.hpp"
#include "engine/lineage.hpp"
#include "engine/top_speed.hpp"

namespace lapilli::engine {
namespace {

// About 3,000 years, where a double still tells steps of a millisecond apart.
constexpr double kLatestTime = 1e11;

// Metres. No terrain is wider.
constexpr double kFarthestReach = 1e7;

}  // namespace

Plan::Plan(std::shared_ptr<const Scene> shared, Terrain terrain, Shard shard, const Plan* earlier)
    : terrain_(std::move(terrain)), scene_(std::move(shared)), step_(scene_->step), sun_(scene_->sun) {
  const Scene& scene = *scene_;
  if (shard.index < 0 || shard.index >= shard.count) {
    throw badInput({.cause = fmt::format("There is no shard {} of {}.", shard.index, shard.count),
                    .remedy = "Count from 0."});
  }
  emitters_ = planEmitters(scene, terrain_, shard, *tables_);
  surroundings_ = Surroundings(scene, terrain_, *tables_);

  const vec2 range =
      earlier != nullptr ? vec2(earlier->world_.lowest, earlier->world_.highest) : heightRangeOf(terrain_);
  const double fastest = measureReach(scene, range);
  for (const EmitterPlan& emitter : emitters_) {
    for (const Style& style : emitter.styles()) noteLook(style, emitter.given().colored);
  }

  const auto travel = static_cast<float>(fastest * step_ + scene.gravity * step_ * step_ + 1e-3);
  ground_ = earlier != nullptr && earlier->world_.reach >= travel
                ? earlier->ground_
                : std::make_shared<PackedGround>(terrain_, range, earlier != nullptr ? 2 * travel : travel);
  world_ = ground_->world();
  world_.gravity = static_cast<float>(scene.gravity);
  world_.airDensity = static_cast<float>(scene.airDensity.value_or(-1));
  world_.altitude = static_cast<float>(terrain_.frame().origin().height -
                                       terrain_.layers().front().geoidHeight().value_or(0));
  world_.wind = windAt(scene, world_.altitude);
  world_.step = static_cast<float>(step_);
}

// Children may start wherever an earlier generation reaches.
double Plan::measureReach(const Scene& scene, vec2 groundRange) {
  double fastest = 0;
  Bounds reach;
  bounds_.resize(emitters_.size());
  for (int generation = 0; generation < kMaxGenerations; ++generation) {
    const Bounds parents = reach;
    for (const EmitterPlan& emitter : emitters_) {
      if (emitter.generation() != generation) continue;
      const GivenBurst& given = emitter.given();
      for (const Style& style : emitter.styles()) {
        const EmitterSettings& settings = emitter.settingsFor(style);
        Bounds start = style.birthplace.bounds;
        start.add(given.bounds);
        if (generation > 0) start = {parents.low + start.low, parents.high + start.high};
        // A shape or a path may pass through a hill, and what would start in it starts on it.
        if (style.launcher.emission != 0) start.high.z = std::max<double>(start.high.z, groundRange.y);
        const bool collides = style.launcher.analytic == 0;
        const TopSpeed speed =
            topSpeed(settings, scene, collides ? start.high.z - groundRange.x : kFarthestReach);
        const double life = std::max(settings.lifetime.high, given.life);
        const double extra =
            style.birthplace.lentSpeed + given.speed + scene.gravity * (life - settings.lifetime.high);
        const double range = std::min((speed.ever + extra) * life + 1, kFarthestReach);
        reach.add({start.low - range, start.high + range});
        bounds_[&emitter - emitters_.data()].add({start.low - range, start.high + range});
        if (collides) fastest = std::max(fastest, speed.likely + extra);
      }
    }
  }
  if (!emitters_.empty()) reach_ = {vec2(reach.low), vec2(reach.high)};
  return fastest;
}

void Plan::noteLook(const Style& style, bool givenColors) {
  hasLitSmoke_ |= style.appearance->lit != 0;
  hasShapes_ |= !style.round;
  if (!style.round) return;
  if (style.blend == Blend::kAlpha) {
    const std::optional<vec3> color = givenColors ? std::nullopt : onlyColorOf(*style.appearance);
    onlySmokeColor_ = !uses(Blend::kAlpha) || onlySmokeColor_ == color ? color : std::nullopt;
  }
  blends_[static_cast<int>(style.blend)] = true;
}

Instant Plan::instantOf(double time) const {
  if (!(std::abs(time) <= kLatestTime)) {
    throw badInput({.cause = fmt::format("The time {} s is not within {:g} s of the scene's start.", time,
                                         kLatestTime)});
  }
  const double tolerance = timeTolerance(time);
  const auto tick = static_cast<std::int64_t>(std::floor((time + tolerance) / step_));
  const double since = time - timeOf(tick);
  return {tick, since <= tolerance ? 0 : since};
}

Window Plan::restWindow(Instant instant) const {
  const double time = timeOf(instant.tick) + instant.sinceStep;
  return {timeOf(instant.tick), time, time};
}

std::int64_t Plan::firstTick(const EmitterPlan& emitter, Interval indices,
                             std::optional<std::int64_t> current, std::int64_t target) const {
  if (emitter.stateless()) return std::numeric_limits<std::int64_t>::max();
  const auto beforeBirth = static_cast<std::int64_t>(emitter.firstBirthOf(indices) / step_) - 1;
  return current && *current <= target ? std::max(*current + 1, beforeBirth) : beforeBirth;
}

std::optional<std::size_t> Plan::find(const EmitterPlan& emitter) const {
  const auto found = std::ranges::lower_bound(emitters_, emitter.identity(), {}, &EmitterPlan::identity);
  if (found == emitters_.end() || found->identity() != emitter.identity()) return {};
  return found - emitters_.begin();
}

bool Plan::continues(const Plan& earlier, const EmitterPlan& emitter, const EmitterPlan& ancestor,
                     std::int64_t tick) const {
  return step_ == earlier.step_ && world_.wind == earlier.world_.wind &&
         world_.gravity == earlier.world_.gravity && world_.airDensity == earlier.world_.airDensity &&
         surroundings_ == earlier.surroundings_ && emitter.agreesUntil(ancestor, timeOf(tick));
}

}  // namespace lapilli::engine
