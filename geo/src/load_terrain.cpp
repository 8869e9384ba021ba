#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <lapilli/core/error.hpp>
#include <lapilli/core/reframe.hpp>
#include <lapilli/geo/dem.hpp>
#include <lapilli/geo/heightfield_file.hpp>
#include <lapilli/geo/load_terrain.hpp>

#include "about_file.hpp"
#include "text.hpp"
#include "transforms.hpp"

namespace lapilli {
namespace {

struct Layer {
  std::string name;
  std::optional<Heightfield> heightfield;
  std::unique_ptr<Dem> dem;
  BakeOptions options;
};

Layer openLayer(const TerrainSource& source) {
  if (const auto* file = std::get_if<HeightfieldSource>(&source)) {
    return {.name = file->path.string(), .heightfield = readHeightfield(file->path)};
  }
  const auto& dem = std::get<DemSource>(source);
  Layer layer{.dem = std::make_unique<Dem>(dem), .options = dem.options};
  layer.name = dem.paths.front().string();
  return layer;
}

std::optional<BakeOrigin> underFirstEmitter(const Scene& scene) {
  if (scene.emitters.empty()) return std::nullopt;
  const Position& position = scene.emitters.front().settings.position;
  if (const auto* place = std::get_if<Geodetic>(&position)) return BakeOrigin{place->lon, place->lat};
  if (const auto* place = std::get_if<AboveGround>(&position)) return BakeOrigin{place->lon, place->lat};
  return std::nullopt;
}

Heightfield moved(const Heightfield& heightfield, const Geodetic& origin) {
  if (heightfield.origin() == origin) return heightfield;
  const double geoid = geo::egm96Height({origin.lon, origin.lat});
  return reframe(heightfield, origin, std::isnan(geoid) ? std::nullopt : std::optional(geoid));
}

/// Advice about a DEM names the options of `bake`.
std::string forAScene(const std::string& advice) {
  for (std::string key : {"crs", "height-unit", "vertical-datum", "resolution", "size"}) {
    if (advice.find(" --" + key) == std::string::npos) continue;
    std::ranges::replace(key, '-', '_');
    return fmt::format(R"({} In a scene, that is the terrain's key "{}".)", advice, key);
  }
  return advice;
}

class Loader {
 public:
  explicit Loader(const Scene& scene) : scene_(scene) {
    for (const TerrainSource& source : scene.terrain) layers_.push_back(openLayer(source));
  }

  std::vector<Heightfield> load() {
    const Geodetic origin = settleOrigin();
    std::vector<Heightfield> heightfields;
    for (Layer& layer : layers_) {
      // A fine patch may lie to one side, but an origin that is off the only layer is a mistake.
      const bool aboutOrigin =
          layers_.size() == 1 || (layer.dem && layer.dem->contains(origin.lon, origin.lat));
      std::optional<BakeOrigin> centre = layer.options.origin;
      if (!centre && aboutOrigin) centre = {origin.lon, origin.lat, origin.height};
      const Heightfield& heightfield = baked(layer, centre);
      heightfields.push_back(geo::aboutFile(layer.name, [&] { return moved(heightfield, origin); }));
    }
    return heightfields;
  }

  [[nodiscard]] const std::vector<std::string>& notes() const { return notes_; }

 private:
  const Heightfield& baked(Layer& layer, const std::optional<BakeOrigin>& centre) {
    if (layer.heightfield) return *layer.heightfield;
    layer.options.origin = centre;
    Bake bake = layer.dem->bake(layer.options);
    for (const std::string& note : bake.notes) geo::addOnce(notes_, forAScene(note));
    return layer.heightfield.emplace(std::move(bake.heightfield));
  }

  Geodetic settleOrigin() {
    if (scene_.origin) return *scene_.origin;
    for (const Layer& layer : layers_) {
      if (layer.heightfield) return layer.heightfield->origin();
    }
    for (Layer& layer : layers_) {
      if (layer.options.origin) return baked(layer, layer.options.origin).origin();
    }
    // An emitter that is off every layer is left for its placement to report.
    const std::optional<BakeOrigin> emitter = underFirstEmitter(scene_);
    for (Layer& layer : layers_) {
      if (emitter && layer.dem->contains(emitter->lon, emitter->lat)) return baked(layer, emitter).origin();
    }
    return baked(layers_.front(), std::nullopt).origin();
  }

  const Scene& scene_;
  std::vector<Layer> layers_;
  std::vector<std::string> notes_;
};

}  // namespace

bool originFollowsEmitter(const Scene& scene) {
  return !scene.origin && !scene.terrain.empty() &&
         std::ranges::all_of(scene.terrain, [](const TerrainSource& layer) {
           const auto* dem = std::get_if<DemSource>(&layer);
           return dem != nullptr && !dem->options.origin;
         });
}

Terrain loadTerrain(const Scene& scene, const NoteSink& notes) {
  if (scene.terrain.empty() || scene.terrain.size() > Terrain::kMaxLayers) {
    throw badInput({scene.file, "terrain",
                    fmt::format("The scene needs a terrain of 1 to {} layers, and has {}.",
                                Terrain::kMaxLayers, scene.terrain.size()),
                    R"(Give "terrain": {"dem": PATH} or {"heightfield": PATH}, or a list of these.)"});
  }
  const auto load = [&] {
    Loader loader(scene);
    Terrain terrain(loader.load());
    if (notes) std::ranges::for_each(loader.notes(), notes);
    return terrain;
  };
  try {
    return geo::aboutFile(scene.file, load, "terrain");
  } catch (const Error& error) {
    Problem problem = error.problem();
    problem.remedy = forAScene(problem.remedy);
    throw Error(error.kind(), problem);
  }
}

}  // namespace lapilli
