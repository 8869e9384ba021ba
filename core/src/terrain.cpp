#include <fmt/core.h>

#include <algorithm>
#include <lapilli/core/error.hpp>
#include <lapilli/core/terrain.hpp>

namespace lapilli {
namespace {

std::vector<Heightfield> checked(std::vector<Heightfield> layers) {
  if (layers.empty() || layers.size() > Terrain::kMaxLayers) {
    throw badInput(
        {.cause = fmt::format("A terrain has 1 to {} layers, not {}.", Terrain::kMaxLayers, layers.size())});
  }
  return layers;
}

}  // namespace

Terrain::Terrain(Heightfield only) : Terrain(std::vector{std::move(only)}) {}

Terrain::Terrain(std::vector<Heightfield> layers)
    : layers_(checked(std::move(layers))), frame_(layers_.front().origin()) {}

bool Terrain::covers(EastNorth point) const {
  return std::ranges::any_of(layers_, [&](const Heightfield& layer) { return layer.covers(point); });
}

std::optional<double> Terrain::groundAt(EastNorth point) const {
  for (const Heightfield& layer : layers_) {
    if (layer.covers(point)) return layer.groundAt(point);
  }
  return std::nullopt;
}

}  // namespace lapilli
