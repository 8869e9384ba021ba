#include "landscape/patch_tree.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace lapilli::landscape {
namespace {

constexpr float kInfinity = std::numeric_limits<float>::infinity();

// The cells that a quad spans.
double quadCells(int level) { return level >= 0 ? 1 << level : 1.0 / (1 << -level); }

}  // namespace

PatchTree::PatchTree(Heightfield field) : field_(std::move(field)) {
  const Grid& grid = field_.grid();
  for (int index = 0; levels_.empty() || levels_.back().nodes.size() > 1; ++index) {
    const int cells = Patch::kQuads << index;
    Level level{(grid.columns - 2) / cells + 1, (grid.rows - 2) / cells + 1, {}};
    for (int row = 0; row < level.rows; ++row) {
      for (int column = 0; column < level.columns; ++column) {
        const Patch patch{index, column, row};
        level.nodes.push_back(index == 0 ? measureLeaf(patch) : measureParent(patch));
      }
    }
    levels_.push_back(std::move(level));
  }
}

// In both measures a NaN goes second into std::min and std::max, which then ignore it.
PatchTree::Node PatchTree::measureLeaf(const Patch& patch) const {
  const Grid& grid = field_.grid();
  const int left = patch.column * Patch::kQuads;
  const int top = patch.row * Patch::kQuads;
  const int right = std::min(left + Patch::kQuads, grid.columns - 1);
  const int bottom = std::min(top + Patch::kQuads, grid.rows - 1);
  Node leaf{kInfinity, -kInfinity};
  for (int row = top; row <= bottom; ++row) {
    const float* here = field_.heights().data() + static_cast<std::size_t>(row) * grid.columns;
    const float* above = row > top ? here - grid.columns : here;
    float lastRise = here[left] - above[left];
    for (int column = left; column <= right; ++column) {
      const float rise = here[column] - above[column];
      leaf.low = std::min(leaf.low, here[column]);
      leaf.high = std::max(leaf.high, here[column]);
      leaf.error = std::max(leaf.error, std::abs(rise - lastRise) / 4);
      leaf.hasHole |= std::isnan(rise);
      lastRise = rise;
    }
  }
  return leaf;
}

PatchTree::Node PatchTree::measureParent(const Patch& patch) const {
  Node parent{kInfinity, -kInfinity};
  for (int corner = 0; corner < 4; ++corner) {
    const Patch quarter{patch.level - 1, 2 * patch.column + corner % 2, 2 * patch.row + corner / 2};
    if (quarter.column >= levels_.back().columns || quarter.row >= levels_.back().rows) continue;
    const Node& child = node(quarter);
    parent = {std::min(parent.low, child.low), std::max(parent.high, child.high),
              std::max(parent.error, child.error), parent.hasHole || child.hasHole};
  }

  const Grid& grid = field_.grid();
  const int step = 1 << patch.level;
  const int cells = Patch::kQuads * step;
  const auto rowAt = [&](int row) {
    return field_.heights().data() + static_cast<std::size_t>(row) * grid.columns;
  };
  float stray = 0;
  for (int top = patch.row * cells; top < std::min((patch.row + 1) * cells, grid.rows - 1); top += step) {
    const int bottom = std::min(top + step, grid.rows - 1);
    const int middle = std::min(top + step / 2, bottom);
    const float down = static_cast<float>(middle - top) / static_cast<float>(bottom - top);
    const float *north = rowAt(top), *between = rowAt(middle), *south = rowAt(bottom);
    for (int left = patch.column * cells; left < std::min((patch.column + 1) * cells, grid.columns - 1);
         left += step) {
      const int right = std::min(left + step, grid.columns - 1);
      const int centre = std::min(left + step / 2, right);
      const float across = static_cast<float>(centre - left) / static_cast<float>(right - left);
      // The children's vertices against this quad's four sides and its diagonal.
      const float diagonal =
          across >= down
              ? north[left] + (north[right] - north[left]) * across + (south[right] - north[right]) * down
              : north[left] + (south[right] - south[left]) * across + (south[left] - north[left]) * down;
      const auto check = [&](float truth, float drawn) { stray = std::max(stray, std::abs(truth - drawn)); };
      check(north[centre], glm::mix(north[left], north[right], across));
      check(south[centre], glm::mix(south[left], south[right], across));
      check(between[left], glm::mix(north[left], south[left], down));
      check(between[right], glm::mix(north[right], south[right], down));
      check(between[centre], diagonal);
    }
  }
  parent.error += stray;
  return parent;
}

const PatchTree::Node& PatchTree::node(const Patch& patch) const {
  const Level& level = levels_[std::max(patch.level, 0)];
  const int shift = std::max(-patch.level, 0);
  return level.nodes[static_cast<std::size_t>(patch.row >> shift) * level.columns + (patch.column >> shift)];
}

bool PatchTree::hasGround(const Patch& patch) const {
  const double cells = Patch::kQuads * quadCells(patch.level);
  return patch.column * cells < field_.grid().columns - 1 && patch.row * cells < field_.grid().rows - 1 &&
         node(patch).low <= node(patch).high;
}

Box PatchTree::bounds(const Patch& patch) const {
  return {{glm::dvec2(vertex(patch, 0, Patch::kQuads)), node(patch).low},
          {glm::dvec2(vertex(patch, Patch::kQuads, 0)), node(patch).high}};
}

double PatchTree::error(const Patch& patch) const {
  const double cells = quadCells(patch.level);
  const Node& measured = node(patch);
  if (patch.level <= 0) return measured.error * cells * cells;
  // A quad that touches a hole is left out, which moves the hole's edge by up to the quad's width.
  const double width = cells * std::max(field_.grid().cellEast, field_.grid().cellNorth);
  return std::max<double>(measured.error, measured.hasHole ? width : 0);
}

glm::dvec3 PatchTree::vertex(const Patch& patch, int across, int down) const {
  const Grid& grid = field_.grid();
  const double cells = quadCells(patch.level);
  const double x = std::min((double{Patch::kQuads} * patch.column + across) * cells, grid.columns - 1.0);
  const double y = std::min((double{Patch::kQuads} * patch.row + down) * cells, grid.rows - 1.0);
  const int column = static_cast<int>(x);
  const int row = static_cast<int>(y);
  // A neighbour with no weight is not read, so that ground reaches right up to a hole.
  const auto alongRow = [&](int atRow) {
    const float* west = field_.heights().data() + static_cast<std::size_t>(atRow) * grid.columns + column;
    return glm::mix<double>(west[0], west[x > column ? 1 : 0], x - column);
  };
  return {grid.westEdge + (x + 0.5) * grid.cellEast, grid.northEdge - (y + 0.5) * grid.cellNorth,
          glm::mix(alongRow(row), alongRow(y > row ? row + 1 : row), y - row)};
}

}  // namespace lapilli::landscape
