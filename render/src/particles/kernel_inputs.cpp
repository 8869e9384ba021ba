#include "particles/kernel_inputs.hpp"

#include <fmt/core.h>

#include <bit>
#include <cstring>

namespace lapilli::particles {
namespace {

/// Arrays are as wide as the driver allows, up to a width that wastes little on a short one.
int arrayShift(const gl::Capabilities& capabilities) {
  return std::bit_width(static_cast<unsigned>(std::min(capabilities.maxTextureSize, 16384))) - 1;
}

}  // namespace

void FloatArray::upload(const gl::Capabilities& capabilities, std::span<const float> values) {
  const int width = 1 << arrayShift(capabilities);
  const auto wholeRows = static_cast<int>(values.size() / width);
  if (wholeRows >= rows_) {
    // With room to spare, since a horizon's table changes length as the eye moves.
    const int rows = std::max(wholeRows + 1, std::min(2 * rows_, capabilities.maxTextureSize));
    texture_ = gl::makeTexture(gl::kR32f, width, rows);
    rows_ = rows;
  }
  glBindTexture(GL_TEXTURE_2D, texture_);
  glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, width, wholeRows, GL_RED, GL_FLOAT, values.data());
  const std::span<const float> rest = values.last(values.size() % width);
  glTexSubImage2D(GL_TEXTURE_2D, 0, 0, wholeRows, static_cast<int>(rest.size()), 1, GL_RED, GL_FLOAT,
                  rest.data());
}

void KernelInputs::bind(const engine::Plan& plan) {
  glActiveTexture(GL_TEXTURE0 + kHeightsUnit);
  if (ground_ != plan.ground()) {
    heights_.upload(capabilities_, plan.ground()->values());
    ground_ = plan.ground();
  }
  if (tablesHeld_.get() != plan.tables()) {
    tables_.upload(capabilities_, plan.tables()->values());
    tablesHeld_ = plan.sharedTables();
  }
  // There is no padding, and a false difference only costs time.
  // NOLINTNEXTLINE(bugprone-suspicious-memory-comparison)
  if (std::memcmp(&world_, &plan.world(), sizeof world_) != 0) {
    worldBuffer_ = gl::makeBuffer(GL_UNIFORM_BUFFER, sizeof world_, &plan.world(), GL_STATIC_DRAW);
    world_ = plan.world();
  }
  gl::bindTexture(kHeightsUnit, heights_.texture());
  gl::bindTexture(kTablesUnit, tables_.texture());
  glBindBufferBase(GL_UNIFORM_BUFFER, kWorldSlot, worldBuffer_);
}

gl::Program KernelInputs::makeProgram(const engine::Plan& plan, gl::ProgramSource source) const {
  source.defines.push_back(fmt::format("LAYER_COUNT {}", plan.world().layerCount));
  source.defines.push_back(fmt::format("ARRAY_SHIFT {}", arrayShift(capabilities_)));
  gl::Program program = gl::makeProgram(capabilities_, source);
  glUseProgram(program);
  for (const auto& [name, unit] : {std::pair{"heights", kHeightsUnit},
                                   {"tables", kTablesUnit},
                                   {"positions", kPositionsUnit},
                                   {"velocities", kVelocitiesUnit},
                                   {"slopes", kSlopesUnit},
                                   {"hostDistances", kHostDistancesUnit}}) {
    gl::setUniform(program, name, int{unit});
  }
  for (const auto& [name, slot] : {std::pair{"WorldBlock", kWorldSlot},
                                   {"SpanBlock", kSpanSlot},
                                   {"AppearanceBlock", kAppearanceSlot}}) {
    const GLuint block = glGetUniformBlockIndex(program, name);
    if (block != GL_INVALID_INDEX) glUniformBlockBinding(program, block, slot);
  }
  return program;
}

std::vector<std::string_view> kernelFiles(std::string_view spanInputs,
                                          std::initializer_list<std::string_view> rest) {
  std::vector<std::string_view> files{"lanes.glsl", "uniforms.glsl",      "world_inputs.glsl",
                                      spanInputs,   "maths.glsl",         "ground.glsl",
                                      "birth.glsl", "state_textures.glsl"};
  files.insert(files.end(), rest);
  return files;
}

}  // namespace lapilli::particles
