#include "particles/mrt_simulation.hpp"

#include <lapilli/core/error.hpp>

#include "engine/memory_limit.hpp"

namespace lapilli::particles {

using namespace engine;

namespace {

// A driver queues a long seek whole, and may hold its memory or give up on it.
constexpr int kStepsPerFlush = 32;

/// Defines that leave out of the shader what no emitter uses.
std::vector<std::string> featuresOf(const Plan& plan) {
  const auto define = [&](const char* name, const auto& needs) {
    const bool needed = std::ranges::any_of(plan.emitters(), [&](const EmitterPlan& emitter) {
      return std::ranges::any_of(emitter.styles(), needs, &Style::launcher);
    });
    return std::string(name) + (needed ? " true" : " false");
  };
  return {define("VARIED_LIFETIME", [](const Launcher& one) { return one.lifetime.y != 0; }),
          define("VARIED_RESTITUTION", [](const Launcher& one) { return one.restitution.y != 0; }),
          define("VARIED_FRICTION", [](const Launcher& one) { return one.friction.y != 0; }),
          define("VARIED_DRAG", [](const Launcher& one) { return one.drag.y != 0; }),
          define("STIFF_DRAG",
                 [&](const Launcher& one) { return (one.drag.x + one.drag.y) * plan.world().step > 0.24F; })};
}

}  // namespace

MrtSimulation::Target::Target(const SlotLayout& layout)
    : textures(layout), framebuffer(gl::makeFramebuffer({textures.positions, textures.velocities})) {}

MrtSimulation::MrtSimulation(std::shared_ptr<const Plan> plan, KernelInputs& inputs)
    : inputs_(inputs),
      vertexArray_(gl::makeVertexArray()),
      instanceBuffer_(gl::makeBuffer(GL_ARRAY_BUFFER, sizeof(Instance), nullptr, GL_STREAM_DRAW)) {
  for (GLuint attribute = 0; attribute < sizeof(Instance) / sizeof(glm::uvec4); ++attribute) {
    glEnableVertexAttribArray(attribute);
    glVertexAttribIPointer(attribute, 4, GL_UNSIGNED_INT, sizeof(Instance),
                           reinterpret_cast<const void*>(attribute * sizeof(glm::uvec4)));
    glVertexAttribDivisor(attribute, 1);
  }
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
  std::vector<std::string> features = featuresOf(*plan);
  gl::Program program;
  if (features != features_) {
    program = inputs_.makeProgram(
        *plan,
        {.vertex = {"step.vert.glsl"},
         .fragment = kernelFiles("step_inputs.glsl", {"flight.glsl", "contact.glsl", "step.frag.glsl"}),
         .defines = features});
  }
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
  if (program != 0) program_ = std::move(program);
  features_ = std::move(features);
  plan_ = std::move(plan);
}

void MrtSimulation::bindPass(float duration) {
  inputs_.bind(*plan_);
  glUseProgram(program_);
  gl::setUniform(program_, "duration", duration);
  gl::setUniform(program_, "stateSize", vec2(layout_.width(), layout_.height()));
  glBindVertexArray(vertexArray_);
  glBindBuffer(GL_ARRAY_BUFFER, instanceBuffer_);
  glViewport(0, 0, layout_.width(), layout_.height());
  glDisable(GL_BLEND);
}

void MrtSimulation::addInstances(std::size_t emitter, Interval indices, const Window& window) {
  spans_.clear();
  plan_->emitters()[emitter].addSpans(indices, window, spans_);
  for (const Span& span : spans_) {
    layout_.forEachRectangle(emitter, span.indices,
                             [&](std::int64_t index, int x, int y, int width, int height) {
                               instances_.push_back({{x, y, x + width, y + height},
                                                     {y * layout_.width() + x, span.behindAt(index), 0, 0},
                                                     span.births,
                                                     span.style->launcher});
                             });
  }
}

void MrtSimulation::drawInstances() {
  glBindFramebuffer(GL_FRAMEBUFFER, next_.framebuffer);
  current_.textures.bind();
  glBufferData(GL_ARRAY_BUFFER, static_cast<GLsizeiptr>(instances_.size() * sizeof(Instance)),
               instances_.data(), GL_STREAM_DRAW);
  glDrawArraysInstanced(GL_TRIANGLE_STRIP, 0, 4, static_cast<GLsizei>(instances_.size()));
  instances_.clear();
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
  if (first <= last) bindPass(plan_->world().step);
  for (std::int64_t tick = first; tick <= last; ++tick) {
    for (std::size_t emitter = 0; emitter < alive.size(); ++emitter)
      addInstances(emitter, alive[emitter], plan_->stepWindow(tick, target));
    if (instances_.empty()) continue;
    drawInstances();
    std::swap(current_, next_);
    if ((tick - first) % kStepsPerFlush == kStepsPerFlush - 1) glFlush();
  }
  tick_ = last;
}

// The part step goes into the spare pair of textures, which is not swapped in.
void MrtSimulation::read(std::size_t emitter, Interval indices, Instant instant,
                         std::span<Stored> particles) {
  bindPass(static_cast<float>(instant.sinceStep));
  addInstances(emitter, indices, plan_->restWindow(instant));
  if (instances_.empty()) return;
  drawInstances();

  std::array<std::vector<vec4>, 2> texels;
  for (GLenum attachment = 0; attachment < texels.size(); ++attachment) {
    texels[attachment].resize(particles.size());
    glReadBuffer(GL_COLOR_ATTACHMENT0 + attachment);
    layout_.forEachRectangle(emitter, indices, [&](std::int64_t index, int x, int y, int width, int height) {
      glReadPixels(x, y, width, height, GL_RGBA, GL_FLOAT, &texels[attachment][index - indices.begin]);
    });
  }
  for (std::size_t i = 0; i < particles.size(); ++i)
    particles[i] = {texels[0][i], texels[0][i].w, texels[1][i], texels[1][i].w};
}

}  // namespace lapilli::particles
