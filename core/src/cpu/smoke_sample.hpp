#pragma once

#include "cpu/cpu_simulation.hpp"

namespace lapilli::cpu {

/// An exact subset of a scene's `lit` particles, stepped on the CPU so that `Sunlight` need not wait for a
/// GPU.
class SmokeSample {
 public:
  /// `whole` is the plan of `shard`.
  void setPlan(Shard shard, const engine::Plan& whole, const engine::Workers& workers);

  /// Null if nothing is lit, or if what is has forces that only a GL back end can run.
  [[nodiscard]] CpuSimulation* simulation() { return simulation_ ? &*simulation_ : nullptr; }

  /// How many particles each stands for.
  [[nodiscard]] int thinning() const { return thinning_; }

 private:
  std::optional<CpuSimulation> simulation_;
  int thinning_ = 1;
};

}  // namespace lapilli::cpu
