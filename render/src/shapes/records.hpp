#pragma once

#include "particles/span_blocks.hpp"
#include "shapes/frame.hpp"

namespace lapilli::shapes {

/// A record's number must fit the 24 bits of a float.
inline constexpr std::int64_t kMostRecords = 1 << 24;

/// The sides of a texture with a texel for each of `count`. Its width is a power of two.
/// Throws if there are more than `kMostRecords`.
[[nodiscard]] glm::ivec2 textureSizeFor(std::int64_t count, const engine::Plan& plan);

/// A frame's cards, points of trails and meshes, placed and painted. See shaders/record.glsl.
class Records {
 public:
  explicit Records(particles::KernelInputs& inputs) : inputs_(inputs) {}

  /// Binds a framebuffer with room for `count`, and starts a frame.
  void begin(const Frame& frame, std::int64_t count);

  /// Uses a program that draws records. `distances` may be 0.
  GLuint use(const engine::Plan& plan, std::string_view vertex, std::string_view fragment,
             std::vector<std::string> defines, GLuint distances) const;

  /// Reads back the first `count`.
  [[nodiscard]] std::vector<engine::ShapeRecord> read(std::int64_t count) const;

  /// Of the frame, with no distances.
  [[nodiscard]] const Stage& stage() const { return stage_; }

  [[nodiscard]] glm::ivec2 size() const { return size_; }
  [[nodiscard]] GLuint places() const { return fields_[0]; }

 private:
  particles::KernelInputs& inputs_;
  glm::ivec2 size_{0};
  std::array<gl::Texture, 4> fields_;
  gl::Framebuffer framebuffer_;
  Stage stage_{};
  particles::UniformBlocks blocks_;
  std::array<particles::UniformBlocks::Place, 2> stages_;  ///< Without distances, and with.
};

}  // namespace lapilli::shapes
