#pragma once

#include "engine/uniforms.hpp"

namespace lapilli::engine {

#include "shaders/shape_uniforms.glsl"

/// A card, a point of a trail or a mesh, placed and painted. See shaders/record.glsl.
struct ShapeRecord {
  vec4 place;
  vec4 sight;
  vec4 form;
  vec4 paint;

  /// Of a card or a point of a trail.
  [[nodiscard]] uint kind() const { return static_cast<uint>(sight.w) & 7U; }
};

/// Pixels from the lower left corner.
struct Rectangle {
  glm::ivec2 low{0};
  glm::ivec2 high{0};

  [[nodiscard]] glm::ivec2 size() const { return high - low; }
};

}  // namespace lapilli::engine
