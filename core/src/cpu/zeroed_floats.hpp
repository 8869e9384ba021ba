#pragma once

#include <cstdlib>
#include <memory>
#include <new>

#include "engine/huge_pages.hpp"

namespace lapilli::cpu {

/// An array of zeros on a cache line's boundary. Pages that are never written cost no memory.
class ZeroedFloats {
 public:
  ZeroedFloats() = default;

  explicit ZeroedFloats(std::size_t count) : block_(std::calloc(count * sizeof(float) + kAlignment, 1)) {
    if (!block_) throw std::bad_alloc();
    void* start = block_.get();
    std::size_t room = kAlignment;
    floats_ = static_cast<float*>(std::align(kAlignment, 0, start, room));
    engine::preferHugePages(floats_, count * sizeof(float));
  }

  [[nodiscard]] float* data() const { return floats_; }

 private:
  static constexpr std::size_t kAlignment = 64;

  struct Free {
    void operator()(void* block) const { std::free(block); }
  };

  std::unique_ptr<void, Free> block_;
  float* floats_ = nullptr;
};

}  // namespace lapilli::cpu
