#pragma once

#include <lapilli/core/image.hpp>
#include <span>

#include "cpu/canvas.hpp"
#include "engine/shape_uniforms.hpp"
#include "engine/workers.hpp"

namespace lapilli::cpu {

/// A rectangle of a layer that GL drew. Its left side is a multiple of 8, and so is its right, unless that is
/// the picture's.
struct Patch {
  enum class Kind { kSmoke, kLight, kSorted, kMeshes };  ///< The first three as `Blend`.

  /// What may be read past the last.
  static constexpr int kSparePixels = 8;

  Kind kind;
  engine::Rectangle place;
  const float* pixels;  ///< Bottom row first. Four floats each or, for meshes, the four bytes of one.
};

/// What a picture is made of, beside its round particles.
struct Layers {
  engine::Stage stage;
  const float* slopes = nullptr;
  const float* distances = nullptr;  ///< If the stage has any.

  /// Cards that are plain Gaussians, and are still to be drawn.
  std::span<const engine::ShapeRecord> smokeCards;
  std::span<const engine::ShapeRecord> lightCards;

  std::vector<Patch> patches;
};

/// Finishes a picture on the CPU, where that is many times quicker than a software GL driver.
class LayerJoiner {
 public:
  explicit LayerJoiner(const engine::Workers& workers) : workers_(workers) {}

  /// `round` may be null, and `roundPainted` says what of it may not be clear. The picture lasts until the
  /// next call.
  const Image& join(const Layers& layers, const Image* round, std::span<const Columns> roundPainted);

  /// For each row of the last picture, the columns that may not be clear.
  [[nodiscard]] std::span<const Columns> painted() const { return painted_; }

 private:
  const engine::Workers& workers_;
  Image image_;
  std::vector<Columns> painted_;
};

}  // namespace lapilli::cpu
