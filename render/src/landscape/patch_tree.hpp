#pragma once

#include <lapilli/core/heightfield.hpp>
#include <vector>

#include "landscape/view.hpp"

namespace lapilli::landscape {

/// A square of `kQuads` x `kQuads` quads, each 2^level cells wide. Levels below 0 divide a cell, to follow
/// the twist of its bilinear surface.
struct Patch {
  static constexpr int kQuads = 16;

  int level = 0;
  int column = 0;  ///< Among the patches of its level.
  int row = 0;
};

/// A heightfield's quadtree of patches, with how far each one's triangles stray from the true ground.
class PatchTree {
 public:
  explicit PatchTree(Heightfield field);

  [[nodiscard]] const Heightfield& field() const { return field_; }
  [[nodiscard]] Patch root() const { return {static_cast<int>(levels_.size()) - 1, 0, 0}; }

  /// False for a patch that is off the grid or all hole.
  [[nodiscard]] bool hasGround(const Patch& patch) const;
  [[nodiscard]] Box bounds(const Patch& patch) const;

  /// An upper bound, in metres.
  [[nodiscard]] double error(const Patch& patch) const;

  /// One of a patch's vertices, counted from its north-west corner. Vertices past the grid's edge stop at
  /// it. The height is NaN over a hole.
  [[nodiscard]] glm::dvec3 vertex(const Patch& patch, int across, int down) const;

 private:
  struct Node {
    float low;
    float high;
    float error = 0;
    bool hasHole = false;
  };
  struct Level {
    int columns;
    int rows;
    std::vector<Node> nodes;
  };

  [[nodiscard]] const Node& node(const Patch& patch) const;
  [[nodiscard]] Node measureLeaf(const Patch& patch) const;
  [[nodiscard]] Node measureParent(const Patch& patch) const;

  Heightfield field_;
  std::vector<Level> levels_;
};

}  // namespace lapilli::landscape
