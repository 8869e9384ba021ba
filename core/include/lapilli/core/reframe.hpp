#pragma once

#include <lapilli/core/heightfield.hpp>

namespace lapilli {

/// The same ground in the frame of another origin, at the same resolution. Throws if that is so far away that
/// the ground would lean steeply in it. `geoidHeight` is sea level at the new origin, where that is known.
[[nodiscard]] Heightfield reframe(const Heightfield& heightfield, const Geodetic& origin,
                                  std::optional<double> geoidHeight = {});

}  // namespace lapilli
