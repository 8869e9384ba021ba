#pragma once

#include "particles/kernel_inputs.hpp"

namespace lapilli::particles {

/// Where each emitter's ring lies in a pair of state textures, whose texels count row by row.
class SlotLayout {
 public:
  SlotLayout() = default;

  /// One ring that fills a square.
  explicit SlotLayout(int side) : rings_{{0, std::int64_t{side} * side}}, width_(side), height_(side) {}

  /// A `roomy` layout lets rings grow. Throws if the driver's textures are too small.
  SlotLayout(const engine::Plan& plan, const gl::Capabilities& capabilities, bool roomy = false);

  [[nodiscard]] int width() const { return width_; }
  [[nodiscard]] int height() const { return height_; }
  [[nodiscard]] std::int64_t capacityOf(std::size_t emitter) const { return rings_[emitter].size(); }

  /// Calls `visit(firstIndex, slots)` for `indices`: twice where they wrap around the ring.
  template <class Visit>
  void forEachStretch(std::size_t emitter, engine::Interval indices, Visit visit) const {
    const engine::Interval ring = rings_[emitter];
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

/// Two RGBA32F textures: positions with states, and velocities with the ages at first contact.
struct StateTextures {
  StateTextures() = default;
  explicit StateTextures(const SlotLayout& layout);

  void bind() const;

  gl::Texture positions;
  gl::Texture velocities;
};

}  // namespace lapilli::particles
