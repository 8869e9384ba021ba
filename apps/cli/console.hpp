#pragma once

#include <atomic>
#include <string>
#include <string_view>
#include <thread>

namespace lapilli::cli {

/// Writes to a file descriptor. If it cannot, returns false and sets `errno`.
[[nodiscard]] bool writeAll(int descriptor, std::string_view bytes);

/// Writes results to stdout, unbuffered. Throws if it cannot.
void writeResult(std::string_view bytes);

/// Writes "lapilli: message" as a line on stderr, in place of any progress bar.
void note(std::string_view message);

/// A bar on stderr, if that is a terminal. It erases itself at the end. Any thread may update it.
/// Until some share is done, it shows a moving mark and the time so far.
class ProgressBar {
 public:
  explicit ProgressBar(std::string label);

  /// `done` runs from 0 to 1.
  void update(double done) { done_ = done; }

 private:
  std::atomic<double> done_ = 0;
  std::jthread painter_;
};

}  // namespace lapilli::cli
