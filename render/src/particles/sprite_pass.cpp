#include "particles/sprite_pass.hpp"

#include "particles/round_spans.hpp"

namespace lapilli::particles {

using namespace engine;

namespace {

const char* sumsDefineOf(const gl::Capabilities& can) {
  return can.floatTargets ? "FLOAT_SUMS" : "BYTE_SUMS";
}

gl::Format sumsFormatOf(const gl::Capabilities& can) {
  if (!can.floatTargets) return gl::kRgba8;
  return can.float32Blending ? gl::kRgba32f : gl::kRgba16f;
}

}  // namespace

SpritePass::SpritePass(const Plan& plan, KernelInputs& inputs, bool points)
    : inputs_(inputs),
      points_(points),
      resolveProgram_(
          inputs.makeProgram(plan, {.vertex = {"fullscreen.vert.glsl"},
                                    .fragment = {"lanes.glsl", "resolve.glsl", "resolve.frag.glsl"},
                                    .defines = {sumsDefineOf(inputs.capabilities())}})),
      vertexArray_(gl::makeVertexArray()) {}

void SpritePass::listDraws(const Plan& plan, Instant instant, const SlotLayout& layout, const HostView& view,
                           const Shadows& shadows) {
  draws_.clear();
  const Appearance* appearance = nullptr;
  UniformBlocks::Place appearanceBlock;
  forEachRoundSpan(plan, instant, view, shadows,
                   [&](std::size_t number, const Span& span, const View& emitterView, int stride) {
                     if (appearance != span.style->appearance.get()) {
                       appearance = span.style->appearance.get();
                       appearanceBlock = blocks_.add(*appearance);
                     }
                     layout.forEachStretch(number, span.indices, [&](std::int64_t index, Interval slots) {
                       const std::int64_t skipped = -index & (stride - 1);
                       if (skipped >= slots.size()) return;
                       const SpanBlock block{span.style->launcher,
                                             span.births,
                                             emitterView,
                                             shadows.horizon(),
                                             {slots.begin + skipped, span.behindAt(index + skipped), 0, 0}};
                       draws_.push_back({blocks_.add(block), appearanceBlock,
                                         static_cast<int>((slots.size() - skipped - 1) / stride + 1), stride,
                                         span.style->blend});
                     });
                   });
}

void SpritePass::accumulate(const Plan& plan, Instant instant, const SlotLayout& layout,
                            const ParticleState& state, const HostView& view, const Shadows& shadows,
                            GLuint hostDistances) {
  listDraws(plan, instant, layout, view, shadows);
  blocks_.upload();

  // A sum that no style needs is one texel.
  const auto prepare = [&](Surface& sums, Blend blend) {
    const bool needed = plan.uses(blend);
    sums.bind(sumsFormatOf(inputs_.capabilities()), needed ? view.width() : 1, needed ? view.height() : 1);
    glClear(GL_COLOR_BUFFER_BIT);
  };
  prepare(smoke_, Blend::kAlpha);
  prepare(light_, Blend::kAdditive);

  spriteProgram_ = inputs_.use(
      plan, {.vertex = kernelFiles("sprite_inputs.glsl", {"host_distances.glsl", "bearing.glsl",
                                                          "occlusion.glsl", "look.glsl", "sprite.vert.glsl"}),
             .fragment = {"host_distances.glsl", "sprite.frag.glsl"},
             .defines = {points_ ? "POINTS" : "QUADS", sumsDefineOf(inputs_.capabilities()),
                         hostDistances != 0 ? "HOST_DEPTH_BY_PIXEL" : "NO_HOST_DEPTH"}});
  state.bind();
  // WebGL refuses to draw with some kinds of texture on a unit, even if nothing reads it.
  gl::bindTexture(kHostDistancesUnit, hostDistances != 0 ? hostDistances : inputs_.anyTexture());
  gl::setUniform(spriteProgram_, "viewport", vec2(view.width(), view.height()));
  gl::setUniform(spriteProgram_, "largestPoint", inputs_.capabilities().maxPointSize);
  glBindVertexArray(vertexArray_);
  glViewport(0, 0, view.width(), view.height());
  glEnable(GL_BLEND);
  glBlendFunc(GL_ONE, inputs_.capabilities().floatTargets ? GL_ONE : GL_ONE_MINUS_SRC_ALPHA);
  drawAll(Blend::kAlpha, smoke_);
  glBlendFunc(GL_ONE, GL_ONE);
  drawAll(Blend::kAdditive, light_);
}

void SpritePass::drawAll(Blend blend, const Surface& sums) const {
  glBindFramebuffer(GL_FRAMEBUFFER, sums.framebuffer);
  gl::setUniform(spriteProgram_, "additive", blend == Blend::kAdditive ? 1 : 0);
  for (const Draw& draw : draws_) {
    if (draw.blend != blend) continue;
    blocks_.bind(kSpanSlot, draw.spanBlock);
    blocks_.bind(kAppearanceSlot, draw.appearanceBlock);
    gl::setUniform(spriteProgram_, "stride", static_cast<unsigned>(draw.stride));
    if (points_) {
      glDrawArrays(GL_POINTS, 0, draw.count);
    } else {
      glDrawArraysInstanced(GL_TRIANGLE_STRIP, 0, 4, draw.count);
    }
  }
}

void SpritePass::resolve() const {
  glUseProgram(resolveProgram_);
  gl::bindTexture(0, smoke_.texture);
  gl::bindTexture(1, light_.texture);
  gl::setUniform(resolveProgram_, "smoke", 0);
  gl::setUniform(resolveProgram_, "light", 1);
  glBindVertexArray(vertexArray_);
  gl::drawFullscreen();
}

}  // namespace lapilli::particles
