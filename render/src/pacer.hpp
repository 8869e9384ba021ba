#pragma once

#include <array>

#include "engine/simulation.hpp"

namespace lapilli {

/// Keeps the stepping in a frame within a budget, however the clock moves.
///
/// Beside the whole simulation it runs exact subsets of 1 particle in 4, 16 and so on. A frame shows the
/// fullest that can reach its time. What is left of the budget brings a fuller one part of the way.
class Pacer {
 public:
  /// What a simulation's work costs, in steps of one particle on the CPU.
  struct Prices {
    double step = 1;
    double pass = 0;  ///< For each tick, whatever the count.
  };

  /// What to draw.
  struct Choice {
    engine::Simulation* simulation = nullptr;  ///< None if even the thinnest subset is out of reach.
    int thinning = 0;
    bool onPace = false;  ///< It is what is wanted, and nothing else is catching up.
  };

  using MakeSubset = std::function<std::unique_ptr<engine::Simulation>(std::shared_ptr<const engine::Plan>)>;

  Pacer(engine::Simulation& whole, Prices prices, Shard shard);

  /// Says where subsets run, and drops those that there are.
  void setSubsets(MakeSubset make, Prices prices);

  /// Frames are to show at most one particle in `thinning`, rounded down to a power of 4, once such a subset
  /// has caught up. It counts only under a budget.
  void setLeastThinning(int thinning);

  /// 0 is no limit.
  void setBudget(std::int64_t steps) { budget_ = static_cast<double>(steps); }

  /// Stops catching up this many ticks short, for a frame that must see the particles on the rest of the way.
  void setLead(std::int64_t ticks) { lead_ = ticks; }

  /// Gives the whole simulation a new plan, and the subsets theirs.
  void setPlan(std::shared_ptr<const engine::Plan> plan);

  /// The caller is to seek the choice to `target`.
  [[nodiscard]] Choice choose(std::int64_t target, bool asFullAsPossible);

  /// The same without a budget.
  Choice chooseWhole(std::int64_t target) { return take(0, target); }

  /// Spends one budget on the whole simulation, and says whether it has reached `target`.
  bool catchUp(std::int64_t target);

 private:
  static constexpr int kTiers = 7;

  struct Tier {
    std::unique_ptr<engine::Simulation> subset;
    std::optional<std::int64_t> goal;  ///< Of an unfinished approach, before which its state is no good.
  };

  [[nodiscard]] engine::Simulation* existing(int tier) const;
  [[nodiscard]] std::shared_ptr<const engine::Plan> subsetPlan(int tier) const;
  [[nodiscard]] double costOf(int tier, std::int64_t last, std::int64_t target) const;
  [[nodiscard]] double allowanceOf(int tier, std::int64_t target) const;
  void dropSubsetsAfter(int tier);
  Choice take(int tier, std::int64_t target);
  bool approach(int tier, std::int64_t target);

  engine::Simulation& whole_;
  Prices prices_;
  Shard shard_;
  MakeSubset makeSubset_;
  Prices subsetPrices_;
  int leastTier_ = 0;
  double budget_ = 0;
  std::int64_t lead_ = 0;
  std::array<Tier, kTiers> tiers_;
  std::int64_t lastTarget_ = 0;
};

}  // namespace lapilli
