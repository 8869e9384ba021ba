#include "import.hpp"

#include <fmt/format.h>

#include <lapilli/core/asset_files.hpp>
#include <lapilli/core/scene_file.hpp>
#include <lapilli/geo/heightfield_file.hpp>
#include <lapilli/geo/load_terrain.hpp>

#include "digest.hpp"
#include "scene_checks.hpp"
#include "scene_clock.hpp"
#include "target.hpp"

namespace lapilli::service {
namespace {

/// Leaves the terrain in the data folder, as heightfields.
void copyTerrain(Scene& scene, const std::string& name, const Services& services) {
  const Terrain terrain = loadTerrain(scene, [&](const std::string& note) { services.log.note(note); });
  checkPlacement(scene, terrain);
  const DraftFolder draft(services.data.drafts());
  for (std::size_t layer = 0; layer < scene.terrain.size(); ++layer) {
    const fs::path target = services.data.root() / "imported" / fmt::format("{}.{}.tif", name, layer);
    const fs::path written = layerFile(draft.path(), layer);
    writeHeightfield(terrain.layers()[layer], written);
    // An untouched file keeps its bake, and clients their copy.
    if (!fs::exists(target) || fs::file_size(target) != fs::file_size(written) ||
        mapFile(target).view != mapFile(written).view)
      moveDurably(written, target);
    scene.terrain[layer] = HeightfieldSource{target};
  }
}

/// Leaves the textures, models and grids in the data folder, lying to each other as they did. The folder is
/// named by their contents, so that clients see a change as a new path.
void copyAssets(Scene& scene, const std::string& name, const Services& services) {
  const auto whole = [](const fs::path& path) { return fs::absolute(path).lexically_normal(); };
  const AssetFiles files = loadedFilesOf(scene);
  if (files.empty()) return;
  fs::path common = whole(files.begin()->first).parent_path();
  for (const auto& file : files) {
    while (*whole(file.first).lexically_relative(common).begin() == "..") common = common.parent_path();
  }
  // The service reads nothing that is hidden.
  const auto nameOfCopy = [&](const fs::path& path) {
    fs::path copy;
    for (const std::string part : whole(path).lexically_relative(common))
      copy /= part.starts_with('.') ? "_" + part : part;
    return copy;
  };
  std::string digests;
  for (const auto& [path, bytes] : files) digests += nameOfCopy(path).string() + '\0' + digestOf(*bytes);
  const fs::path folder =
      services.data.root() / "imported" / fmt::format("{}.{:.12}", name, digestOf(digests));
  const auto copyOf = [&](const fs::path& path) { return folder / nameOfCopy(path); };
  for (const auto& [path, bytes] : files) {
    makeFolder(copyOf(path).parent_path());
    if (!fs::exists(copyOf(path))) writeDurably(copyOf(path), *bytes);
  }
  forEachAsset(scene, [&](Asset& asset) { asset.path = copyOf(asset.path); });
  scene = parseScene(formatScene(scene, services.data.root()), services.data.root(), scene.file);
}

}  // namespace

void importScene(const fs::path& file, const Services& services) {
  Scene scene = readScene(file);
  const std::string name = file.stem().string();
  checkName(name);
  services.store.checkLimits(scene);
  const fs::path stored = services.data.scene(name);
  if (std::error_code missing; fs::equivalent(file, stored, missing)) {
    const VersionPtr version = services.store.require(name);
    if (!scene.terrain.empty()) checkPlacement(scene, services.bakery.terrainOf(version->scene));
    return;
  }

  const fs::path record = services.data.importRecord(name);
  if (fs::exists(stored) && !fs::exists(record)) {
    throw badInput({file.string(), "", fmt::format("The data folder has another scene named \"{}\".", name),
                    "Rename the file, delete that scene, or choose another --data."});
  }
  if (!scene.terrain.empty()) copyTerrain(scene, name, services);
  copyAssets(scene, name, services);
  const std::string digest = digestOf(formatScene(scene, services.data.root()));
  if (services.store.find(name) && readFile(record, kMaxSceneBytes) == digest) return;
  if (fs::exists(stored))
    services.log.note("The file has changed, so it replaces the stored scene and its live edits.");
  // The name is claimed first, so that a crash in between only repeats the import.
  writeDurably(record, "");
  if (!scene.epoch) scene.epoch = isoTime(std::chrono::system_clock::now());
  bool created = false;
  services.store.put(name, {}, std::move(scene), created);
  writeDurably(record, digest);
}

}  // namespace lapilli::service
