#include <fmt/format.h>
#include <fmt/ranges.h>

#include <map>
#include <set>

#include "scene/emission_json.hpp"

namespace lapilli {
namespace {

/// Each part of a loop is work in every frame for as long as its particles live.
constexpr double kShortestLoopSeconds = 0.001;

template <class TimedKey>
void checkTimes(const std::vector<TimedKey>& keys, std::optional<double> loopFrom, const KeyPath& path) {
  const auto early = std::ranges::is_sorted_until(keys, {}, &TimedKey::time);
  if (early != keys.end()) {
    KeyPath({path, "over_time"}, early - keys.begin())
        .refuse(fmt::format("The key at {} s follows one at {} s.", early->time, early[-1].time),
                "Put the keys in order of time.");
  }
  if (loopFrom && keys.back().time - *loopFrom < kShortestLoopSeconds) {
    KeyPath(path, "loop")
        .refuse(fmt::format("The loop lasts less than {} s.", kShortestLoopSeconds), "Add a later key.");
  }
}

void checkShape(const EmitterSettings& settings, const KeyPath& path) {
  const EmissionShape& shape = settings.shape;
  if (shape.innerRadius > shape.radius)
    path.refuse("The inner radius is greater than the radius.", "Make them equal for a shell.");
  if (shape.kind == EmissionShape::Kind::kRing && shape.width > 2 * shape.radius)
    path.refuse("The ring is wider than twice its radius.", "Narrow it, or use a disc.");
  if (!shape.points.empty() && !shape.offsets.empty())
    path.refuse("The shape has both points and offsets.", "Keep one of them.");
  if (!shape.points.empty() && !settings.path.keys.empty())
    path.refuse("A shape with fixed points cannot follow a path.", "Give its corners as offsets.");
}

/// Walks the chains of sub-emitters, each emitter once.
class ChainCheck {
 public:
  ChainCheck(const Scene& scene, const KeyPath& list)
      : emitters_(scene.emitters), list_(list), lengths_(emitters_.size()) {}

  /// The emitters in the longest chain that starts at one.
  int lengthFrom(std::size_t index) {
    if (lengths_[index] > 0) return lengths_[index];
    const Emitter& emitter = emitters_[index];
    const KeyPath path(list_, index);
    const KeyPath revisions(path, "revisions");
    chain_.push_back(emitter.name);
    int length = lengthThrough(emitter.settings, path);
    for (std::size_t i = 0; i < emitter.revisions.size(); ++i)
      length = std::max(length, lengthThrough(emitter.revisions[i].settings, {revisions, i}));
    chain_.pop_back();
    return lengths_[index] = length;
  }

 private:
  int lengthThrough(const EmitterSettings& settings, const KeyPath& parent) {
    const std::string& name = settings.onImpact.emit;
    if (name.empty()) return 1;
    const KeyPath path(parent, "on_impact.emit");
    for (std::size_t i = indices_.size(); i < emitters_.size(); ++i) indices_.emplace(emitters_[i].name, i);
    const auto child = indices_.find(name);
    if (child == indices_.end()) {
      path.refuse(fmt::format("There is no emitter named {}.", quote(name)),
                  "Add it to the scene, or stop emitting it first.");
    }
    if (const auto again = std::ranges::find(chain_, name); again != chain_.end()) {
      path.refuse(fmt::format("The sub-emitters form a cycle: {} -> {}.",
                              fmt::join(again, chain_.end(), " -> "), name),
                  "End the chain with an emitter that emits nothing on impact.");
    }
    const int above = static_cast<int>(chain_.size());
    const int below = above < kMaxGenerations ? lengthFrom(child->second) : 1;
    if (above + below > kMaxGenerations) {
      path.refuse(fmt::format("The chain of sub-emitters is more than {} long.", kMaxGenerations),
                  "Shorten it.");
    }
    if (emitted_.insert(child->second).second) checkNoQuota(child->second);
    return 1 + below;
  }

  void checkNoQuota(std::size_t index) const {
    const auto check = [](const EmitterSettings& settings, const KeyPath& path) {
      if (!settings.quota) return;
      KeyPath(path, "quota")
          .refuse("A sub-emitter has no quota of its own.", "Give it to the first emitter of the chain.");
    };
    const Emitter& emitter = emitters_[index];
    const KeyPath path(list_, index);
    const KeyPath revisions(path, "revisions");
    check(emitter.settings, path);
    for (std::size_t i = 0; i < emitter.revisions.size(); ++i)
      check(emitter.revisions[i].settings, {revisions, i});
  }

  const std::vector<Emitter>& emitters_;
  const KeyPath& list_;
  std::multimap<std::string_view, std::size_t> indices_;  ///< Filled when it is first needed.
  std::vector<int> lengths_;
  std::set<std::size_t> emitted_;
  std::vector<std::string_view> chain_;
};

}  // namespace

void checkEmission(const EmitterSettings& settings, const KeyPath& path) {
  checkShape(settings, {path, "shape"});
  const RateCurve& rate = settings.rateCurve;
  checkTimes(rate.keys, rate.loop ? std::optional(0.0) : std::nullopt, {path, "rate"});
  const EmitterPath& route = settings.path;
  checkTimes(route.keys, route.loop ? std::optional(route.keys.front().time) : std::nullopt, {path, "path"});
  if (settings.motion != Motion::kAnalytic) return;
  if (settings.body) {
    KeyPath(path, "drag")
        .refuse("Analytic motion has no closed form with quadratic drag.",
                R"(Write {"linear": k}, where k is gravity divided by the terminal speed.)");
  }
  if (!settings.onImpact.emit.empty()) {
    KeyPath(path, "on_impact.emit")
        .refuse("Analytic particles never hit anything.", R"(Use "motion": "simulated".)");
  }
  for (const auto& [key, used] : {std::pair{"buoyancy", settings.buoyancy.strength.high != 0},
                                  {"turbulence", settings.turbulence.strength != 0},
                                  {"max_speed", settings.maxSpeed.has_value()},
                                  {"force_glsl", !settings.forceGlsl.text.empty()}}) {
    if (!used) continue;
    KeyPath(path, key).refuse("Analytic motion has no closed form with this force.",
                              R"(Turn it off, or use "motion": "simulated".)");
  }
}

void checkBursts(const Emitter& emitter, const KeyPath& path) {
  const KeyPath list(path, "bursts");
  std::ptrdiff_t repeating = 0;
  for (std::size_t i = 0; i < emitter.bursts.size(); ++i) {
    const Burst& burst = emitter.bursts[i];
    const KeyPath place(list, i);
    if (burst.cycles > 1 && burst.interval == 0)
      place.refuse("The burst has cycles but no interval.", "Give the seconds between them.");
    if (burst.interval > 0 && ++repeating > kMaxRepeatingBursts) {
      place.refuse(fmt::format("More than {} bursts repeat.", kMaxRepeatingBursts),
                   "Share them among several emitters.");
    }
    if (!burst.particles.empty() && burst.count != std::ssize(burst.particles)) {
      place.refuse(
          fmt::format("The count is {}, but {} particles are given.", burst.count, burst.particles.size()),
          "Leave the count out.");
    }
  }
}

void checkSubEmitters(const Scene& scene, const KeyPath& list) {
  ChainCheck check(scene, list);
  for (std::size_t index = 0; index < scene.emitters.size(); ++index) check.lengthFrom(index);
}

}  // namespace lapilli
