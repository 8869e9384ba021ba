#pragma once

#include <lapilli/core/range.hpp>
#include <map>
#include <span>
#include <vector>

#include "engine/uniforms.hpp"

namespace lapilli::engine {

/// Functions that the kernel looks up, since it may use no `exp` or `log`: the standard atmosphere, and the
/// quantiles of a scene's distributions.
class Tables {
 public:
  Tables();

  /// A range as `drawFrom` in shaders/birth.glsl takes it.
  [[nodiscard]] vec2 add(const Range& range);

  [[nodiscard]] std::span<const float> values() const { return values_; }

 private:
  std::vector<float> values_;
  std::map<Range, std::size_t> starts_;
};

}  // namespace lapilli::engine
