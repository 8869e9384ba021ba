#pragma once

#include <lapilli/core/scene.hpp>

/// What running a scene would take, from its births alone.
namespace lapilli {

/// The particles that it needs room for: the most that each emitter ever has alive, summed.
[[nodiscard]] double mostAlive(const Scene& scene);

/// The longest that a chain of sub-emitters lasts, from its first birth to its last end. 0 if there is none.
[[nodiscard]] double longestChain(const Scene& scene);

/// The steps of single particles that it takes to reach `time` from nothing.
[[nodiscard]] double seekSteps(const Scene& scene, double time);

}  // namespace lapilli
