#include "particles/step_pass.hpp"

namespace lapilli::particles {

using namespace engine;

namespace {

/// Defines that leave out of the shader what no emitter uses.
std::vector<std::string> featuresOf(const Plan& plan, bool anyEnding) {
  const auto define = [&](const char* name, const auto& needs) {
    const bool needed = std::ranges::any_of(plan.emitters(), [&](const EmitterPlan& emitter) {
      return std::ranges::any_of(emitter.styles(), needs, &Style::launcher);
    });
    return std::string(name) + (needed ? " true" : " false");
  };
  const auto stiff = [&](const Launcher& one) {
    return one.density.x != 0 || one.drag.y < 0 || (one.drag.x + one.drag.y) * plan.world().step > 0.24F;
  };
  return {
      define("VARIED_LIFETIME", [&](const Launcher& one) { return anyEnding || one.lifetime.y != 0; }),
      define("VARIED_RESTITUTION", [](const Launcher& one) { return one.restitution.y != 0; }),
      define("VARIED_FRICTION", [](const Launcher& one) { return one.friction.y != 0; }),
      define("VARIED_DRAG", [](const Launcher& one) { return one.drag.y != 0; }),
      define("STIFF_DRAG", stiff),
      define("DISTRIBUTIONS", [&](const Launcher&) { return plan.tables()->values().size() > kAirKnots; }),
      define("BODIES", [](const Launcher& one) { return one.density.x != 0; }),
      define("ROUGHNESS", [](const Launcher& one) { return one.roughness != 0; }),
      define("TANGENTIAL_RESTITUTION", [](const Launcher& one) { return one.tangentialRestitution.x >= 0; }),
      define("ENDS_ON_CONTACT", [&](const Launcher& one) { return anyEnding || one.restitution.x < 0; })};
}

}  // namespace

StateTarget::StateTarget(const SlotLayout& layout)
    : textures(layout), framebuffer(gl::makeFramebuffer({textures.positions, textures.velocities})) {}

void StateTarget::read(const SlotLayout& layout, std::size_t ring, Interval indices,
                       std::span<Stored> particles) const {
  glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
  std::array<std::vector<vec4>, 2> texels;
  for (GLenum attachment = 0; attachment < texels.size(); ++attachment) {
    texels[attachment].resize(particles.size());
    glReadBuffer(GL_COLOR_ATTACHMENT0 + attachment);
    layout.forEachRectangle(ring, indices, [&](std::int64_t index, int x, int y, int width, int height) {
      glReadPixels(x, y, width, height, GL_RGBA, GL_FLOAT, &texels[attachment][index - indices.begin]);
    });
  }
  for (std::size_t i = 0; i < particles.size(); ++i)
    particles[i] = {texels[0][i], texels[0][i].w, texels[1][i], texels[1][i].w};
}

StepPass::StepPass(KernelInputs& inputs)
    : inputs_(inputs),
      vertexArray_(gl::makeVertexArray()),
      instanceBuffer_(gl::makeBuffer(GL_ARRAY_BUFFER, sizeof(Instance), nullptr, GL_STREAM_DRAW)) {
  for (GLuint attribute = 0; attribute < sizeof(Instance) / sizeof(glm::uvec4); ++attribute) {
    glEnableVertexAttribArray(attribute);
    glVertexAttribIPointer(attribute, 4, GL_UNSIGNED_INT, sizeof(Instance),
                           reinterpret_cast<const void*>(attribute * sizeof(glm::uvec4)));
    glVertexAttribDivisor(attribute, 1);
  }
}

void StepPass::prepare(const Plan& plan, bool anyEnding) {
  std::vector<std::string> features = featuresOf(plan, anyEnding);
  if (features == features_) return;
  program_ = inputs_.makeProgram(
      plan, {.vertex = {"step.vert.glsl"},
             .fragment = kernelFiles("step_inputs.glsl", {"flight.glsl", "contact.glsl", "step.frag.glsl"}),
             .defines = features});
  features_ = std::move(features);
}

void StepPass::bind(const Plan& plan, const SlotLayout& layout, float duration) {
  inputs_.bind(plan);
  glUseProgram(program_);
  gl::setUniform(program_, "duration", duration);
  gl::setUniform(program_, "stateSize", vec2(layout.width(), layout.height()));
  glBindVertexArray(vertexArray_);
  glBindBuffer(GL_ARRAY_BUFFER, instanceBuffer_);
  glViewport(0, 0, layout.width(), layout.height());
  glDisable(GL_BLEND);
}

void StepPass::add(const SlotLayout& layout, std::size_t ring, const Span& span, const Launcher& launcher) {
  layout.forEachRectangle(ring, span.indices, [&](std::int64_t index, int x, int y, int width, int height) {
    instances_.push_back({{x, y, x + width, y + height},
                          {y * layout.width() + x, span.behindAt(index), 0, 0},
                          span.births,
                          launcher});
  });
}

bool StepPass::draw(const StateTarget& from, const StateTarget& to) {
  if (instances_.empty()) return false;
  glBindFramebuffer(GL_FRAMEBUFFER, to.framebuffer);
  from.textures.bind();
  glBufferData(GL_ARRAY_BUFFER, static_cast<GLsizeiptr>(instances_.size() * sizeof(Instance)),
               instances_.data(), GL_STREAM_DRAW);
  glDrawArraysInstanced(GL_TRIANGLE_STRIP, 0, 4, static_cast<GLsizei>(instances_.size()));
  instances_.clear();
  return true;
}

}  // namespace lapilli::particles
