#pragma once

#include <array>
#include <map>
#include <string>

#include "gl/objects.hpp"
#include "gl/state_guard.hpp"

namespace lapilli::test {

/// Every piece of context state that a plain query can reach, found by trying all enumerants rather than
/// from a list that could share a gap with the code under test.
inline std::map<std::string, std::array<float, 16>> snapshotGlState() {
  constexpr GLenum kLastEnumerant = 0x9400;
  std::map<std::string, std::array<float, 16>> state;
  const auto record = [&](GLenum name, const std::string& suffix, const auto& query) {
    std::array<float, 256> values{};
    query(values.data());
    if (glGetError() != GL_NO_ERROR) return false;
    std::copy_n(values.begin(), 16, state[std::to_string(name) + suffix].begin());
    return true;
  };
  glDisable(GL_DEBUG_OUTPUT);
  for (GLenum name = 0; name < kLastEnumerant; ++name) {
    if (name == GL_TIMESTAMP || name == GL_DEBUG_LOGGED_MESSAGES) continue;
    if (!record(name, "", [&](float* values) { glGetFloatv(name, values); })) continue;
    record(name, "[1]", [&](float* values) {
      std::array<GLint, 16> integers{};
      glGetIntegeri_v(name, 1, integers.data());
      std::copy(integers.begin(), integers.end(), values);
    });
  }
  GLint active = 0;
  glGetIntegerv(GL_ACTIVE_TEXTURE, &active);
  for (int unit = 0; unit < 16; ++unit) {
    glActiveTexture(GL_TEXTURE0 + unit);
    for (const GLenum name : {GL_TEXTURE_BINDING_2D, GL_SAMPLER_BINDING}) {
      record(name, " of unit " + std::to_string(unit), [&](float* values) { glGetFloatv(name, values); });
    }
  }
  glActiveTexture(active);
  glEnable(GL_DEBUG_OUTPUT);
  return state;
}

/// Sets state that would spoil any drawing or reading that relied on defaults. Another `variant` gives other
/// values. The objects that it makes last as long as the context.
inline void setUnusualGlState(const gl::Capabilities& can, int variant = 0) {
  GLuint name = 0;
  for (int unit = 0; unit < gl::StateGuard::kTextureUnits; ++unit) {
    glGenTextures(1, &name);
    gl::bindTexture(unit, name);
    glGenSamplers(1, &name);
    glBindSampler(unit, name);
  }
  glActiveTexture(GL_TEXTURE3 + variant);
  glGenVertexArrays(1, &name);
  glBindVertexArray(name);
  for (const GLenum target :
       {GL_ARRAY_BUFFER, GL_PIXEL_PACK_BUFFER, GL_PIXEL_UNPACK_BUFFER, GL_UNIFORM_BUFFER}) {
    glGenBuffers(1, &name);
    glBindBuffer(target, name);
    glBufferData(target, 1024, nullptr, GL_STATIC_DRAW);
  }
  glBindBufferRange(GL_UNIFORM_BUFFER, 1, name, 256, 64 << variant);
  glBindBuffer(GL_UNIFORM_BUFFER, 0);
  for (const GLenum store : {GL_PACK_ALIGNMENT, GL_UNPACK_ALIGNMENT, GL_PACK_ROW_LENGTH, GL_UNPACK_ROW_LENGTH,
                             GL_PACK_SKIP_ROWS, GL_UNPACK_SKIP_ROWS, GL_UNPACK_SKIP_PIXELS}) {
    glPixelStorei(store, 8 >> variant);
  }
  const auto flip = variant == 0 ? glEnable : glDisable;
  for (const GLenum feature : {GL_BLEND, GL_DEPTH_TEST, GL_STENCIL_TEST, GL_CULL_FACE, GL_SCISSOR_TEST,
                               GL_RASTERIZER_DISCARD, GL_SAMPLE_COVERAGE, GL_POLYGON_OFFSET_FILL}) {
    flip(feature);
  }
  glViewport(3, 4, 5, 6 + variant);
  glScissor(1, 2, 1, 1 + variant);
  glBlendFuncSeparate(GL_ZERO, GL_DST_COLOR, GL_DST_ALPHA, variant == 0 ? GL_ONE : GL_SRC_ALPHA);
  glBlendEquationSeparate(GL_MIN + variant, GL_FUNC_SUBTRACT);
  glColorMask(variant, GL_FALSE, GL_TRUE, GL_FALSE);
  glClearColor(0.25F, 0.5F, 0.75F, static_cast<float>(variant));
  glDepthFunc(GL_NEVER + variant);
  glDepthMask(variant);
  glCullFace(variant == 0 ? GL_FRONT_AND_BACK : GL_FRONT);
  glFrontFace(GL_CW + variant);
  if (!can.es || can.version >= 32) glColorMaski(1, GL_TRUE, variant, GL_FALSE, GL_TRUE);
  if (can.es) {
    glDepthRangef(0.75F, 0.25F * static_cast<float>(variant));
    glClearDepthf(0.5F * static_cast<float>(variant));
    return;
  }
  for (const GLenum feature : {GL_FRAMEBUFFER_SRGB, GL_COLOR_LOGIC_OP, GL_CLIP_DISTANCE2, GL_DEPTH_CLAMP}) {
    flip(feature);
  }
  glDepthRange(0.75, 0.25 * variant);
  glClearDepth(0.5 * variant);
  glLogicOp(GL_INVERT);
  glPolygonMode(GL_FRONT_AND_BACK, GL_POINT + variant);
  glPixelStorei(GL_UNPACK_SWAP_BYTES, 1 - variant);
  if (can.version < 45) return;
  glBlendFunci(1, GL_SRC_COLOR + variant, GL_ONE);
  glViewportIndexedf(1, 9, 8, 7, static_cast<float>(6 + variant));
  glClipControl(GL_UPPER_LEFT, GL_ZERO_TO_ONE - variant);
}

}  // namespace lapilli::test
