#pragma once

#include "particles/step_pass.hpp"

namespace lapilli::particles {

/// Steps every emitter in one fragment pass with two render targets, between two pairs of textures.
///
/// The pass is one instanced draw that covers only living particles. Nothing is read back, except by
/// `particlesAt`.
class MrtSimulation final : public engine::Simulation {
 public:
  MrtSimulation(std::shared_ptr<const engine::Plan> plan, KernelInputs& inputs);

  void setPlan(std::shared_ptr<const engine::Plan> plan) override;
  void seek(engine::Instant instant) override { approach(instant.tick, instant.tick); }
  void approach(std::int64_t last, std::int64_t target) override;
  [[nodiscard]] std::optional<std::int64_t> tickOf(std::size_t) const override { return tick_; }

  [[nodiscard]] const SlotLayout& layout() const { return layout_; }
  [[nodiscard]] const StateTextures& state() const { return current_.textures; }

 private:
  using Target = StateTarget;

  void read(std::size_t emitter, engine::Interval indices, engine::Instant instant,
            std::span<engine::Stored> particles) override;
  [[nodiscard]] bool canContinue(const engine::Plan& plan) const;
  [[nodiscard]] bool fits(const engine::Plan& plan) const;
  void copyState(const engine::Plan& plan, const SlotLayout& layout, const StateTextures& textures) const;
  void addInstances(std::size_t emitter, engine::Interval indices, const engine::Window& window);

  KernelInputs& inputs_;
  StepPass pass_;
  SlotLayout layout_;
  Target current_;
  Target next_;
  std::optional<std::int64_t> tick_;
  std::vector<engine::Span> spans_;
};

}  // namespace lapilli::particles
