#include "starter.hpp"

#include <cmath>
#include <lapilli/core/error.hpp>
#include <lapilli/core/placement.hpp>
#include <lapilli/core/scene_file.hpp>
#include <lapilli/core/scene_path.hpp>
#include <lapilli/geo/describe.hpp>

#include "engine.hpp"
#include "siting.hpp"

namespace lapilli::cli {
namespace {

AboveGround toACentimetre(const Geodetic& place) {
  return {std::round(place.lon * 1e7) / 1e7, std::round(place.lat * 1e7) / 1e7};
}

AboveGround summitOf(const TerrainSource& source) {
  const auto* dem = std::get_if<DemSource>(&source);
  return toACentimetre(dem != nullptr ? findSummit(*dem)
                                      : describeHeightfield(std::get<HeightfieldSource>(source).path).summit);
}

Terrain terrainAbout(const StarterRequest& request, const TerrainSource& source, const AboveGround& place) {
  return terrainOf(parseScene(starterScene(source, place, request.preset), "", request.terrain.string()));
}

}  // namespace

Starter starterOf(const StarterRequest& request) {
  const bool baked = rasterKind(request.terrain) == RasterKind::kHeightfield;
  if (baked && request.bake != BakeOptions()) {
    throw badInput({request.terrain.string(), "", "The file is already a heightfield.",
                    "Leave out the options for DEMs."});
  }
  const auto sourceAt = [&](const std::filesystem::path& path) {
    return baked ? TerrainSource(HeightfieldSource{path}) : DemSource{{path}, request.bake};
  };
  const TerrainSource source = sourceAt(request.terrain);
  const PresetSiting siting = sitingOf(request.preset);
  AboveGround place = request.at ? *request.at : summitOf(source);
  if (siting.onSlope && !request.at) {
    const Terrain terrain = terrainAbout(request, source, place);
    if (const std::optional<Enu> top = topOfSteepestSlope(terrain))
      place = toACentimetre(terrain.frame().toGeodetic(*top));
  }
  std::optional<Camera> camera;
  if (siting.view) {
    const Terrain terrain = terrainAbout(request, source, place);
    camera = viewFrom(placeEmitter(place, terrain, request.terrain.string(), request.at ? "--at" : "summit"),
                      *siting.view, terrain);
  }
  return {
      starterScene(sourceAt(pathFromScene(request.output, request.terrain)), place, request.preset, camera),
      place};
}

}  // namespace lapilli::cli
