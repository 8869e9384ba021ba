#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

namespace lapilli::service {

/// Threads that take tasks in order. Tasks must not throw. Those not yet begun at the end are dropped.
///
/// The queue has no limit of its own: a connection has at most one task under way.
class Pool {
 public:
  explicit Pool(unsigned threads);

  void post(std::function<void()> task);

  /// Waits for the tasks that have begun. No other runs after this.
  void stop() { threads_.clear(); }

 private:
  void work(const std::stop_token& stop);

  std::mutex mutex_;
  std::condition_variable_any posted_;
  std::deque<std::function<void()>> tasks_;
  std::vector<std::jthread> threads_;
};

}  // namespace lapilli::service
