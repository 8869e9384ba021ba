#pragma once

#include <cstdint>
#include <lapilli/core/terrain.hpp>
#include <vector>

#include "landscape/patch_tree.hpp"

namespace lapilli::landscape {

/// Triangles of one layer. They may reach under finer layers, where they must not be drawn.
struct Mesh {
  std::vector<glm::vec3> vertices;  ///< Offsets from the eye.
  std::vector<std::uint32_t> indices;
};

/// Turns a terrain into the fewest patches that are within a pixel of its ground in a view.
class GroundMesher {
 public:
  explicit GroundMesher(const Terrain& terrain);

  /// The box around a layer's cell centres, or around all layers'.
  [[nodiscard]] const Box& bounds(int layer) const { return layerBounds_[layer]; }
  [[nodiscard]] const Box& bounds() const { return bounds_; }

  /// One mesh a layer. On ground so rough that the triangles would run into many millions, the worst
  /// patches are refined first and the rest stay coarser.
  [[nodiscard]] std::vector<Mesh> mesh(const View& view) const;

 private:
  void addPatch(int layer, const Patch& patch, const View& view, double errorPixels, Mesh& mesh) const;

  Terrain terrain_;
  std::vector<PatchTree> trees_;
  std::vector<Box> layerBounds_;
  Box bounds_{};
};

}  // namespace lapilli::landscape
