#pragma once

#include "engine/host_view.hpp"
#include "engine/plan.hpp"
#include "engine/workers.hpp"

namespace lapilli::engine {

/// Where the rays of a `Horizon` run. The kernel's own look-up needs none of this.
struct Fan {
  static constexpr int kRaysPerTask = 64;

  Horizon horizon{};
  vec3 eye{0};
  vec2 rowMetres{0};
  /// Ground between the eye and the first row is sampled too, but only its steepest is kept.
  int approachRows = 0;
  vec4 lastApproachRow{0};  ///< Its distance to the east, north, west and south.
  vec2 approachMetres{0};
};

/// What the terrain and the globe hide from one eye. See shaders/occlusion.glsl.
class Shadows {
 public:
  /// Sweeps the terrain again if the view needs it, and says whether it did.
  bool update(const Plan& plan, const HostView& view, const Workers& workers);

  [[nodiscard]] const Horizon& horizon() const { return fan_.horizon; }
  [[nodiscard]] std::span<const float> slopes() const { return slopes_; }

  /// The host's eye, lifted if the terrain here has it underground.
  [[nodiscard]] glm::dvec3 eye() const { return eye_; }

 private:
  Fan fan_;
  Fan asked_;
  glm::dvec3 eye_{};
  std::vector<float> slopes_;
};

/// The camera for one emitter's particles.
[[nodiscard]] View viewOf(const HostView& view, const Shadows& shadows, vec3 anchor, double sinceStep);

}  // namespace lapilli::engine
