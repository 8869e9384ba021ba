#include <lapilli/core/asset_files.hpp>
#include <lapilli/core/error.hpp>
#include <lapilli/core/scene_path.hpp>
#include <lapilli/core/scene_walk.hpp>
#include <lapilli/geo/dem.hpp>
#include <lapilli/geo/output_names.hpp>
#include <set>

namespace lapilli {

namespace fs = std::filesystem;

void requireDistinct(const std::vector<fs::path>& files) {
  std::set<fs::path> seen;
  for (const fs::path& path : files) {
    std::error_code ignored;
    if (!path.empty() && !seen.insert(fs::weakly_canonical(fs::absolute(path), ignored)).second)
      throw badInput({path.string(), "", "The name is given twice.", "Give each output a name of its own."});
  }
}

void requireNotInputsOf(const Scene& scene, const std::vector<fs::path>& outputs) {
  std::error_code absent;
  for (const fs::path& output : outputs) {
    if (!fs::is_regular_file(output, absent)) continue;
    const auto refuseIf = [&](bool clashes, const char* cause) {
      if (clashes) throw badInput({output.string(), "", cause, "Choose another name."});
    };
    const auto is = [&](const fs::path& input) { return fs::equivalent(input, output, absent); };
    refuseIf(is(scene.file), "It is the scene.");
    for (const auto& asset : loadedFilesOf(scene)) refuseIf(is(asset.first), "The scene uses it.");
    bool inTerrain = false;
    forEachTerrainPath(scene, [&](const fs::path& path) { inTerrain |= is(path); });
    // Opening a mosaic takes a while, and only these outputs may be among the tiles of a folder.
    const bool likeATile = extensionOf(output).starts_with(".tif") || extensionOf(output) == ".gpkg";
    for (const TerrainSource& layer : scene.terrain) {
      const auto* dem = std::get_if<DemSource>(&layer);
      inTerrain = inTerrain || (likeATile && dem != nullptr && Dem(*dem).isMadeFrom(output));
    }
    refuseIf(inTerrain, "It is the scene's terrain.");
  }
}

}  // namespace lapilli
