#include "engine.hpp"

#include <fmt/format.h>

#include <lapilli/core/framing.hpp>
#include <lapilli/core/scene_file.hpp>
#include <lapilli/geo/load_terrain.hpp>

#include "console.hpp"
#include "option_values.hpp"

namespace lapilli::cli {
std::optional<HeadlessContext> contextFor(const EngineOptions& options) {
  const bool named = options.backend != Backend::kAuto && options.backend != Backend::kCpu;
  if (named || options.device || options.draw == DrawMode::kSprites || options.draw == DrawMode::kPoints)
    return HeadlessContext({.device = options.device});
  if (options.backend == Backend::kCpu || !hasHardwareGl()) return {};
  try {
    return HeadlessContext();
  } catch (const Error& error) {
    note(fmt::format("Running on the CPU, because the GPU cannot be used. {}", error.what()));
    return {};
  }
}

std::optional<HeadlessContext> contextFor(const Scene& scene, const EngineOptions& options) {
  if (options.backend == Backend::kAuto && stepsThroughGl(scene))
    return HeadlessContext({.device = options.device});
  return contextFor(options);
}

void addEngineOptions(Command& command, OverlayOptions& options) {
  command.option(
      "--backend", "auto|cpu|mrt|feedback|compute", "Where the step runs. auto takes the fastest here",
      [&options](const std::string& text) { options.backend = parseName<Backend>(text, kBackendNames); });
  command.option(
      "--draw", "auto|splat|sprites|points", "How particles become pixels",
      [&options](const std::string& text) { options.draw = parseName<DrawMode>(text, kDrawModeNames); });
  command.option("--threads", "N", "Threads for work on the CPU. Default, or 0: every core",
                 [&options](const std::string& text) { options.threads = parseWholeNumber(text, 0, 4096); });
}

void addEngineOptions(Command& command, EngineOptions& options) {
  addEngineOptions(command, static_cast<OverlayOptions&>(options));
  command.option("--device", "N", "Which GPU, as lapilli info numbers them. Default: the first that works",
                 [&options](const std::string& text) { options.device = parseWholeNumber(text, 0, 4096); });
}

Engine::Engine(const Scene& scene, const Terrain& terrain, const EngineOptions& options)
    : context_(options.draw == DrawMode::kAuto && drawsThroughGl(scene)
                   ? HeadlessContext({.device = options.device})
                   : contextFor(scene, options)),
      overlay_(scene, terrain, context_ ? context_->loader() : nullptr, options) {}

GlLoader Engine::gl() {
  if (!context_) context_.emplace();
  return context_->loader();
}

Scene sceneIn(const std::filesystem::path& file) {
  if (std::error_code unreadable;
      std::filesystem::is_regular_file(file, unreadable) && !looksLikeScene(file)) {
    throw badInput({file.string(), "", "It is not a scene, which is a JSON object saved as UTF-8.",
                    "If it is terrain, lapilli init writes a scene for it."});
  }
  return readScene(file);
}

Terrain terrainOf(const Scene& scene) { return loadTerrain(scene, note); }

Camera cameraOf(const Scene& scene, const Terrain& terrain, double aspect, int threads) {
  if (scene.camera) return *scene.camera;
  // Always on the CPU, so that every back end gets the same camera.
  const auto simulate = [&](const Scene& sample, std::span<const double> times, const ParticleSink& sink) {
    Overlay overlay(sample, terrain, nullptr, {.threads = threads});
    for (const double time : times) overlay.particlesAt(time, sink);
  };
  return defaultCamera(scene, terrain, aspect, simulate);
}

}  // namespace lapilli::cli
