#pragma once

#include "particles/surface.hpp"
#include "shapes/records.hpp"

namespace lapilli::shapes {

/// Puts the first records in order from far to near, and those at one distance in order of number.
class DepthSort {
 public:
  explicit DepthSort(particles::KernelInputs& inputs)
      : inputs_(inputs), vertexArray_(gl::makeVertexArray()) {}

  /// A texture of the records' size, whose green is their numbers. It lasts until the next call.
  [[nodiscard]] GLuint orderOf(const engine::Plan& plan, const Records& records, int count);

  /// The same from records that were read back, for drivers that run on the CPU anyway.
  [[nodiscard]] GLuint orderOf(const Records& records, std::span<const engine::ShapeRecord> first);

 private:
  particles::KernelInputs& inputs_;
  gl::VertexArray vertexArray_;
  particles::Surface sorted_;
  particles::Surface spare_;
};

}  // namespace lapilli::shapes
