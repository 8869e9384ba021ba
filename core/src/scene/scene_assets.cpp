#include <fmt/format.h>

#include <lapilli/core/asset_files.hpp>
#include <lapilli/core/error.hpp>
#include <lapilli/core/scene.hpp>
#include <map>
#include <set>

#include "looks/look_assets.hpp"
#include "scene/file_bytes.hpp"

namespace lapilli {

const std::string& Asset::contents() const {
  if (bytes) return *bytes;
  throw badInput({.file = path.string(),
                  .cause = "The scene names this file, and it has not been loaded.",
                  .remedy = "Call loadAssets after parsing or editing the scene."});
}

std::shared_ptr<const std::string> readAssetFile(const std::filesystem::path& file) {
  auto bytes = std::make_shared<const std::string>(readUpTo(file, kMaxAssetBytes));
  checkAssetSize(file, bytes->size());
  return bytes;
}

void forEachAsset(Scene& scene, const std::function<void(Asset&)>& visit) {
  looks::forEachAsset(scene, visit);
  for (Collider& collider : scene.colliders) {
    if (auto* grid = std::get_if<GridCollider>(&collider)) visit(grid->file);
  }
}

void loadAssets(Scene& scene, const AssetReader& read) {
  std::map<std::filesystem::path, std::shared_ptr<const std::string>> files;
  forEachAsset(scene, [&](const Asset& asset) {
    if (asset.bytes) files.emplace(asset.path, asset.bytes);
  });
  std::size_t total = 0;
  for (const auto& file : files) total += file.second->size();
  const auto load = [&](Asset& asset) {
    if (asset.bytes) return;
    std::shared_ptr<const std::string>& bytes = files[asset.path];
    if (!bytes) total += (bytes = read(asset.path))->size();
    if (total > kMaxSceneAssetBytes) {
      throw badInput({.file = scene.file,
                      .cause = fmt::format("Its textures, models and grids come to more than {} MiB.",
                                           kMaxSceneAssetBytes >> 20),
                      .remedy = "Use fewer or smaller ones."});
    }
    asset.bytes = bytes;
  };
  forEachAsset(scene, load);
  looks::finishLoading(scene, load);
  std::set<std::pair<const std::string*, std::array<int, 3>>> checked;
  for (const Collider& collider : scene.colliders) {
    const auto* grid = std::get_if<GridCollider>(&collider);
    if (grid != nullptr && checked.emplace(grid->file.bytes.get(), grid->cells).second) checkSamples(*grid);
  }
}

}  // namespace lapilli
