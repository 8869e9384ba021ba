#pragma once

#include <lapilli/core/scene.hpp>

/// What running a scene would take, from its births alone.
namespace lapilli {

/// The particles that it needs room for: the most that each emitter ever has alive, summed.
[[nodiscard]] double mostAlive(const Scene& scene);

/// The steps of single particles that it takes to reach `time` from nothing.
[[nodiscard]] double seekSteps(const Scene& scene, double time);

}  // namespace lapilli
