#pragma once

#include <array>
#include <lapilli/core/particle.hpp>
#include <memory>
#include <optional>

#include "engine/emitter_plan.hpp"
#include "engine/packed_ground.hpp"
#include "engine/surroundings.hpp"

namespace lapilli::engine {

/// A scene time as the last whole step and the seconds since.
struct Instant {
  std::int64_t tick = 0;
  double sinceStep = 0;
};

/// A horizontal box in the scene's frame.
struct Extent {
  vec2 low{0};
  vec2 high{0};
};

/// A scene on its terrain, checked and turned into what the kernel reads. Immutable.
class Plan {
 public:
  /// Takes the packed ground from `earlier`, a plan on the same terrain, where it can.
  Plan(Scene scene, Terrain terrain, Shard shard, const Plan* earlier = nullptr)
      : Plan(std::make_shared<const Scene>(std::move(scene)), std::move(terrain), shard, earlier) {}

  /// Another shard of the same scene.
  Plan(const Plan& other, Shard shard) : Plan(other.scene_, other.terrain_, shard, &other) {}

  [[nodiscard]] const Scene& scene() const { return *scene_; }
  [[nodiscard]] const Terrain& terrain() const { return terrain_; }
  [[nodiscard]] const std::shared_ptr<const PackedGround>& ground() const { return ground_; }
  [[nodiscard]] std::shared_ptr<const Tables> sharedTables() const { return tables_; }
  [[nodiscard]] const Tables* tables() const { return tables_.get(); }
  [[nodiscard]] const Surroundings& surroundings() const { return surroundings_; }
  [[nodiscard]] const World& world() const { return world_; }
  [[nodiscard]] const std::string& file() const { return scene_->file; }

  /// In order of name, and then of id.
  [[nodiscard]] std::span<const EmitterPlan> emitters() const { return emitters_; }

  [[nodiscard]] const Sun& sun() const { return sun_; }

  /// Whether any style is `lit`, or is not round.
  [[nodiscard]] bool hasLitSmoke() const { return hasLitSmoke_; }
  [[nodiscard]] bool hasShapes() const { return hasShapes_; }

  [[nodiscard]] bool hasRound() const { return uses(Blend::kAlpha) || uses(Blend::kAdditive); }

  /// Of round styles.
  [[nodiscard]] bool uses(Blend blend) const { return blends_[static_cast<int>(blend)]; }

  /// The colour of all round `alpha` particles, if they have only one.
  [[nodiscard]] std::optional<vec3> onlySmokeColor() const { return onlySmokeColor_; }

  /// No particle leaves this box.
  [[nodiscard]] Extent reach() const { return reach_; }

  /// Nor does one of an emitter leave this one.
  [[nodiscard]] const Bounds& boundsOf(std::size_t emitter) const { return bounds_[emitter]; }

  [[nodiscard]] double timeOf(std::int64_t tick) const { return static_cast<double>(tick) * step_; }
  [[nodiscard]] Instant instantOf(double time) const;

  /// The step that ends at `tick`, on the way to `target`.
  [[nodiscard]] Window stepWindow(std::int64_t tick, std::int64_t target) const {
    return {timeOf(tick - 1), timeOf(tick), timeOf(target), true};
  }

  /// From an instant's whole step to the instant itself.
  [[nodiscard]] Window restWindow(Instant instant) const;

  /// Calls `visit(emitter's number, span)` for the particles that may be alive at an instant.
  void forEachSpanAt(Instant instant, const auto& visit) const {
    const Window window = restWindow(instant);
    std::vector<Span> spans;
    for (std::size_t number = 0; number < emitters_.size(); ++number) {
      spans.clear();
      emitters_[number].addSpans(emitters_[number].aliveAt(window.to), window, spans);
      for (const Span& span : spans) visit(number, span);
    }
  }

  /// The first step to take for `indices` on the way to `target`, from state that is valid at `current`.
  [[nodiscard]] std::int64_t firstTick(const EmitterPlan& emitter, Interval indices,
                                       std::optional<std::int64_t> current, std::int64_t target) const;

  /// Which of `emitters()` carries on one of another plan.
  [[nodiscard]] std::optional<std::size_t> find(const EmitterPlan& emitter) const;

  /// Whether the state of `ancestor` in the `earlier` plan, at `tick`, is also right for `emitter` in this.
  [[nodiscard]] bool continues(const Plan& earlier, const EmitterPlan& emitter, const EmitterPlan& ancestor,
                               std::int64_t tick) const;

 private:
  Plan(std::shared_ptr<const Scene> shared, Terrain terrain, Shard shard, const Plan* earlier);

  /// Sets `reach_`, and says how fast the particles that collide are likely to get.
  double measureReach(const Scene& scene, vec2 groundRange);
  void noteLook(const Style& style, bool givenColors);

  Terrain terrain_;
  std::shared_ptr<const Scene> scene_;
  double step_;
  std::vector<EmitterPlan> emitters_;
  std::shared_ptr<const PackedGround> ground_;
  std::shared_ptr<Tables> tables_ = std::make_shared<Tables>();
  Surroundings surroundings_;
  World world_{};
  Extent reach_;
  std::vector<Bounds> bounds_;
  Sun sun_;
  bool hasLitSmoke_ = false;
  bool hasShapes_ = false;
  std::array<bool, 2> blends_{};
  std::optional<vec3> onlySmokeColor_;
};

}  // namespace lapilli::engine
