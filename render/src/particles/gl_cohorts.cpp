#include "particles/gl_cohorts.hpp"

namespace lapilli::particles {

using namespace engine;

GlRunner::GlRunner(const Plan& plan, Backend backend, KernelInputs& inputs)
    : CohortRunner(plan, 128),
      // Enough to fill a GPU, or to stay in a processor's cache.
      pool_(makePool(backend, inputs, SlotLayout(inputs.capabilities().software ? 256 : 1024))) {
  pool_->allowAnyEnding();
  pool_->prepare(plan);
}

void GlRunner::follow(const Cohort& cohort, Instant instant, std::span<Stored> last,
                      std::span<Stored> contacts) {
  const auto runInto = [&](std::span<Stored> particles, bool endOnContact) {
    endOnContact_ = endOnContact;
    live(cohort, instant);
    pool_->read(0, cohort.indices, particles);
  };
  runInto(last, false);
  if (contacts.empty()) return;
  const auto ends = [](const Style& style) { return style.launcher.restitution.x < 0; };
  if (std::ranges::all_of(cohort.emitter->styles(), ends)) {
    std::ranges::copy(last, contacts.begin());
  } else {
    runInto(contacts, true);
  }
}

// A slot that is no longer drawn must be alike in both of a pair of buffers, so the kernel ends each particle
// itself, and it is drawn for a few steps more.
void GlRunner::step(const Cohort& cohort, const Window& window, float duration) {
  constexpr float kOlderThanAny = 1e12F;
  const float step = plan_.world().step;
  spans_.clear();
  cohort.emitter->addSpans(cohort.indices,
                           {window.from, window.to, window.aliveAt - kGraceSteps * double{step}}, spans_);
  for (const Span& span : spans_) {
    Launcher launcher = span.style->launcher;
    if (endOnContact_) launcher.restitution = {-1, 0};
    // A lineage always ends its particles itself.
    const bool own = launcher.ancestry == 0;
    if (own && launcher.lifetime.y == 0) launcher.lifetime = {launcher.lifetime.x + step, 1e-30F};
    const std::int64_t firstAlive =
        own ? cohort.emitter->aliveAt(window.aliveAt, span.run).begin : span.indices.begin;
    if (Span ended = span.part({span.indices.begin, firstAlive}); !ended.indices.empty()) {
      ended.births.newestAge = kOlderThanAny;
      pool_->add(0, ended, launcher);
    }
    if (firstAlive < span.indices.end) pool_->add(0, span.part({firstAlive, span.indices.end}), launcher);
  }
  pool_->step(plan_, duration);
}

Interval GlRunner::moving(const Cohort& cohort) {
  std::vector<Stored> particles(cohort.indices.size());
  pool_->read(0, cohort.indices, particles);
  return movingAmong(cohort.indices,
                     [&](std::int64_t index) { return particles[index - cohort.indices.begin].state; });
}

}  // namespace lapilli::particles
