#pragma once

#include <lapilli/geo/notes.hpp>
#include <map>

#include "direct_picture.hpp"
#include "viewer/backdrop.hpp"

namespace lapilli::desktop {

/// The last good scene, on its terrain and ready to draw.
class Stage {
 public:
  /// Both throw unless the text is a scene that can run, and `load` then changes nothing.
  Stage(const std::string& text, const std::filesystem::path& file, const OverlayOptions& engine,
        NoteSink notes);
  void load(const std::string& text, const std::filesystem::path& file);

  /// Whether a texture, model or grid has changed on the disk since it was last loaded or asked about.
  [[nodiscard]] bool takeAssetChanges();

  /// The two halves of a frame, which replaces the window's pixels from its lower left corner. `held` is true
  /// while the user has the camera.
  void prepareGround(const HostFrame& frame, bool held);
  void draw(const HostFrame& frame, const gl::Capabilities& capabilities);

  /// Whether another frame of the same view and time would show more.
  [[nodiscard]] bool isRefining() const { return set_->backdrop.isCoarse() || isFillingIn(set_->overlay); }

  [[nodiscard]] const Scene& scene() const { return scene_; }
  [[nodiscard]] const Terrain& terrain() const { return set_->terrain; }
  [[nodiscard]] Overlay& overlay() { return set_->overlay; }

  /// Where each emitter stands at first.
  [[nodiscard]] const std::vector<std::optional<Enu>>& places() const { return places_; }

 private:
  /// What lasts as long as the terrain does.
  struct Set {
    Scene basis;  ///< The scene that the terrain was made for.
    Terrain terrain;
    Overlay overlay;
    Backdrop backdrop;
  };

  [[nodiscard]] bool standsOnSameGround(const Scene& scene) const;
  [[nodiscard]] std::shared_ptr<const std::string> readAsset(const std::filesystem::path& file);

  OverlayOptions engine_;
  NoteSink notes_;
  Scene scene_;
  std::unique_ptr<Set> set_;
  std::vector<std::optional<Enu>> places_;
  DirectPicture direct_;
  std::optional<double>
      directTime_;  ///< What `direct_` shows, unless the view or the scene has changed since.
  /// So that dragging a slider reads no file that has not changed.
  std::map<std::filesystem::path,
           std::pair<std::filesystem::file_time_type, std::weak_ptr<const std::string>>>
      assets_;
};

}  // namespace lapilli::desktop
