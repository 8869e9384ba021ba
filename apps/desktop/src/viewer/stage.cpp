#include "viewer/stage.hpp"

#include <lapilli/core/error.hpp>
#include <lapilli/core/placement.hpp>
#include <lapilli/core/scene_file.hpp>
#include <lapilli/geo/load_terrain.hpp>

#include "window.hpp"

namespace lapilli::desktop {
namespace {

std::optional<Position> firstPosition(const Scene& scene) {
  return scene.emitters.empty() ? std::nullopt : std::optional(scene.emitters[0].settings.position);
}

/// A sub-emitter's own position need not be on the terrain.
std::optional<Enu> placeOf(const Emitter& emitter, const Terrain& terrain) {
  try {
    return placeEmitter(emitter.settings.position, terrain, "", "");
  } catch (const Error&) {
    return {};
  }
}

}  // namespace

Stage::Stage(const std::string& text, const std::filesystem::path& file, const OverlayOptions& engine,
             NoteSink notes)
    : engine_(forLiveView(engine)), notes_(std::move(notes)) {
  load(text, file);
}

void Stage::load(const std::string& text, const std::filesystem::path& file) {
  Scene scene = parseScene(text, file.parent_path(), file.string());
  loadAssets(scene, [this](const std::filesystem::path& asset) { return readAsset(asset); });
  if (set_ && standsOnSameGround(scene)) {
    set_->overlay.setScene(scene);
  } else {
    const Terrain terrain = loadTerrain(scene, notes_);
    set_ = std::make_unique<Set>(Set{scene, terrain, Overlay(scene, terrain, Window::loader(), engine_),
                                     Backdrop(terrain, Window::loader())});
  }
  scene_ = std::move(scene);
  directTime_.reset();
  places_.clear();
  for (const Emitter& emitter : scene_.emitters) places_.push_back(placeOf(emitter, terrain()));
}

bool Stage::takeAssetChanges() {
  bool any = false;
  for (auto& [file, entry] : assets_) {
    std::error_code missing;
    const auto changed = std::filesystem::last_write_time(file, missing);
    if (entry.first == changed) continue;
    entry = {changed, {}};
    any = true;
  }
  return any;
}

void Stage::prepareGround(const HostFrame& frame, bool held) {
  if (set_->backdrop.update(frame, held)) directTime_.reset();
}

void Stage::draw(const HostFrame& frame, const gl::Capabilities& capabilities) {
  Overlay& particles = set_->overlay;
  if (set_->backdrop.isCoarse() || !DirectPicture::suits(capabilities, particles)) {
    set_->backdrop.show();
    return particles.draw(frame);
  }
  if (directTime_ != frame.time || isFillingIn(particles)) {
    direct_.set(particles.render(frame), &set_->backdrop.image());
    directTime_ = frame.time;
  }
  direct_.show();
}

bool Stage::standsOnSameGround(const Scene& scene) const {
  const Scene& basis = set_->basis;
  if (scene.terrain != basis.terrain) return false;
  if (scene.origin) return *scene.origin == terrain().frame().origin();
  return !basis.origin && (!originFollowsEmitter(scene) || firstPosition(scene) == firstPosition(basis));
}

std::shared_ptr<const std::string> Stage::readAsset(const std::filesystem::path& file) {
  std::error_code missing;
  const auto changed = std::filesystem::last_write_time(file, missing);
  auto& [known, held] = assets_[file];
  if (std::exchange(known, changed) != changed) held.reset();
  std::shared_ptr<const std::string> bytes = held.lock();
  if (!bytes) held = bytes = readAssetFile(file);
  return bytes;
}

}  // namespace lapilli::desktop
