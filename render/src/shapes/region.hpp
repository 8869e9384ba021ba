#pragma once

#include "shapes/frame.hpp"

namespace lapilli::shapes {

/// The part of a picture that a pass may draw in. A software driver pays dearly for each pixel that it
/// clears, copies or shades.
class Region {
 public:
  Region() = default;

  /// The whole picture.
  explicit Region(const engine::HostView& view) : parts_{{{0, 0}, {view.width(), view.height()}}} {}

  [[nodiscard]] static Region ofCards(const Stage& stage, std::span<const engine::ShapeRecord> records);
  [[nodiscard]] static Region ofMeshes(const Stage& stage, std::span<const engine::ShapeRecord> records);

  /// They do not overlap.
  [[nodiscard]] std::span<const engine::Rectangle> parts() const { return parts_; }

  /// Calls `draw` once for each part, with clearing and drawing confined to it.
  void confine(const std::function<void()>& draw) const;

 private:
  class Tiles;

  std::vector<engine::Rectangle> parts_;
};

}  // namespace lapilli::shapes
