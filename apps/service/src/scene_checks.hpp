#pragma once

#include "services.hpp"

// What the service asks of a scene, beyond the rules of a scene file.
namespace lapilli::service {

/// Throws if an emitter is underground or off the terrain.
void checkPlacement(const Scene& scene, const Terrain& terrain);

/// The same for an edit of one emitter. Only one that moves it needs the terrain.
void checkMoves(const Services& services, const Scene& before, const Scene& after, const std::string& name);

/// A shader can hang the GPU of everyone who watches. Those that a scene has already may stay.
void checkShaders(const Services& services, const Scene& before, const Scene& after);

}  // namespace lapilli::service
