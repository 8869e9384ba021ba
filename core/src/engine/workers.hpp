#pragma once

#include <cstddef>
#include <functional>
#include <memory>

namespace lapilli::engine {

/// The threads that do an overlay's work on the CPU.
class Workers {
 public:
  /// 0, or more threads than there are cores, means every core.
  explicit Workers(int threads);
  ~Workers();

  [[nodiscard]] int count() const;

  /// Runs `task(0)` to `task(tasks - 1)` in any order, and returns when all are done.
  void forEach(std::size_t tasks, const std::function<void(std::size_t)>& task) const;

 private:
  struct Arena;
  std::unique_ptr<Arena> arena_;
};

}  // namespace lapilli::engine
