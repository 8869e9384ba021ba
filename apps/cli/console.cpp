#include "console.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <lapilli/core/error.hpp>
#include <mutex>

namespace lapilli::cli {
namespace {

constexpr int kBarColumns = 30;
constexpr std::chrono::milliseconds kRedrawInterval{100};

std::mutex stderrMutex;
bool barIsShown = false;

void eraseBar() {
  if (barIsShown) std::fputs("\r\033[K", stderr);
  barIsShown = false;
}

}  // namespace

bool writeAll(int descriptor, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = ::write(descriptor, bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) return false;
    bytes.remove_prefix(std::max<ssize_t>(written, 0));
  }
  return true;
}

void writeResult(std::string_view bytes) {
  if (writeAll(STDOUT_FILENO, bytes)) return;
  throw failure({"", "", fmt::format("Standard output cannot be written: {}.", std::strerror(errno)),
                 "Check the program or the disk that receives it."});
}

void note(std::string_view message) {
  // Messages quote users' files, whose control characters would steer the terminal.
  std::string line = fmt::format("lapilli: {}\n", message);
  std::replace_if(
      line.begin(), line.end(), [](unsigned char c) { return c < ' ' && c != '\n' && c != '\t'; }, '?');
  const std::lock_guard lock(stderrMutex);
  eraseBar();
  std::fputs(line.c_str(), stderr);
}

ProgressBar::ProgressBar(std::string label)
    : label_(std::move(label)), onTerminal_(isatty(STDERR_FILENO) != 0) {}

ProgressBar::~ProgressBar() {
  const std::lock_guard lock(stderrMutex);
  eraseBar();
}

void ProgressBar::update(double done) {
  if (!onTerminal_) return;
  const std::lock_guard lock(stderrMutex);
  const Clock::time_point now = Clock::now();
  if (now - lastDrawn_ < kRedrawInterval) return;
  lastDrawn_ = now;
  done = std::clamp(done, 0.0, 1.0);
  std::string line =
      fmt::format("\r{} [{:<{}}] {:3.0f}%", label_,
                  std::string(static_cast<std::size_t>(done * kBarColumns), '#'), kBarColumns, done * 100);
  const double elapsed = std::chrono::duration<double>(now - started_).count();
  if (elapsed > 1 && done > 0) line += fmt::format(", {:.0f} s left", elapsed * (1 - done) / done);
  std::fputs((line + "\033[K").c_str(), stderr);
  barIsShown = true;
}

}  // namespace lapilli::cli
