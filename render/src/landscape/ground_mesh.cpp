#include "landscape/ground_mesh.hpp"

#include <algorithm>
#include <cmath>
#include <queue>

namespace lapilli::landscape {
namespace {

constexpr double kTolerancePixels = 1;
constexpr std::size_t kMaxPatches = 4000;
constexpr int kFinestLevel = -10;
constexpr int kSide = Patch::kQuads + 1;

struct Candidate {
  double errorPixels;
  int layer;
  Patch patch;
  bool operator<(const Candidate& other) const { return errorPixels < other.errorPixels; }
};

bool liesOver(const Box& outer, const Box& inner) {
  return outer.low.x <= inner.low.x && outer.low.y <= inner.low.y && outer.high.x >= inner.high.x &&
         outer.high.y >= inner.high.y;
}

// Splits along `a` to `d`, as `PatchTree` assumes. A quad that touches a hole is left out.
void addQuad(Mesh& mesh, std::uint32_t a, std::uint32_t b, std::uint32_t c, std::uint32_t d) {
  const std::vector<glm::vec3>& at = mesh.vertices;
  if (!std::isnan(at[a].z + at[b].z + at[c].z + at[d].z))
    mesh.indices.insert(mesh.indices.end(), {a, d, b, a, c, d});
}

}  // namespace

GroundMesher::GroundMesher(const Terrain& terrain) : terrain_(terrain) {
  for (const Heightfield& layer : terrain.layers()) {
    const PatchTree& tree = trees_.emplace_back(layer);
    Box box = tree.bounds(tree.root());
    if (!tree.hasGround(tree.root())) box.low.z = box.high.z = 0;
    bounds_ =
        layerBounds_.empty() ? box : Box{glm::min(bounds_.low, box.low), glm::max(bounds_.high, box.high)};
    layerBounds_.push_back(box);
  }
}

std::vector<Mesh> GroundMesher::mesh(const View& view) const {
  std::priority_queue<Candidate> patches;
  const auto consider = [&](int layer, const Patch& patch) {
    const PatchTree& tree = trees_[layer];
    if (!tree.hasGround(patch)) return;
    const Box box = tree.bounds(patch);
    const auto hides = [&](const Box& finer) { return liesOver(finer, box); };
    if (!view.sees(box) || std::any_of(layerBounds_.begin(), layerBounds_.begin() + layer, hides)) return;
    patches.push(
        {patch.level > kFinestLevel ? tree.error(patch) / view.finestPixelOn(box) : 0, layer, patch});
  };
  for (int layer = 0; layer < std::ssize(trees_); ++layer) consider(layer, trees_[layer].root());
  while (!patches.empty() && patches.size() < kMaxPatches && patches.top().errorPixels > kTolerancePixels) {
    const Candidate worst = patches.top();
    patches.pop();
    for (int corner = 0; corner < 4; ++corner) {
      consider(worst.layer, {worst.patch.level - 1, 2 * worst.patch.column + corner % 2,
                             2 * worst.patch.row + corner / 2});
    }
  }

  std::vector<Mesh> meshes(trees_.size());
  const double worstPixels = patches.empty() ? 0 : std::max(patches.top().errorPixels, kTolerancePixels);
  for (; !patches.empty(); patches.pop()) {
    const Candidate& chosen = patches.top();
    addPatch(chosen.layer, chosen.patch, view, worstPixels, meshes[chosen.layer]);
  }
  return meshes;
}

void GroundMesher::addPatch(int layer, const Patch& patch, const View& view, double errorPixels,
                            Mesh& mesh) const {
  const PatchTree& tree = trees_[layer];
  const auto first = static_cast<std::uint32_t>(mesh.vertices.size());
  for (int down = 0; down < kSide; ++down) {
    for (int across = 0; across < kSide; ++across) {
      mesh.vertices.emplace_back(tree.vertex(patch, across, down) - view.eye);
      const std::uint32_t last = first + down * kSide + across;
      if (down > 0 && across > 0) addQuad(mesh, last - kSide - 1, last - kSide, last - 1, last);
    }
  }

  // A skirt around the patch closes cracks against neighbours of other levels. At the layer's rim it
  // stretches to the next layer's ground, as the cliff that stands wherever the two disagree.
  for (const glm::ivec2 outward :
       {glm::ivec2(-1, 0), glm::ivec2(1, 0), glm::ivec2(0, -1), glm::ivec2(0, 1)}) {
    for (int along = 0; along < kSide; ++along) {
      const auto index = [&](int side) { return side == 0 ? along : side > 0 ? Patch::kQuads : 0; };
      const glm::dvec3 edge = tree.vertex(patch, index(outward.x), index(outward.y));
      const double slack = errorPixels * view.pixelAt(std::max(glm::dot(view.forward, edge - view.eye), 0.0));
      const EastNorth beyond{edge.x + 1e-3 * outward.x, edge.y - 1e-3 * outward.y};
      const std::optional<double> next =
          tree.field().covers(beyond) ? std::nullopt : terrain_.groundAt(beyond);
      const double top = next ? std::max(edge.z, *next + slack / 2) : edge.z;
      const double bottom = std::min(edge.z, next.value_or(edge.z)) - 2 * slack;
      for (const double up : {top, bottom})
        mesh.vertices.emplace_back(glm::dvec3(edge.x, edge.y, up) - view.eye);
      const auto last = static_cast<std::uint32_t>(mesh.vertices.size() - 1);
      if (along > 0) addQuad(mesh, last - 3, last - 1, last - 2, last);
    }
  }
}

}  // namespace lapilli::landscape
