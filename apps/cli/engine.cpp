#include "engine.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <lapilli/core/framing.hpp>
#include <lapilli/geo/load_terrain.hpp>

#include "console.hpp"
#include "option_values.hpp"

namespace lapilli::cli {
namespace {

template <class Value>
using Names = std::initializer_list<std::pair<std::string_view, Value>>;

const Names<Backend> kBackends{{"auto", Backend::kAuto}, {"cpu", Backend::kCpu}, {"mrt", Backend::kMrt}};
const Names<DrawMode> kDrawModes{{"auto", DrawMode::kAuto},
                                 {"splat", DrawMode::kSplat},
                                 {"sprites", DrawMode::kSprites},
                                 {"points", DrawMode::kPoints}};

template <class Value>
std::string_view nameIn(Names<Value> names, Value value) {
  return std::ranges::find(names, value, &Names<Value>::value_type::second)->first;
}

}  // namespace

std::optional<HeadlessContext> contextFor(const OverlayOptions& options) {
  if (options.backend == Backend::kMrt || options.draw == DrawMode::kSprites ||
      options.draw == DrawMode::kPoints) {
    return HeadlessContext();
  }
  if (options.backend == Backend::kCpu || options.draw == DrawMode::kSplat || !hasHardwareGl()) return {};
  try {
    return HeadlessContext();
  } catch (const Error& error) {
    note(fmt::format("Running on the CPU, because the GPU cannot be used. {}", error.what()));
    return {};
  }
}

void addEngineOptions(Command& command, OverlayOptions& options) {
  command.option("--backend", "auto|cpu|mrt", "Where the step runs. auto takes the fastest here",
                 [&options](const std::string& text) { options.backend = parseChoice(text, kBackends); });
  command.option("--draw", "auto|splat|sprites|points", "How particles become pixels",
                 [&options](const std::string& text) { options.draw = parseChoice(text, kDrawModes); });
  command.option("--threads", "N", "Threads for work on the CPU. Default, or 0: every core",
                 [&options](const std::string& text) { options.threads = parseWholeNumber(text, 0, 4096); });
}

std::string_view nameOf(Backend backend) { return nameIn(kBackends, backend); }

std::string_view nameOf(DrawMode mode) { return nameIn(kDrawModes, mode); }

Engine::Engine(const Scene& scene, const Terrain& terrain, const OverlayOptions& options)
    : context_(contextFor(options)),
      overlay_(scene, terrain, context_ ? context_->loader() : nullptr, options) {}

GlLoader Engine::gl() {
  if (!context_) context_.emplace();
  return context_->loader();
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
