#include <algorithm>
#include <cmath>
#include <lapilli/core/range.hpp>
#include <numbers>

namespace lapilli {
namespace {

using Shape = Distribution::Shape;

constexpr double kNegligibleChance = 1e-9;

double normalChance(double deviations) { return std::erfc(-deviations / std::numbers::sqrt2) / 2; }

/// Newton's method on the logarithm of the nearer tail, which is concave, so it converges from one side.
double normalQuantile(double chance) {
  const double tail = std::max(std::min(chance, 1 - chance), 1e-300);
  double deviations = -std::sqrt(-2 * std::log(tail));
  for (int round = 0; round < 6; ++round) {
    const double reached = normalChance(deviations);
    const double density =
        std::exp(-deviations * deviations / 2) * std::numbers::inv_sqrtpi / std::numbers::sqrt2;
    deviations -= std::log(reached / tail) * reached / density;
  }
  return chance < 0.5 ? deviations : -deviations;
}

double chanceBelow(const Distribution& drawn, double value) {
  if (drawn.shape == Shape::kWeibull) return -std::expm1(-std::pow(value / drawn.centre, drawn.spread));
  return normalChance(
      (drawn.shape == Shape::kNormal ? value - drawn.centre : std::log(value / drawn.centre)) / drawn.spread);
}

double quantileOf(const Distribution& drawn, double chance) {
  if (drawn.shape == Shape::kWeibull) return drawn.centre * std::pow(-std::log1p(-chance), 1 / drawn.spread);
  const double offset = drawn.spread * normalQuantile(chance);
  return drawn.shape == Shape::kNormal ? drawn.centre + offset : drawn.centre * std::exp(offset);
}

}  // namespace

Range::Range(Distribution drawn, double least, double most)
    : low(std::max(least, quantileOf(drawn, kNegligibleChance))),
      high(std::min(most, quantileOf(drawn, 1 - kNegligibleChance))),
      distribution(drawn) {}

double Range::quantile(double chance) const {
  if (!distribution) return std::lerp(low, high, chance);
  const double uncut = std::lerp(chanceBelow(*distribution, low), chanceBelow(*distribution, high), chance);
  return std::clamp(quantileOf(*distribution, uncut), low, high);
}

}  // namespace lapilli
