#pragma once

#include <functional>
#include <lapilli/core/particle.hpp>
#include <lapilli/core/scene.hpp>
#include <lapilli/core/terrain.hpp>

/// When and from where to look at a scene, for runs with no host.
namespace lapilli {

/// About how many particles are alive at `time`, going by births and lifetimes alone.
[[nodiscard]] double expectedAlive(const Scene& scene, double time);

/// An early time at which the effect is in full swing: steady rates have filled up, and bursts have spread.
[[nodiscard]] double fullSwingTime(const Scene& scene);

/// Simulates a scene on the terrain, and reports its particles at each of some rising times.
using Simulator = std::function<void(const Scene&, std::span<const double> times, const ParticleSink&)>;

/// A camera whose picture, of `aspect` width over height, is filled by the particles' reach. It does not
/// depend on the time. The reach is found by giving `simulate` a small sample of each emitter.
[[nodiscard]] Camera defaultCamera(const Scene& scene, const Terrain& terrain, double aspect,
                                   const Simulator& simulate);

/// A camera whose picture is filled by balls of `radius` around `points`, of which there is at least one. It
/// stands above the ground, as low as it can without the terrain hiding many of them.
[[nodiscard]] Camera cameraAround(std::span<const Enu> points, double radius, const Terrain& terrain,
                                  double aspect);

}  // namespace lapilli
