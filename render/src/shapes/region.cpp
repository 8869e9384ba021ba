#include "shapes/region.hpp"

#include <glm/common.hpp>
#include <glm/geometric.hpp>

namespace lapilli::shapes {

using engine::Rectangle;
using engine::ShapeRecord;

class Region::Tiles {
 public:
  explicit Tiles(const Stage& stage)
      : size_(stage.width, stage.height),
        counts_((size_ - 1) / kSide + 1),
        marked_(static_cast<std::size_t>(counts_.x) * counts_.y) {}

  /// With a margin, for specks that are drawn larger.
  void mark(vec2 low, vec2 high) {
    low = glm::max(low - 3.0F, 0.0F);
    high = glm::min(high + 3.0F, vec2(size_ - 1));
    if (!(low.x <= high.x && low.y <= high.y)) return;
    const glm::ivec2 first = glm::ivec2(low) / kSide;
    const glm::ivec2 last = glm::ivec2(high) / kSide;
    for (int y = first.y; y <= last.y; ++y)
      std::fill_n(&marked_[y * counts_.x + first.x], last.x - first.x + 1, 1);
  }

  /// Takes each run of marked tiles, with as many rows above it as have the whole run.
  [[nodiscard]] Region take() {
    Region region;
    for (int y = 0; y < counts_.y; ++y) {
      std::uint8_t* row = &marked_[static_cast<std::size_t>(y) * counts_.x];
      std::uint8_t* end = row + counts_.x;
      for (std::uint8_t* run = row; (run = std::find(run, end, 1)) != end;) {
        const std::ptrdiff_t length = std::find(run, end, 0) - run;
        int top = y;
        for (std::uint8_t* above = run; std::count(above, above + length, 1) == length; above += counts_.x) {
          std::fill_n(above, length, 0);
          if (++top == counts_.y) break;
        }
        region.parts_.push_back(
            {glm::ivec2(run - row, y) * kSide, glm::min(glm::ivec2(run - row + length, top) * kSide, size_)});
      }
    }
    return region;
  }

 private:
  static constexpr int kSide = 32;

  glm::ivec2 size_;
  glm::ivec2 counts_;
  std::vector<std::uint8_t> marked_;
};

Region Region::ofCards(const Stage& stage, std::span<const ShapeRecord> records) {
  // The farthest that `gaussianReach` goes.
  constexpr float kMostSigmas = 4.3F;
  const auto reachOf = [](const ShapeRecord& record) {
    return glm::length(vec2(record.form.z, record.form.w)) *
           (record.kind() == engine::kTexturedCard ? 1 : kMostSigmas);
  };
  Tiles tiles(stage);
  for (const ShapeRecord& record : records) {
    if (record.kind() == engine::kNoCard || record.kind() == engine::kTrailEnd) continue;
    const ShapeRecord& next = record.kind() == engine::kTrailPoint ? (&record)[1] : record;
    if (next.kind() == engine::kNoCard) continue;
    const float reach = std::max(reachOf(record), reachOf(next));
    tiles.mark(vec2(glm::min(record.place, next.place)) - reach,
               vec2(glm::max(record.place, next.place)) + reach);
  }
  return tiles.take();
}

Region Region::ofMeshes(const Stage& stage, std::span<const ShapeRecord> records) {
  const auto row = [&](int axis) {
    return vec3(stage.perEast[axis], stage.perNorth[axis], stage.perUp[axis]);
  };
  Tiles tiles(stage);
  for (const auto& [place, sight, form, paint] : records) {
    if (sight.w == 0 || paint.y == 0) continue;
    const float radius = 0.87F * sight.w * paint.w;
    const float nearest = std::max(place.z - radius * glm::length(row(2)), 1e-12F);
    const vec2 reach = radius / nearest *
                       vec2(glm::length(row(0) - place.x * row(2)), glm::length(row(1) - place.y * row(2)));
    tiles.mark(vec2(place) - reach, vec2(place) + reach);
  }
  return tiles.take();
}

void Region::confine(const std::function<void()>& draw) const {
  glEnable(GL_SCISSOR_TEST);
  for (const Rectangle& part : parts_) {
    glScissor(part.low.x, part.low.y, part.size().x, part.size().y);
    draw();
  }
  glDisable(GL_SCISSOR_TEST);
}

}  // namespace lapilli::shapes
