#pragma once

#include <lapilli/core/heightfield.hpp>

namespace lapilli::geo {

/// Spans each hole that does not reach the grid's edge, like a membrane on its rim. A plane stays a plane.
void fillEnclosedVoids(std::span<float> ups, const Grid& grid);

/// The stretches of the grid's edge that have no ground, each as the indices of its cells.
[[nodiscard]] std::vector<std::vector<std::size_t>> gapsInEdge(std::span<const float> ups, const Grid& grid);

}  // namespace lapilli::geo
