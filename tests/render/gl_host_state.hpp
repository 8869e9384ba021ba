#pragma once

#include <fmt/format.h>

#include <array>
#include <map>
#include <string>
#include <vector>

#include "gl/objects.hpp"
#include "gl/state_guard.hpp"

namespace lapilli::test {

/// By name and by index or texture unit, which is -1 where there is none.
using GlState = std::map<std::pair<GLenum, int>, std::array<float, 16>>;

/// Every piece of context state that a plain query can reach, found by trying all enumerants rather than
/// from a list that could share a gap with the code under test. With an `earlier` snapshot of the same
/// context, only what that found is asked for, which is much quicker.
inline GlState snapshotGlState(const GlState& earlier = {}) {
  constexpr GLenum kLastEnumerant = 0x9400;
  constexpr int kIndices = 32;
  GlState state;
  const auto record = [&](GLenum name, int index, const auto& query) {
    if (!earlier.empty() && !earlier.contains({name, index})) return false;
    std::array<float, 256> values{};
    query(values.data());
    if (glGetError() != GL_NO_ERROR) return false;
    std::copy_n(values.begin(), 16, state[{name, index}].begin());
    return true;
  };
  glDisable(GL_DEBUG_OUTPUT);
  for (GLenum name = 0; name < kLastEnumerant; ++name) {
    if (name == GL_TIMESTAMP || name == GL_DEBUG_LOGGED_MESSAGES) continue;
    record(name, -1, [&](float* values) { glGetFloatv(name, values); });
  }
  // Some state, such as what is bound to an image unit, has only numbered queries.
  for (GLenum name = 0; name < kLastEnumerant; ++name) {
    for (int index = 0; index < kIndices; ++index) {
      const auto query = [&](float* values) {
        std::array<GLint, 16> integers{};
        glGetIntegeri_v(name, index, integers.data());
        std::copy(integers.begin(), integers.end(), values);
      };
      if (!record(name, index, query)) break;
    }
  }
  GLint active = 0;
  glGetIntegerv(GL_ACTIVE_TEXTURE, &active);
  for (int unit = 0; unit < kIndices; ++unit) {
    glActiveTexture(GL_TEXTURE0 + unit);
    for (const GLenum name : {GL_TEXTURE_BINDING_2D, GL_TEXTURE_BINDING_2D_ARRAY, GL_TEXTURE_BINDING_3D,
                              GL_TEXTURE_BINDING_BUFFER, GL_SAMPLER_BINDING}) {
      record(name, unit, [&](float* values) { glGetFloatv(name, values); });
    }
  }
  glActiveTexture(active);
  glEnable(GL_DEBUG_OUTPUT);
  return state;
}

inline std::vector<std::string> changesBetween(const GlState& before, const GlState& after) {
  std::vector<std::string> changes;
  for (const auto& [key, was] : before) {
    if (after.at(key) != was)
      changes.push_back(
          fmt::format("{:#x}[{}]: {} became {}", key.first, key.second, was[0], after.at(key)[0]));
  }
  return changes;
}

/// The part of `setUnusualGlState` that depends on a profile, a later version or an extension.
inline void setOptionalGlState(const gl::Capabilities& can, int variant) {
  const auto flip = variant == 0 ? glEnable : glDisable;
  const auto other = static_cast<float>(variant);
  if (can.srgbControl) flip(GL_FRAMEBUFFER_SRGB);
  if (can.clipDistances) flip(GL_CLIP_DISTANCE2);
  if (can.clipControl != nullptr) can.clipControl(GL_UPPER_LEFT, GL_ZERO_TO_ONE - variant);
  if (can.viewportArrays) glViewportIndexedfv(1, std::array<float, 4>{9, 8, 7, 6 + other}.data());
  if (can.esAtLeast(32) && variant == 0) glBlendEquation(GL_MULTIPLY);
  if (can.blendsByBuffer) glBlendFuncSeparatei(1, GL_SRC_COLOR + variant, GL_ONE, GL_ONE, GL_ONE);
  if (can.desktopAtLeast(43)) {
    GLuint image = 0;
    glGenTextures(1, &image);
    glBindTexture(GL_TEXTURE_2D, image);
    glTexStorage2D(GL_TEXTURE_2D, 2, GL_R32F, 2, 2);
    glBindImageTexture(0, image, variant, GL_FALSE, 0, GL_READ_ONLY + variant, GL_R32F);
  }
  if (!can.compatibilityProfile) return;
  // The alpha test, point smoothing, polygon stipple, fog, lighting and texturing.
  for (const GLenum feature : {0x0BC0, 0x0B10, 0x0B42, 0x0B60, 0x0B50, GL_TEXTURE_2D}) flip(feature);
  constexpr GLenum kRedScale = 0x0D14;
  constexpr GLenum kAlphaBias = 0x0D1D;
  constexpr GLenum kClampFragmentColour = 0x891B;
  constexpr GLenum kPointSizeMax = 0x8127;
  can.pixelTransfer(kRedScale, 0.5F + other);
  can.pixelTransfer(kAlphaBias, 0.25F + other);
  glClampColor(kClampFragmentColour, 1 - variant);
  glPointParameterf(kPointSizeMax, 2 + other);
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
  if (variant == 0) glBindBufferRange(GL_TRANSFORM_FEEDBACK_BUFFER, 1, name, 512, 64);
  if (can.desktopAtLeast(43)) glBindBufferRange(GL_SHADER_STORAGE_BUFFER, 1, name, 256, 64 << variant);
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
  setOptionalGlState(can, variant);
  if (can.es) {
    glDepthRangef(0.75F, 0.25F * static_cast<float>(variant));
    glClearDepthf(0.5F * static_cast<float>(variant));
    return;
  }
  for (const GLenum feature : {GL_COLOR_LOGIC_OP, GL_DEPTH_CLAMP, GL_PRIMITIVE_RESTART}) {
    flip(feature);
  }
  glDepthRange(0.75, 0.25 * variant);
  glClearDepth(0.5 * variant);
  glLogicOp(GL_INVERT);
  glPolygonMode(GL_FRONT_AND_BACK, GL_POINT + variant);
  glPixelStorei(GL_UNPACK_SWAP_BYTES, 1 - variant);
  glClampColor(GL_CLAMP_READ_COLOR, 1 - variant);
}

}  // namespace lapilli::test
