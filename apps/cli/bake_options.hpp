#pragma once

#include <lapilli/core/terrain_source.hpp>

#include "command.hpp"

namespace lapilli::cli {

/// Adds --crs, --height-unit, --vertical-datum and --fill. `options` must outlive the command.
void addDemReadingOptions(Command& command, BakeOptions& options);

}  // namespace lapilli::cli
