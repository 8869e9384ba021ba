#pragma once

#include <lapilli/core/heightfield.hpp>

namespace lapilli {

/// The ground of the first layer that covers a point.
[[nodiscard]] std::optional<double> groundOf(std::span<const Heightfield> layers, EastNorth point);

/// `fine` with its holes filled from `coarser`, and blended into their ground towards its rim and its holes.
/// Where they have no ground it stays as it is.
[[nodiscard]] Heightfield nestedIn(const Heightfield& fine, std::span<const Heightfield> coarser);

}  // namespace lapilli
