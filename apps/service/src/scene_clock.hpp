#pragma once

#include <fmt/chrono.h>

#include <chrono>
#include <lapilli/core/epoch.hpp>

namespace lapilli::service {

[[nodiscard]] inline double unixSecondsNow() {
  return std::chrono::duration<double>(std::chrono::system_clock::now().time_since_epoch()).count();
}

/// Such as "2027-01-02T11:40:32.125Z".
[[nodiscard]] inline std::string isoTime(std::chrono::system_clock::time_point time) {
  const auto second = std::chrono::floor<std::chrono::seconds>(time);
  return fmt::format("{:%FT%T}.{:03}Z", fmt::gmtime(second.time_since_epoch().count()),
                     (time - second) / std::chrono::milliseconds(1));
}

}  // namespace lapilli::service
