#pragma once

#include "engine/cohort.hpp"
#include "particles/step_pass.hpp"

namespace lapilli::particles {

/// Runs cohorts through the `mrt` pass. Impacts take a run of their own, in which contact ends a particle.
class MrtRunner final : public engine::CohortRunner {
 public:
  MrtRunner(const engine::Plan& plan, KernelInputs& inputs);

  [[nodiscard]] std::int64_t slots() const { return layout_.capacityOf(0); }

 private:
  void follow(const engine::Cohort& cohort, engine::Instant instant, std::span<engine::Stored> last,
              std::span<engine::Stored> contacts) override;
  void step(const engine::Cohort& cohort, const engine::Window& window, float duration) override;
  engine::Interval moving(const engine::Cohort& cohort) override;

  StepPass pass_;
  SlotLayout layout_;
  StateTarget current_;
  StateTarget next_;
  bool endOnContact_ = false;
  std::vector<engine::Span> spans_;
};

}  // namespace lapilli::particles
