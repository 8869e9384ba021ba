#pragma once

#include <bit>
#include <cstdint>

// A macro, so that it serves both a number and the lanes of any instruction set.
#define LAPILLI_FOOTPRINT_ENTRY(shape, phase) ((((phase)&7U) << 11) | ((shape) << 5) | ((phase) >> 3))

namespace lapilli::cpu {

/// A table of one-dimensional Gaussians, integrated over cells, by variance and by place within a cell.
/// A splat is the product of two of them.
struct Footprints {
  static constexpr int kTaps = 8;

  /// The taps start this many cells before the last cell centre that the Gaussian's centre has passed.
  static constexpr int kTapsBefore = 3;

  // A shape is a variance in square cells, known by the leading bits of its float: 16 to a doubling.
  static constexpr float kLeastVariance = 0.125F;
  static constexpr float kMostVariance = 1.7499F;
  static constexpr int kShapeShift = 19;
  static constexpr std::uint32_t kFirstShape = std::bit_cast<std::uint32_t>(kLeastVariance) >> kShapeShift;
  static constexpr int kShapes = 64;

  /// Up to these variances, only the middle 4 or 6 taps have weight.
  static constexpr float kFourTapVariance = 0.4375F;
  static constexpr float kSixTapVariance = 1.0F;

  // A cell has 256 phases. Where cells are pixels every 8th is plenty, and those lie together in the table.
  static constexpr int kPhaseBits = 8;
  static constexpr int kFinePhaseBits = 3;
  static constexpr int kEntries = kShapes << kPhaseBits;

  alignas(64) float weights[kEntries][kTaps];  ///< Each entry sums to 1.
  float concentration[kEntries];               ///< The sum of the squares of its weights.

  [[nodiscard]] static const Footprints& get();
};

}  // namespace lapilli::cpu
