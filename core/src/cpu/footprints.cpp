#include "cpu/footprints.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <memory>

namespace lapilli::cpu {
namespace {

constexpr int kPhases = 1 << Footprints::kPhaseBits;

/// A cell's weight by its distance from the centre, in phases.
using Profile = std::array<double, Footprints::kWideTaps / 2 * kPhases + 1>;

/// A Gaussian integrated over a cell, lowered to end at `reach` cells, so that no tap appears with a jump.
Profile profileOf(double variance, int reach) {
  const double scale = 1 / std::sqrt(2 * (variance - 1.0 / 12));
  const auto at = [&](double x) { return std::erf((x + 0.5) * scale) - std::erf((x - 0.5) * scale); };
  const double floor = at(reach);
  Profile profile{};
  for (int phase = 0; phase < reach * kPhases; ++phase)
    profile[phase] = at(static_cast<double>(phase) / kPhases) - floor;
  return profile;
}

double varianceOf(const Profile& profile) {
  double sum = -profile[0] / 2;
  double moment = 0;
  for (std::size_t phase = 0; phase < profile.size(); ++phase) {
    sum += profile[phase];
    moment += profile[phase] * static_cast<double>(phase * phase);
  }
  return moment / sum / (kPhases * kPhases);
}

void addShape(Footprints& table, unsigned shape) {
  constexpr std::uint32_t kMiddle = 1U << (Footprints::kShapeShift - 1);
  const double variance =
      std::bit_cast<float>((shape + Footprints::kFirstShape) << Footprints::kShapeShift | kMiddle);
  const int reach = variance < Footprints::kFourTapVariance    ? 2
                    : variance < Footprints::kSixTapVariance   ? 3
                    : variance < Footprints::kEightTapVariance ? 4
                                                               : 6;
  const int taps = std::max(2 * reach, Footprints::kTaps);
  // Lowering narrows it and raises its peak. Starting this much wider puts the peak back.
  const Profile profile =
      profileOf(variance * std::pow(variance / varianceOf(profileOf(variance, reach)), 0.4), reach);

  for (int phase = 0; phase < kPhases; ++phase) {
    std::array<double, Footprints::kWideTaps> weights{};
    std::array<double, Footprints::kWideTaps> offsets{};
    double sum = 0;
    double mean = 0;
    double spread = 0;
    for (int tap = 0; tap < taps; ++tap) {
      const int distance = (tap + 1 - taps / 2) * kPhases - phase;
      weights[tap] = profile[std::abs(distance)];
      offsets[tap] = static_cast<double>(distance) / kPhases;
      sum += weights[tap];
      mean += weights[tap] * offsets[tap];
      spread += weights[tap] * offsets[tap] * offsets[tap];
    }
    mean /= sum;
    // A coarse cell magnifies the small pull of the taps on the centre, so tilt it away. Narrower shapes
    // are only for pixels, where that pull is what a true picture has.
    const double tilt = variance < 0.25 ? 0 : -mean / (spread / sum - mean * mean);
    const unsigned entry = LAPILLI_FOOTPRINT_ENTRY(shape, phase);
    for (int tap = 0; tap < taps; ++tap) {
      const auto weight = static_cast<float>(weights[tap] / sum * (1 + tilt * (offsets[tap] - mean)));
      // Their products must not be denormal, which is slow.
      table.weights[entry + tap / Footprints::kTaps * Footprints::kToSecondEntry][tap % Footprints::kTaps] =
          weight < 1e-6F ? 0 : weight;
      table.concentration[entry] += weight * weight;
    }
  }
}

}  // namespace

const Footprints& Footprints::get() {
  static const std::unique_ptr<Footprints> table = [] {
    auto made = std::make_unique<Footprints>();
    for (unsigned shape = 0; shape < kShapes; ++shape) addShape(*made, shape);
    return made;
  }();
  return *table;
}

}  // namespace lapilli::cpu
