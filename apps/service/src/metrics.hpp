#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <string_view>

namespace lapilli::service {

/// A metric with one value. A name that ends in "_total" is a counter, and any other a gauge.
struct Reading {
  std::string_view name;
  std::string_view help;
  double value = 0;
};

/// Counts requests, on one thread. Labels are route patterns, so clients cannot make new series.
class Metrics {
 public:
  void count(std::string_view route, int status, double seconds);

  /// In Prometheus's text format, with the process's memory.
  [[nodiscard]] std::string text(std::span<const Reading> readings) const;

 private:
  static constexpr std::array kBucketSeconds{0.001, 0.005, 0.02, 0.1, 0.5, 2.5, 10.0, 60.0};

  struct Route {
    std::map<int, std::int64_t> byStatus;
    std::array<std::int64_t, kBucketSeconds.size()> within{};
    std::int64_t count = 0;
    double seconds = 0;
  };

  std::map<std::string_view, Route> routes_;
};

}  // namespace lapilli::service
