#pragma once

#include "services.hpp"

namespace lapilli::service {

/// Serves the operator's own scene file under its stem, and never writes to it unless it lies in the data
/// folder. Its terrain may be anywhere and of any format. The stored copy keeps its live edits until the
/// file changes.
void importScene(const fs::path& file, const Services& services);

}  // namespace lapilli::service
