#include "log.hpp"

#include <fmt/chrono.h>

#include <utility>

#include "scene_clock.hpp"

namespace lapilli::service {
namespace {

using namespace std::chrono_literals;

// What is held for a sink that has stalled, such as a pipe that nobody reads.
constexpr std::size_t kMostBytesHeld = 4 << 20;
constexpr std::size_t kLongestPath = 300;

}  // namespace

Log::Log(std::function<void(std::string_view)> sink)
    : sink_(std::move(sink)), thread_([this](const std::stop_token& stop) { drain(stop); }) {}

void Log::note(std::string_view message) {
  add(fmt::format("{} note {:?}\n", isoTime(std::chrono::system_clock::now()), message));
}

void Log::request(const Request& request, const Response& response, double seconds) {
  const std::string_view path(request.target.data(),
                              std::min({request.target.find('?'), request.target.size(), kLongestPath}));
  add(fmt::format("{} {} {:.16} {:?} {} {}B {:.1f}ms\n", isoTime(std::chrono::system_clock::now()),
                  request.peer, request.method.empty() ? "-" : request.method, path, response.status,
                  response.body.view.size(), seconds * 1000));
}

void Log::add(std::string_view line) {
  const std::lock_guard lock(mutex_);
  if (lines_.size() > kMostBytesHeld) {
    ++dropped_;
    return;
  }
  if (lines_.empty() && !writing_) changed_.notify_all();
  lines_ += line;
}

void Log::flush() {
  std::unique_lock lock(mutex_);
  changed_.wait_for(lock, 1s, [&] { return lines_.empty() && !writing_; });
}

void Log::drain(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  while (changed_.wait(lock, stop, [&] { return !lines_.empty(); })) {
    std::string batch = std::exchange(lines_, {});
    if (dropped_ > 0)
      batch +=
          fmt::format("{} lines were dropped, because the log was not read.\n", std::exchange(dropped_, 0));
    writing_ = true;
    lock.unlock();
    if (sink_) sink_(batch);
    // Lines gather meanwhile, so a busy service writes seldom.
    std::this_thread::sleep_for(10ms);
    lock.lock();
    writing_ = false;
    changed_.notify_all();
  }
}

}  // namespace lapilli::service
