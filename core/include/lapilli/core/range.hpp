#pragma once

#include <compare>
#include <optional>

namespace lapilli {

struct Distribution {
  enum class Shape { kNormal, kLogNormal, kWeibull };

  Shape shape = Shape::kNormal;
  double centre = 0;  ///< The mean; the median; the scale.
  double spread = 1;  ///< The standard deviation; that of the natural logarithm; the shape parameter.
  auto operator<=>(const Distribution&) const = default;  // NOLINT(modernize-use-nullptr)
};

/// A number that each particle draws once, between two ends.
struct Range {
  double low = 0;
  double high = 0;
  std::optional<Distribution> distribution;  ///< Truncated to the ends. If absent, the draw is even.

  constexpr Range(double only = 0) : low(only), high(only) {}
  constexpr Range(double lowEnd, double highEnd) : low(lowEnd), high(highEnd) {}

  /// The ends are `least` and `most`, or else where less than one draw in 10^9 lies beyond.
  Range(Distribution drawn, double least, double most);

  /// The value that a share `chance` of draws lie below.
  [[nodiscard]] double quantile(double chance) const;

  auto operator<=>(const Range&) const = default;  // NOLINT(modernize-use-nullptr)
};

}  // namespace lapilli
