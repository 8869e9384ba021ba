#include "engine/memory_limit.hpp"

#include <fmt/core.h>
#include <sys/resource.h>
#include <unistd.h>

#include <fstream>
#include <lapilli/core/error.hpp>

namespace lapilli::engine {
namespace {

/// The least of the machine's memory, the process's limit and its container's.
std::uint64_t usableBytes() {
#ifdef __EMSCRIPTEN__
  // The most that WebAssembly's memory may grow to, with no files to ask.
  return static_cast<std::uint64_t>(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGESIZE);
#else
  std::uint64_t bytes = static_cast<std::uint64_t>(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGESIZE);
  if (rlimit limit{}; getrlimit(RLIMIT_AS, &limit) == 0)
    bytes = std::min<std::uint64_t>(bytes, limit.rlim_cur);
  if (std::uint64_t limit = 0; std::ifstream("/sys/fs/cgroup/memory.max") >> limit)
    bytes = std::min(bytes, limit);
  return bytes;
#endif
}

}  // namespace

void requireRoom(const Plan& plan, std::int64_t mostSlots, std::string_view holder) {
  std::int64_t slots = 0;
  for (const EmitterPlan& emitter : plan.emitters()) slots += emitter.capacity();
  if (slots <= mostSlots) return;
  const auto largest = std::ranges::max_element(plan.emitters(), {}, &EmitterPlan::capacity);
  throw badInput({plan.file(), fmt::format("emitters[{}]", largest->indexInScene()),
                  fmt::format("The scene has up to {} particles alive at once, and {} holds about {}.", slots,
                              holder, mostSlots),
                  "Lower the rate, the bursts or the lifetime."});
}

void requireMemory(const Plan& plan, std::int64_t bytesPerSlot) {
  requireRoom(plan, static_cast<std::int64_t>(usableBytes() / 10 * 9) / bytesPerSlot,
              "this machine's memory");
}

}  // namespace lapilli::engine
