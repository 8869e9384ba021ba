#pragma once

#include <lapilli/headless/context.hpp>
#include <lapilli/render/overlay.hpp>

#include "command.hpp"

namespace lapilli::cli {

/// Adds --backend, --draw and --threads.
void addEngineOptions(Command& command, OverlayOptions& options);

/// For commands that make their own context.
struct EngineOptions : OverlayOptions {
  std::optional<int> device;  ///< An index into `glDevices()`.
};

/// Adds --device too.
void addEngineOptions(Command& command, EngineOptions& options);

/// A GL context, if these options will use one.
[[nodiscard]] std::optional<HeadlessContext> contextFor(const EngineOptions& options);

/// The same, or a context that the scene cannot step without.
[[nodiscard]] std::optional<HeadlessContext> contextFor(const Scene& scene, const EngineOptions& options);

/// An overlay with no window. It starts a GL driver only when something will use it.
class Engine {
 public:
  Engine(const Scene& scene, const Terrain& terrain, const EngineOptions& options);

  [[nodiscard]] Overlay& overlay() { return overlay_; }

  /// The overlay's context, or a new one. It lasts as long as the engine.
  [[nodiscard]] GlLoader gl();

 private:
  std::optional<HeadlessContext> context_;
  Overlay overlay_;
};

/// Reads a scene, and knows terrain that is given in its place.
[[nodiscard]] Scene sceneIn(const std::filesystem::path& file);

/// The scene's terrain, with the bake's notes shown.
[[nodiscard]] Terrain terrainOf(const Scene& scene);

/// The scene's own camera, or else the default one for a picture of this shape.
[[nodiscard]] Camera cameraOf(const Scene& scene, const Terrain& terrain, double aspect, int threads);

}  // namespace lapilli::cli
