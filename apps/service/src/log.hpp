#pragma once

#include <condition_variable>
#include <mutex>
#include <thread>

#include "http.hpp"

namespace lapilli::service {

/// One line an event, with clients' text quoted and escaped. Any thread may write, and none waits for the
/// sink.
class Log {
 public:
  explicit Log(std::function<void(std::string_view)> sink);

  void note(std::string_view message);

  /// Leaves out the query, which may hold a token.
  void request(const Request& request, const Response& response, double seconds);

  /// Waits, for a second at most, until the sink has taken every line.
  void flush();

 private:
  void add(std::string_view line);
  void drain(const std::stop_token& stop);

  std::function<void(std::string_view)> sink_;
  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::string lines_;
  std::int64_t dropped_ = 0;
  bool writing_ = false;
  std::jthread thread_;
};

}  // namespace lapilli::service
