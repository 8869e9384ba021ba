#pragma once

#include <lapilli/core/heightfield.hpp>
#include <lapilli/core/scene.hpp>

namespace lapilli {

/// The grids on which a host should sample its own ground for a scene, finest first.
///
/// They are fine where particles land, and four times coarser with each step outwards. Those of `sampled`
/// are kept where there is room, so that an edit seldom needs new ground. Throws if an emitter is too far
/// from the frame's origin.
[[nodiscard]] std::vector<Grid> groundGrids(const Scene& scene, const EnuFrame& frame,
                                            std::span<const Grid> sampled = {});

}  // namespace lapilli
