#pragma once

#include <lapilli/core/heightfield.hpp>

namespace lapilli {

/// A scene's ground: one heightfield, or several nested about one origin.
///
/// The finest layer that covers a point is the ground there. Immutable and cheap to copy.
class Terrain {
 public:
  static constexpr int kMaxLayers = 8;

  Terrain(Heightfield only);

  /// `layers` go finest first, and must share an origin. Each takes the ground of the coarser ones in its
  /// holes, and is bent to meet that ground at its rim, so that a sliding particle finds no step.
  explicit Terrain(std::vector<Heightfield> layers);

  [[nodiscard]] std::span<const Heightfield> layers() const { return layers_; }
  [[nodiscard]] const EnuFrame& frame() const { return frame_; }

  /// Whether any layer covers a point, with ground or with a hole.
  [[nodiscard]] bool covers(EastNorth point) const;

  /// The ground's `up` at a point, or nothing off the terrain or over a hole.
  [[nodiscard]] std::optional<double> groundAt(EastNorth point) const;

 private:
  std::vector<Heightfield> layers_;
  EnuFrame frame_;
};

}  // namespace lapilli
