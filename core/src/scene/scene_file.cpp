#include <fmt/format.h>

#include <fstream>
#include <lapilli/core/scene_check.hpp>
#include <lapilli/core/scene_file.hpp>
#include <lapilli/core/scene_path.hpp>
#include <lapilli/core/scene_walk.hpp>
#include <numeric>

#include "scene/emission_json.hpp"
#include "scene/emitter_keys.hpp"
#include "scene/scene_json.hpp"

namespace lapilli {
namespace {

namespace fs = std::filesystem;

/// The files of data/presets by name: an emitter's usual `name` and its `defaults`; and for a starter scene
/// its `companions`, and perhaps `scene` keys, a `site` and a `view`.
const std::map<std::string, Json>& presets() {
  static const std::map<std::string, Json> all = [] {
    std::map<std::string, Json> found;
    for (const EmbeddedFile& file : embeddedFiles()) {
      if (!file.name.ends_with(".schema.json")) found[fs::path(file.name).stem()] = embeddedJson(file.name);
    }
    return found;
  }();
  return all;
}

const Json& recipeOf(const std::string& preset) {
  const std::string noFile;
  sceneSchema().property("emitters").items().property("preset").check(preset, {KeyPath(noFile), "preset"});
  return presets().at(preset);
}

template <class Change>
void changePaths(Scene& scene, Change change) {
  forEachAsset(scene, [&](Asset& asset) { asset.path = change(asset.path); });
  forEachTerrainPath(scene, [&](fs::path& path) { path = change(path); });
}

}  // namespace

Emitter emitterFrom(const Json& keys) {
  Emitter emitter;
  if (keys.contains("preset")) decodeEmitter(presets().at(keys["preset"]).at("defaults"), emitter);
  // Only forces that the user asks for are an error with analytic motion.
  if (keys.value("motion", "") == "analytic") {
    emitter.settings.buoyancy = {};
    emitter.settings.turbulence = {};
  }
  decodeEmitter(keys, emitter);
  return emitter;
}

Scene parseScene(std::string_view text, const fs::path& folder, const std::string& file) {
  Json json = parseJson(text, file);
  const KeyPath root(file);
  // A newer format's other keys would only mislead.
  if (json.contains("version") && json["version"].is_number() && json["version"] >= 2) {
    KeyPath(root, "version")
        .refuse(fmt::format("The scene is of version {}, and this Lapilli reads version 1.",
                            quote(json["version"])),
                "Use a newer Lapilli.");
  }
  if (json.contains("version")) sceneSchema().property("version").check(json["version"], {root, "version"});
  sceneSchema().check(json, root);

  Scene scene{.file = file};
  decodeSceneKeys(json, scene);
  std::size_t revisions = 0;
  for (const Json& keys : json["emitters"]) {
    if (keys.contains("revisions")) checkRevisionCount(revisions += keys["revisions"].size(), file);
    scene.emitters.push_back(emitterFrom(keys));
  }
  changePaths(scene, [&](const fs::path& path) { return folder / path; });
  implyPositions(json["emitters"], scene, {root, "emitters"});
  checkRelations(scene);
  return scene;
}

Scene readScene(const fs::path& file) {
  Scene scene = parseScene(readJsonText(file), file.parent_path(), file.string());
  loadAssets(scene);
  return scene;
}

bool looksLikeScene(const fs::path& file) {
  if (extensionOf(file).starts_with(".json")) return true;
  if (std::error_code unreadable; !fs::is_regular_file(file, unreadable)) return false;
  std::ifstream stream(file);
  for (const int byteOfOrderMark : {0xEF, 0xBB, 0xBF}) {
    if (stream.peek() == byteOfOrderMark) stream.ignore();
  }
  char first = 0;
  stream >> first;
  return first == '{' || first == '/';
}

std::string formatScene(const Scene& scene, const fs::path& folder) {
  checkScene(scene);
  Scene moved = scene;
  changePaths(moved, [&](const fs::path& path) {
    // In a browser a path may be a URL, whose two slashes must stay.
    if (folder.empty()) return path;
    const auto [inFolder, rest] = std::mismatch(folder.begin(), folder.end(), path.begin(), path.end());
    // Climbing out with ".." would go wrong where the folder is a link.
    if (inFolder != folder.end() && !inFolder->empty()) return fs::absolute(path);
    return std::accumulate(rest, path.end(), fs::path(), std::divides());
  });
  Json json = encodeSceneKeys(moved);
  json["emitters"] = Json::array();
  for (const Emitter& emitter : moved.emitters) json["emitters"].push_back(encodeEmitter(emitter));
  return formatJson(json, sceneKeyOrder());
}

std::string starterScene(const TerrainSource& terrain, const Position& position, const std::string& preset,
                         const std::optional<Camera>& camera) {
  const Json& recipe = recipeOf(preset);
  Json json = encodeSceneKeys({.terrain = {terrain}, .camera = camera});
  json.update(recipe.value("scene", Json::object()));
  Json first = encodeEmitter({.name = recipe.at("name"), .settings = {.position = position}});
  first["preset"] = preset;
  json["emitters"].push_back(first);
  for (Json companion : recipe.at("companions")) {
    companion["position"] = first["position"];
    json["emitters"].push_back(std::move(companion));
  }
  return formatJson(json, sceneKeyOrder());
}

PresetSiting sitingOf(const std::string& preset) {
  const Json& recipe = recipeOf(preset);
  Scene viewed;
  if (recipe.contains("view")) decodeSceneKeys({{"camera", recipe["view"]}}, viewed);
  return {recipe.value("site", "") == "slope", viewed.camera};
}

std::vector<std::string> presetNames() {
  std::vector<std::string> names;
  for (const auto& entry : presets()) names.push_back(entry.first);
  return names;
}

}  // namespace lapilli
