#include "viewer/workspace.hpp"

#include <fmt/format.h>

#include <lapilli/core/framing.hpp>
#include <lapilli/core/scene_file.hpp>
#include <lapilli/geo/load_terrain.hpp>

namespace lapilli::desktop {
namespace {

namespace fs = std::filesystem;

/// A new scene is named after its DEM, and goes in the current folder.
Document documentOf(const fs::path& file, const ViewerOptions& options) {
  if (looksLikeScene(file)) return {file, readJsonText(file)};
  const std::string stem = (file.has_filename() ? file : file.parent_path()).stem().string();
  fs::path scene = stem + ".json";
  for (int number = 2; fs::exists(scene); ++number) scene = fmt::format("{}-{}.json", stem, number);
  return {scene, options.starterScene(file, scene)};
}

}  // namespace

Workspace::Workspace(const fs::path& file, const ViewerOptions& options, double aspect)
    : document(documentOf(file, options)),
      stage(document.text(), document.file(), options.engine, options.notes),
      options_(options) {
  playback.time = fullSwingTime(stage.scene());
  showDocument();
  orbit.look(options.cameraOf(stage.scene(), stage.terrain(), aspect));
  if (const Json* first = emitter()) preset = first->value("preset", preset);
}

void Workspace::commit() {
  // Otherwise the frame, and with it every local position, would follow the first emitter.
  if (firstPosition() != committedFirstPosition_ && originFollowsEmitter(stage.scene())) {
    const Geodetic& origin = stage.terrain().frame().origin();
    json["origin"] = {{"lon", origin.lon}, {"lat", origin.lat}, {"height", origin.height}};
  }
  document.edit(json);
  showOnStage();
}

void Workspace::showDocument() {
  json = parseJson(document.text(), document.file().string());
  showOnStage();
}

void Workspace::showOnStage() {
  committedFirstPosition_ = firstPosition();
  if (json.contains("emitters"))
    selected = std::min(selected, std::max<std::size_t>(json["emitters"].size(), 1) - 1);
  try {
    load(document.text());
    problem.clear();
  } catch (const std::exception& error) {
    problem = error.what();
  }
}

void Workspace::load(const std::string& text) {
  const Terrain before = stage.terrain();
  stage.load(text, document.file());
  playback.fit(stage.scene());
  const Terrain& terrain = stage.terrain();
  if (terrain.frame().origin() == before.frame().origin()) return;
  Camera camera = orbit.camera(before);
  for (Enu* point : {&camera.eye, &camera.lookAt})
    *point = terrain.frame().toEnu(before.frame().toGeodetic(*point));
  const bool nearby = terrain.covers({camera.lookAt.east, camera.lookAt.north});
  orbit.look(nearby ? camera : options_.cameraOf(stage.scene(), terrain, orbit.aspect()));
}

bool Workspace::watchFile() {
  const std::string before = document.text();
  const bool changed = document.watch([this](const std::string& text) { load(text); });
  const bool assetsChanged = stage.takeAssetChanges();
  if (assetsChanged && !document.diskProblem().empty() && !document.unsaved()) {
    reload();
  } else if (assetsChanged || document.text() != before) {
    showDocument();
  }
  return changed || assetsChanged;
}

void Workspace::reload() {
  document.reload([this](const std::string& text) { load(text); });
  showDocument();
}

void Workspace::frameParticles() {
  Scene scene = stage.scene();
  scene.camera.reset();
  orbit.look(options_.cameraOf(scene, stage.terrain(), orbit.aspect()));
}

Json* Workspace::emitter() {
  return json.contains("emitters") && selected < json["emitters"].size() ? &json["emitters"][selected]
                                                                         : nullptr;
}

Json Workspace::firstPosition() const {
  const Json first = json.value("/emitters/0"_json_pointer, Json::object());
  if (!first.is_object() || first.contains("position"))
    return json.value("/emitters/0/position"_json_pointer, Json());
  return Json::array({first.value("path", Json()), first.value("shape", Json())});
}

}  // namespace lapilli::desktop
