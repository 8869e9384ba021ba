#pragma once

#include "engine/plan.hpp"
#include "gl/api.hpp"

namespace lapilli::particles {

/// Where each emitter's ring lies among a pool's slots. In textures, slots count row by row.
class SlotLayout {
 public:
  SlotLayout() = default;

  /// One ring that fills a square.
  explicit SlotLayout(int side) : rings_{{0, std::int64_t{side} * side}}, width_(side), height_(side) {}

  /// A `roomy` layout lets rings grow. Throws if the plan needs more than `mostSlots`.
  SlotLayout(const engine::Plan& plan, const gl::Capabilities& capabilities, std::int64_t mostSlots,
             bool roomy);

  /// For textures.
  SlotLayout(const engine::Plan& plan, const gl::Capabilities& capabilities)
      : SlotLayout(plan, capabilities, mostTexels(capabilities), false) {}

  [[nodiscard]] static std::int64_t mostTexels(const gl::Capabilities& capabilities);

  [[nodiscard]] int width() const { return width_; }
  [[nodiscard]] int height() const { return height_; }
  [[nodiscard]] std::int64_t capacityOf(std::size_t emitter) const { return rings_[emitter].size(); }
  [[nodiscard]] std::int64_t slots() const { return rings_.empty() ? 0 : rings_.back().end; }

  /// Calls `visit(firstIndex, slots)` for `indices`: twice where they wrap around the ring.
  template <class Visit>
  void forEachStretch(std::size_t emitter, engine::Interval indices, Visit visit) const {
    const engine::Interval ring = rings_[emitter];
    // Particles with no state are drawn like the rest, and read no slot.
    if (ring.empty() && !indices.empty()) return visit(indices.begin, engine::Interval{0, indices.size()});
    for (std::int64_t index = indices.begin; index < indices.end;) {
      const std::int64_t first = ring.begin + index % ring.size();
      const engine::Interval slots = ring.within({first, first + indices.end - index});
      visit(index, slots);
      index += slots.size();
    }
  }

  /// Calls `visit(firstIndex, x, y, width, height)` for the few rectangles that `indices` fill.
  template <class Visit>
  void forEachRectangle(std::size_t emitter, engine::Interval indices, Visit visit) const {
    forEachStretch(emitter, indices, [&](std::int64_t index, engine::Interval slots) {
      while (!slots.empty()) {
        const auto x = static_cast<int>(slots.begin % width_);
        const auto columns = static_cast<int>(std::min<std::int64_t>(width_ - x, slots.size()));
        const int rows = columns == width_ ? static_cast<int>(slots.size() / width_) : 1;
        visit(index, x, static_cast<int>(slots.begin / width_), columns, rows);
        index += std::int64_t{columns} * rows;
        slots.begin += std::int64_t{columns} * rows;
      }
    });
  }

  /// Calls `visit(firstIndex, x, y, width)` for each row of those rectangles.
  template <class Visit>
  void forEachRow(std::size_t emitter, engine::Interval indices, Visit visit) const {
    forEachRectangle(emitter, indices, [&](std::int64_t index, int x, int y, int width, int height) {
      for (int row = 0; row < height; ++row) visit(index + std::int64_t{row} * width, x, y + row, width);
    });
  }

 private:
  std::vector<engine::Interval> rings_;
  int width_ = 0;
  int height_ = 0;
};

}  // namespace lapilli::particles
