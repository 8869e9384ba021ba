#pragma once

#include <glm/vec2.hpp>

#include "engine/shadows.hpp"
#include "engine/shape_uniforms.hpp"
#include "particles/state_textures.hpp"

/// Looks beyond round Gaussians in no order. Everything here runs inside a `gl::StateGuard`.
namespace lapilli::shapes {

using engine::Shape;
using engine::Stage;
using engine::uint;
using glm::vec2;
using glm::vec3;
using glm::vec4;

/// Where the passes find what `KernelInputs` does not bind. A pass that draws records reads no state.
enum TextureUnit {
  kOrderUnit = particles::kPositionsUnit,
  kFirstRecordUnit = particles::kSunlightUnit + 1,
  kHistoryUnit = kFirstRecordUnit,
  kAtlasUnit = kFirstRecordUnit + 4,
};

/// What one picture is of.
struct Frame {
  const engine::Plan& plan;
  engine::Instant instant;
  const engine::HostView& view;
  const engine::Shadows& shadows;
};

/// A simulation's particles where shaders can read them.
struct Slots {
  const particles::SlotLayout& layout;
  const particles::ParticleState& state;
};

/// Calls `visit(emitter's number, span, its settings)` for the living particles that are not round.
template <class Visit>
void forEachShapedSpan(const engine::Plan& plan, engine::Instant instant, Visit visit) {
  plan.forEachSpanAt(instant, [&](std::size_t number, const engine::Span& span) {
    if (!span.style->round) visit(number, span, plan.emitters()[number].settingsFor(*span.style));
  });
}

/// Binds a texture, and points a sampler of the program in use at it.
inline void bindSampler(GLuint program, const char* name, int unit, GLuint texture) {
  gl::bindTexture(unit, texture);
  gl::setUniform(program, name, unit);
}

}  // namespace lapilli::shapes
