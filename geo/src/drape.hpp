#pragma once

#include <lapilli/core/heightfield.hpp>

#include "sheet.hpp"

namespace lapilli::geo {

/// The up of the ground at each cell of a grid, or NaN. `sheets` go finest first.
///
/// Works on all cores, and holds a bounded part of the source at a time.
[[nodiscard]] std::vector<float> drape(std::span<const Sheet> sheets, const EnuFrame& frame,
                                       const Grid& grid);

/// Puts sea level in every cell that has no ground.
void floodEmptyCells(std::span<float> ups, const EnuFrame& frame, const Grid& grid);

}  // namespace lapilli::geo
