#include "particles/state_textures.hpp"

#include <bit>
#include <cmath>

#include "engine/memory_limit.hpp"

namespace lapilli::particles {

SlotLayout::SlotLayout(const engine::Plan& plan, const gl::Capabilities& capabilities, bool roomy) {
  // Some drivers count a texture's bytes in 31 bits.
  const std::int64_t side = capabilities.maxTextureSize;
  engine::requireRoom(plan, std::min<std::int64_t>(side * side, std::numeric_limits<int>::max() / 16 - side),
                      "this OpenGL driver");
  std::int64_t needed = 0;
  for (const engine::EmitterPlan& emitter : plan.emitters()) needed += emitter.capacity();
  const int growth = roomy && 2 * needed <= std::min<std::int64_t>(side * side, 1 << 24) ? 2 : 1;
  std::int64_t slots = 0;
  for (const engine::EmitterPlan& emitter : plan.emitters()) {
    rings_.push_back({slots, slots + growth * emitter.capacity()});
    slots = rings_.back().end;
  }
  width_ = static_cast<int>(
      std::min<std::int64_t>(std::bit_ceil(static_cast<unsigned>(std::sqrt(slots / 2)) + 1), side));
  height_ = static_cast<int>(std::max<std::int64_t>((slots + width_ - 1) / width_, 1));
}

StateTextures::StateTextures(const SlotLayout& layout)
    : positions(gl::makeTexture(gl::kRgba32f, layout.width(), layout.height())),
      velocities(gl::makeTexture(gl::kRgba32f, layout.width(), layout.height())) {}

void StateTextures::bind() const {
  gl::bindTexture(kPositionsUnit, positions);
  gl::bindTexture(kVelocitiesUnit, velocities);
}

}  // namespace lapilli::particles
