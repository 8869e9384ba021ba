#include "pacer.hpp"

#include <algorithm>
#include <span>
#include <utility>

namespace lapilli {

using namespace engine;

namespace {

/// Keeping pace with the clock is not catching up: this many steps of everything are always allowed.
constexpr double kFreeSteps = 4;

/// What a step of one emitter costs before its first particle, in particle steps.
constexpr double kEmitterStep = 40;

/// Before anything is born.
constexpr std::int64_t kBeforeAll = -1;

int thinningOf(int tier) { return 1 << (2 * tier); }

/// The steps that the particles of `alive` take in the ticks after `from`, up to `to`.
double stepsBetween(const Plan& plan, const EmitterPlan& emitter, Interval alive, std::int64_t from,
                    std::int64_t to) {
  const std::int64_t samples = std::min<std::int64_t>(to - from, 16);
  double steps = 0;
  for (std::int64_t sample = 1; sample <= samples; ++sample) {
    const std::int64_t born = emitter.aliveAt(plan.timeOf(from + (to - from) * sample / samples)).end;
    steps += static_cast<double>(alive.within({0, born}).size()) * static_cast<double>(to - from) /
             static_cast<double>(samples);
  }
  return steps;
}

bool clearsAfter(const Plan& plan, std::size_t emitter, std::optional<std::int64_t> tick) {
  const Emitter& source = plan.emitters()[emitter].source();
  return tick &&
         (source.settings.quota || std::ranges::any_of(source.revisions, [&](const Revision& revision) {
            return revision.settings.quota || (revision.clear && revision.time >= plan.timeOf(*tick));
          }));
}

}  // namespace

Pacer::Pacer(Simulation& whole, Prices prices, Shard shard) : whole_(whole), prices_(prices), shard_(shard) {}

void Pacer::setSubsets(MakeSubset make, Prices prices) {
  makeSubset_ = std::move(make);
  subsetPrices_ = prices;
  dropSubsetsAfter(0);
}

void Pacer::setLeastThinning(int thinning) {
  for (leastTier_ = 0; leastTier_ + 1 < kTiers && thinningOf(leastTier_ + 1) <= thinning;) ++leastTier_;
}

void Pacer::dropSubsetsAfter(int tier) {
  std::ranges::generate(tiers_.begin() + tier + 1, tiers_.end(), [] { return Tier{}; });
}

Simulation* Pacer::existing(int tier) const { return tier == 0 ? &whole_ : tiers_[tier].subset.get(); }

std::shared_ptr<const Plan> Pacer::subsetPlan(int tier) const {
  const Plan& whole = whole_.plan();
  return std::make_shared<Plan>(whole, Shard{shard_.index, shard_.count * thinningOf(tier)});
}

void Pacer::setPlan(std::shared_ptr<const Plan> plan) {
  for (int tier = 0; tier < kTiers; ++tier) {
    // An approach leaves out what is cleared or over quota before its goal, and the edit may take that back.
    Simulation* simulation = existing(tier);
    for (std::size_t emitter = 0; tiers_[tier].goal && emitter < simulation->plan().emitters().size();
         ++emitter) {
      if (clearsAfter(simulation->plan(), emitter, simulation->tickOf(emitter)))
        simulation->approach(kBeforeAll, kBeforeAll);
    }
  }
  whole_.setPlan(std::move(plan));
  for (int tier = 1; tier < kTiers; ++tier) {
    // Taken out meanwhile, so that a failure leaves no subset of the old scene.
    Tier moved = std::exchange(tiers_[tier], {});
    if (moved.subset) moved.subset->setPlan(subsetPlan(tier));
    tiers_[tier] = std::move(moved);
  }
}

double Pacer::costOf(int tier, std::int64_t last, std::int64_t target) const {
  const Plan& plan = whole_.plan();
  const Simulation* simulation = tiers_[tier].goal > target ? nullptr : existing(tier);
  const Prices prices = tier == 0 ? prices_ : subsetPrices_;
  double cost = 0;
  std::int64_t passes = 0;
  for (std::size_t number = 0; number < plan.emitters().size(); ++number) {
    const EmitterPlan& emitter = plan.emitters()[number];
    const Interval alive = emitter.aliveAt(plan.timeOf(target));
    if (alive.empty()) continue;
    const std::int64_t from =
        plan.firstTick(emitter, alive, simulation != nullptr ? simulation->tickOf(number) : std::nullopt,
                       target) -
        1;
    if (from >= last) continue;
    cost += stepsBetween(plan, emitter, alive, from, last) * prices.step / thinningOf(tier) +
            kEmitterStep * static_cast<double>(last - from);
    passes = std::max(passes, last - from);
  }
  return cost + prices.pass * static_cast<double>(passes);
}

double Pacer::allowanceOf(int tier, std::int64_t target) const {
  // A slow frame is better than an empty one.
  if (tier > leastTier_) return tier == kTiers - 1 ? 8 * budget_ : budget_;
  const Plan& plan = whole_.plan();
  const Prices prices = tier == 0 ? prices_ : subsetPrices_;
  double step = prices.pass;
  for (const EmitterPlan& emitter : plan.emitters()) {
    step +=
        static_cast<double>(emitter.aliveAt(plan.timeOf(target)).size()) * prices.step / thinningOf(tier) +
        kEmitterStep;
  }
  return budget_ + kFreeSteps * step;
}

Pacer::Choice Pacer::take(int tier, std::int64_t target) {
  Tier& taken = tiers_[tier];
  if (existing(tier) == nullptr) taken.subset = makeSubset_(subsetPlan(tier));
  if (std::exchange(taken.goal, {}) > target) existing(tier)->approach(kBeforeAll, kBeforeAll);
  return {existing(tier), thinningOf(tier)};
}

bool Pacer::approach(int tier, std::int64_t target) {
  const double allowance = allowanceOf(tier, target);
  const std::int64_t end = std::max(target - lead_, std::min(target, kBeforeAll));
  std::int64_t last = end;
  if (budget_ > 0 && costOf(tier, end, target) > allowance) {
    // The first tick that costs more than the allowance, so that even the smallest one makes headway.
    for (std::int64_t low = kBeforeAll; last - low > 1;) {
      const std::int64_t middle = low + (last - low) / 2;
      (costOf(tier, middle, target) > allowance ? last : low) = middle;
    }
  }
  take(tier, target).simulation->approach(last, end);
  if (last < end) tiers_[tier].goal = end;
  return last == end;
}

bool Pacer::catchUp(std::int64_t target) { return approach(0, target); }

Pacer::Choice Pacer::choose(std::int64_t target, bool asFullAsPossible) {
  const bool backwards = target < std::exchange(lastTarget_, target);
  const int wanted = asFullAsPossible || budget_ == 0 ? 0 : leastTier_;
  std::array<double, kTiers> frames{};
  const auto reaches = [&](int tier) {
    frames[tier] = budget_ > 0 ? costOf(tier, target - lead_, target) / allowanceOf(tier, target) : 0;
    return frames[tier] <= 1;
  };
  int shown = wanted;
  while (shown < kTiers && !reaches(shown)) ++shown;
  if (shown == wanted) {
    dropSubsetsAfter(leastTier_);
    Choice choice = take(shown, target);
    choice.onPace = true;
    return choice;
  }

  // Work towards a time that the clock is running back from would be lost.
  if (!backwards) {
    const auto behind = std::span(frames).subspan(wanted, shown - wanted);
    const double least = std::ranges::min(behind);
    const auto fullest = std::ranges::find_if(behind, [&](double count) { return count <= 2 * least; });
    approach(wanted + static_cast<int>(fullest - behind.begin()), target);
  }
  // Meanwhile, more particles than are wanted look better than fewer.
  for (int tier = wanted - 1; tier >= 0; --tier) {
    if (existing(tier) != nullptr && reaches(tier)) return take(tier, target);
  }
  return shown < kTiers ? take(shown, target) : Choice{};
}

}  // namespace lapilli
