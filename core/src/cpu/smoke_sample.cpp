#include "cpu/smoke_sample.hpp"

#include <bit>
#include <lapilli/core/cost.hpp>
#include <lapilli/core/scene_walk.hpp>
#include <set>
#include <utility>

namespace lapilli::cpu {
namespace {

constexpr double kMostParticles = 32768;

bool isLit(const Emitter& emitter) {
  return emitter.settings.lit ||
         std::ranges::any_of(emitter.revisions, &EmitterSettings::lit, &Revision::settings);
}

/// The lit emitters alone, unless one of them is born of another's impacts.
Scene litPartOf(Scene scene) {
  std::set<std::string> children;
  forEachSettings(scene, [&](const EmitterSettings& settings) { children.insert(settings.onImpact.emit); });
  if (std::ranges::any_of(scene.emitters,
                          [&](const Emitter& one) { return isLit(one) && children.contains(one.name); }))
    return scene;
  std::erase_if(scene.emitters, std::not_fn(isLit));
  forEachSettings(scene, [](EmitterSettings& settings) { settings.onImpact.emit.clear(); });
  return scene;
}

}  // namespace

void SmokeSample::setPlan(Shard shard, const engine::Plan& whole, const engine::Workers& workers) {
  if (!whole.hasLitSmoke()) return simulation_.reset();
  const Scene lit = litPartOf(whole.scene());
  bool hooked = false;
  forEachSettings(lit, [&](const EmitterSettings& settings) { hooked |= !settings.forceGlsl.text.empty(); });
  const auto thinning = static_cast<int>(
      std::bit_ceil(static_cast<unsigned>(mostAlive(lit) / shard.count / kMostParticles) + 1));
  if (hooked || std::exchange(thinning_, thinning) != thinning) simulation_.reset();
  if (hooked) return;
  auto plan = std::make_shared<engine::Plan>(lit, whole.terrain(), Shard{shard.index, shard.count * thinning},
                                             &whole);
  if (simulation_) {
    simulation_->setPlan(std::move(plan));
  } else {
    simulation_.emplace(std::move(plan), workers);
  }
}

}  // namespace lapilli::cpu
