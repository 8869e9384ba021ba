#pragma once

#include <lapilli/core/heightfield.hpp>

namespace lapilli::geo {

/// The same ground in the frame of another origin, at the same resolution. Throws if that is so far away that
/// the ground would lean steeply in it.
[[nodiscard]] Heightfield reframe(const Heightfield& heightfield, const Geodetic& origin);

}  // namespace lapilli::geo
