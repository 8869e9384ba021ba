#include <fmt/format.h>

#include <lapilli/core/asset_files.hpp>
#include <lapilli/core/error.hpp>
#include <lapilli/core/scene_walk.hpp>

namespace lapilli {

void checkAssetSize(const std::filesystem::path& file, std::size_t bytes) {
  if (bytes <= kMaxAssetBytes) return;
  throw badInput({.file = file.string(),
                  .cause = fmt::format("The file is longer than {} MiB.", kMaxAssetBytes >> 20),
                  .remedy = "Use a smaller texture, model or grid."});
}

AssetFiles loadedFilesOf(const Scene& scene) {
  AssetFiles files;
  const auto add = [&](const Asset& asset) {
    if (asset.bytes) files.emplace(asset.path, asset.bytes);
  };
  // The visit changes nothing.
  forEachAsset(const_cast<Scene&>(scene), add);
  forEachSettings(scene, [&](const EmitterSettings& settings) {
    if (!settings.mesh) return;
    for (const auto& companion : settings.mesh->companions) add(companion.second);
  });
  return files;
}

std::optional<std::filesystem::path> loadAssetsFrom(Scene& scene, const AssetFiles& files) {
  struct Missing {
    std::filesystem::path path;
  };
  try {
    loadAssets(scene, [&](const std::filesystem::path& path) {
      const auto found = files.find(path);
      if (found == files.end()) throw Missing{path};
      return found->second;
    });
    return {};
  } catch (const Missing& missing) {
    return missing.path;
  }
}

}  // namespace lapilli
