#include "heights.hpp"

#ifdef __linux__
#include <sys/mman.h>
#endif

#include <tbb/parallel_for.h>

#include <atomic>
#include <cmath>
#include <memory>

namespace lapilli::geo {

std::vector<float> emptyHeights(std::size_t count) {
  std::vector<float> heights;
  heights.reserve(count);
#ifdef MADV_POPULATE_WRITE
  // Touching a large grid for the first time, in small pages and on one core, costs as much as sampling it.
  constexpr std::size_t kHugePage = 2 << 20;
  void* start = heights.data();
  std::size_t bytes = count * sizeof(float);
  if (std::align(kHugePage, kHugePage, start, bytes) != nullptr) {
    madvise(start, bytes / kHugePage * kHugePage, MADV_HUGEPAGE);
    tbb::parallel_for(std::size_t{0}, bytes / kHugePage, [start](std::size_t page) {
      madvise(static_cast<char*>(start) + page * kHugePage, kHugePage, MADV_POPULATE_WRITE);
    });
  }
#endif
  heights.resize(count, kNoGround);
  return heights;
}

std::int64_t countEmptyCells(std::span<const float> heights) {
  std::atomic<std::int64_t> total = 0;
  tbb::parallel_for(tbb::blocked_range<std::size_t>(0, heights.size(), 1 << 16), [&](const auto& range) {
    int count = 0;
    for (const float height : heights.subspan(range.begin(), range.size()))
      count += std::isnan(height) ? 1 : 0;
    total += count;
  });
  return total;
}

HeightRange rangeOf(std::span<const float> heights) {
  HeightRange range;
  for (const float height : heights)
    range = {std::min(range.lowest, height), std::max(range.highest, height)};
  return range;
}

}  // namespace lapilli::geo
