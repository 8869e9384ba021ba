#pragma once

#include <lapilli/service/limits.hpp>

#include "http.hpp"

namespace lapilli::service {

/// HTTP/1.1 and WebSocket on one thread. The only part that knows Boost.Beast, which is slow to compile.
class Transport {
 public:
  /// Listens at once. Throws if it cannot.
  Transport(const std::string& host, int port, const Limits& limits);
  ~Transport();

  [[nodiscard]] bool onLoopback() const;
  [[nodiscard]] std::string url() const;
  [[nodiscard]] int connections() const;

  /// Serves until `stop`, and until the requests under way have finished or run out of time.
  void run(Handler& handler);

  /// Any thread may call these two.
  void stop();
  void post(std::function<void()> task);

  /// Such as "Not Found".
  [[nodiscard]] static std::string_view reasonOf(int status);

  struct State;

 private:
  std::unique_ptr<State> state_;
};

}  // namespace lapilli::service
