#include "particles/mrt_simulation.hpp"

#include <lapilli/core/error.hpp>

#include "engine/memory_limit.hpp"

namespace lapilli::particles {

using namespace engine;

namespace {

// A driver queues a long seek whole, and may hold its memory or give up on it.
constexpr int kStepsPerFlush = 32;

}  // namespace

MrtSimulation::MrtSimulation(std::shared_ptr<const Plan> plan, KernelInputs& inputs)
    : inputs_(inputs), pass_(inputs) {
  setPlan(std::move(plan));
}

bool MrtSimulation::canContinue(const Plan& plan) const {
  return tick_ && std::ranges::all_of(plan.emitters(), [&](const EmitterPlan& emitter) {
           const std::optional<std::size_t> ancestor = plan_->find(emitter.source().name);
           return ancestor ? plan.continues(*plan_, emitter, plan_->emitters()[*ancestor], *tick_)
                           : emitter.aliveAt(plan.timeOf(*tick_)).empty();
         });
}

bool MrtSimulation::fits(const Plan& plan) const {
  if (!plan_ || plan.emitters().size() != plan_->emitters().size()) return false;
  for (std::size_t number = 0; number < plan.emitters().size(); ++number) {
    const EmitterPlan& emitter = plan.emitters()[number];
    if (emitter.capacity() > layout_.capacityOf(number) || plan_->find(emitter.source().name) != number)
      return false;
  }
  return true;
}

void MrtSimulation::copyState(const Plan& plan, const SlotLayout& layout,
                              const StateTextures& textures) const {
  glBindFramebuffer(GL_READ_FRAMEBUFFER, current_.framebuffer);
  for (std::size_t number = 0; number < plan.emitters().size(); ++number) {
    const std::optional<std::size_t> ancestor = plan_->find(plan.emitters()[number].source().name);
    if (!ancestor) continue;
    const Interval alive = plan_->emitters()[*ancestor].aliveAt(plan_->timeOf(*tick_));
    for (GLenum attachment = 0; attachment < 2; ++attachment) {
      glReadBuffer(GL_COLOR_ATTACHMENT0 + attachment);
      gl::bindTexture(0, attachment == 0 ? textures.positions : textures.velocities);
      layout_.forEachRow(*ancestor, alive, [&](std::int64_t first, int fromX, int fromY, int length) {
        layout.forEachRow(number, {first, first + length}, [&](std::int64_t index, int x, int y, int width) {
          glCopyTexSubImage2D(GL_TEXTURE_2D, 0, x, y, fromX + static_cast<int>(index - first), fromY, width,
                              1);
        });
      });
    }
  }
}

void MrtSimulation::setPlan(std::shared_ptr<const Plan> plan) {
  const bool continues = canContinue(*plan);
  if (!fits(*plan)) {
    if (inputs_.capabilities().software) requireMemory(*plan, 2 * sizeof(Stored));
    // A scene that was edited once will be again.
    SlotLayout layout(*plan, inputs_.capabilities(), plan_ != nullptr);
    Target current(layout);
    Target next(layout);
    if (continues) copyState(*plan, layout, current.textures);
    current_ = std::move(current);
    next_ = std::move(next);
    layout_ = std::move(layout);
  }
  if (!continues) tick_.reset();
  pass_.prepare(*plan);
  plan_ = std::move(plan);
}

void MrtSimulation::addInstances(std::size_t emitter, Interval indices, const Window& window) {
  spans_.clear();
  plan_->emitters()[emitter].addSpans(indices, window, spans_);
  for (const Span& span : spans_) pass_.add(layout_, emitter, span, span.style->launcher);
}

void MrtSimulation::approach(std::int64_t last, std::int64_t target) {
  if (tick_ && *tick_ <= target) last = std::max(last, *tick_);
  std::vector<Interval> alive;
  std::int64_t first = target + 1;
  for (const EmitterPlan& emitter : plan_->emitters()) {
    alive.push_back(emitter.aliveAt(plan_->timeOf(target)));
    if (!alive.back().empty())
      first = std::min(first, plan_->firstTick(emitter, alive.back(), tick_, target));
  }
  tick_.reset();
  if (first <= last) pass_.bind(*plan_, layout_, plan_->world().step);
  for (std::int64_t tick = first; tick <= last; ++tick) {
    for (std::size_t emitter = 0; emitter < alive.size(); ++emitter)
      addInstances(emitter, alive[emitter], plan_->stepWindow(tick, target));
    if (!pass_.draw(current_, next_)) continue;
    std::swap(current_, next_);
    if ((tick - first) % kStepsPerFlush == kStepsPerFlush - 1) glFlush();
  }
  tick_ = last;
}

// The part step goes into the spare pair of textures, which is not swapped in.
void MrtSimulation::read(std::size_t emitter, Interval indices, Instant instant,
                         std::span<Stored> particles) {
  pass_.bind(*plan_, layout_, static_cast<float>(instant.sinceStep));
  addInstances(emitter, indices, plan_->restWindow(instant));
  if (pass_.draw(current_, next_)) next_.read(layout_, emitter, indices, particles);
}

}  // namespace lapilli::particles
