#pragma once

#include <cstddef>

namespace lapilli::engine {

/// Asks for large pages under memory that is not yet touched. Scattered reads then wait less on the TLB.
void preferHugePages(void* start, std::size_t bytes);

}  // namespace lapilli::engine
