#pragma once

#include <chrono>
#include <string>
#include <string_view>

namespace lapilli::cli {

/// Writes to a file descriptor. If it cannot, returns false and sets `errno`.
[[nodiscard]] bool writeAll(int descriptor, std::string_view bytes);

/// Writes results to stdout, unbuffered. Throws if it cannot.
void writeResult(std::string_view bytes);

/// Writes "lapilli: message" as a line on stderr, in place of any progress bar.
void note(std::string_view message);

/// A bar on stderr, if that is a terminal. It erases itself at the end. Any thread may update it.
class ProgressBar {
 public:
  explicit ProgressBar(std::string label);
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar();

  /// `done` runs from 0 to 1.
  void update(double done);

 private:
  using Clock = std::chrono::steady_clock;
  std::string label_;
  bool onTerminal_;
  Clock::time_point started_ = Clock::now();
  Clock::time_point lastDrawn_;
};

}  // namespace lapilli::cli
