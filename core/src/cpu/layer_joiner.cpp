#include "cpu/layer_joiner.hpp"

#include <glm/geometric.hpp>
#include <utility>

#include "cpu/layer_kernels.hpp"

namespace lapilli::cpu {

using namespace engine;

namespace {
namespace card {

using std::log;
using std::max;
using std::sqrt;

#include "shaders/card_extent.glsl"

}  // namespace card

/// Nothing if it is out of the picture.
std::optional<Streak> streakOf(const ShapeRecord& record, const Stage& stage, bool additive) {
  if (record.kind() != kGaussianCard) return {};
  const auto& [place, sight, form, paint] = record;
  const float reach = card::gaussianReach(paint.y);
  const vec2 spreadAcross(form.x * form.z, form.y * form.w);
  const vec2 spreadUp(form.y * form.z, -form.x * form.w);
  const vec2 extent = reach * vec2(glm::length(spreadAcross), glm::length(spreadUp));
  const vec2 low = vec2(place) - extent;
  const vec2 high = vec2(place) + extent;
  if (!(low.x < stage.width && low.y < stage.height && high.x > 0 && high.y > 0)) return {};
  const auto bytes = static_cast<uint>(paint.x);
  return Streak{.centre = vec2(place),
                .perColumn = {form.x / form.z, form.y / form.w},
                .perRow = {form.y / form.z, -form.x / form.w},

                .slant = glm::dot(spreadAcross, spreadUp) / glm::dot(spreadUp, spreadUp),
                .halfWidth = reach * form.z * form.w / glm::length(spreadUp),
                .rows = {std::lround(std::max(low.y, 0.0F)), std::lround(std::min(high.y, stage.height))},
                .color = vec3(bytes & 255U, bytes >> 8 & 255U, bytes >> 16) / 255.0F,
                .strength = paint.y,
                .additive = additive,
                .sight = vec3(sight),
                .w = place.z,
                .distance = place.w,
                .softMetres = card::softPixels(kGaussianCard, form) * place.z / stage.pixelsPerMetre};
}

std::vector<Streak> streaksOf(const Layers& layers) {
  std::vector<Streak> streaks;
  for (const bool additive : {false, true}) {
    for (const ShapeRecord& record : additive ? layers.lightCards : layers.smokeCards) {
      if (const auto streak = streakOf(record, layers.stage, additive)) streaks.push_back(*streak);
    }
  }
  return streaks;
}

Band& threadBand(int width) {
  thread_local Band band;
  // An odd number of cache lines, so that the planes spread over the cache's sets.
  const int stride = (width / 32 + 1) * 32 + 16;
  if (band.stride != stride)
    band = {stride, std::vector<float>(std::size_t{Band::kRows} * Band::kPlanes * stride)};
  return band;
}

}  // namespace

const Image& LayerJoiner::join(const Layers& layers, const Image* round,
                               std::span<const Columns> roundPainted) {
  const auto width = static_cast<int>(layers.stage.width);
  const auto height = static_cast<int>(layers.stage.height);
  if (image_.width != width || image_.height != height) {
    image_ = {width, height, std::vector<std::uint8_t>(std::size_t{4} * width * height)};
    painted_.assign(height, {});
  }
  const std::vector<Streak> streaks = streaksOf(layers);
  std::vector<std::vector<const Streak*>> byBand((height - 1) / Band::kRows + 1);
  for (const Streak& streak : streaks) {
    for (std::int64_t band = streak.rows.begin / Band::kRows; band * Band::kRows < streak.rows.end; ++band)
      byBand[band].push_back(&streak);
  }

  workers_.forEach(byBand.size(), [&](std::size_t number) {
    const int bottom = static_cast<int>(number) * Band::kRows;
    const int top = std::min(bottom + Band::kRows, height);
    Band& band = threadBand(width);
    addStreaks(layers, byBand[number], {bottom, top}, band);
    for (const Patch& patch : layers.patches) addPatch(patch, {bottom, top}, band);
    for (int row = bottom; row < top; ++row) {
      const int y = height - 1 - row;
      const auto byteAt = [&](int x) { return 4 * (std::ptrdiff_t{y} * width + x); };
      Columns& painted = painted_[y];
      const Columns old = std::exchange(painted, round != nullptr ? roundPainted[y] : Columns{});
      if (!old.empty()) std::fill_n(&image_.rgba[byteAt(old.begin)], 4 * (old.end - old.begin), 0);
      if (round != nullptr && !painted.empty()) {
        std::copy_n(&round->rgba[byteAt(painted.begin)], 4 * (painted.end - painted.begin),
                    &image_.rgba[byteAt(painted.begin)]);
      }
      painted.include(band.used[row - bottom]);
      joinRow(row, width, band, &image_.rgba[byteAt(0)]);
    }
  });
  return image_;
}

}  // namespace lapilli::cpu
