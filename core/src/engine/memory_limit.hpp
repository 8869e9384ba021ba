#pragma once

#include "engine/plan.hpp"

namespace lapilli::engine {

/// Throws, naming the largest emitter and a count that would fit, if the plan's slots exceed `mostSlots`.
void requireRoom(const Plan& plan, std::int64_t mostSlots, std::string_view holder);

/// The same for this process's memory. Otherwise the system would grant it, and kill the process later.
void requireMemory(const Plan& plan, std::int64_t bytesPerSlot);

}  // namespace lapilli::engine
