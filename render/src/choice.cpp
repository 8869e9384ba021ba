#include "choice.hpp"

#include <fmt/format.h>

#include <lapilli/core/error.hpp>

#include "particles/compute_pool.hpp"

namespace lapilli {
namespace {

constexpr const char* kNoContext = "There is no OpenGL context.";

std::optional<std::string> obstacleTo(Backend backend, const gl::Capabilities* gl) {
  if (backend == Backend::kAuto || backend == Backend::kCpu) return {};
  if (gl == nullptr) return kNoContext;
  if (backend == Backend::kMrt && !gl->floatTargets)
    return "This OpenGL driver cannot draw into float textures.";
  if (backend == Backend::kCompute && !gl->desktopAtLeast(43)) {
    return fmt::format("Compute shaders need OpenGL 4.3, and this is OpenGL {}{}.{}.", gl->es ? "ES " : "",
                       gl->version / 10, gl->version % 10);
  }
  if (backend == Backend::kCompute && !particles::ComputePool::runsOn(*gl))
    return "This OpenGL driver gives shaders too few storage buffers.";
  return {};
}

/// The first key that holds a force in GLSL.
std::optional<std::string> placeOfForceHook(const Scene& scene) {
  for (std::size_t i = 0; i < scene.emitters.size(); ++i) {
    const Emitter& emitter = scene.emitters[i];
    if (!emitter.settings.forceGlsl.text.empty()) return fmt::format("emitters[{}].force_glsl", i);
    for (std::size_t k = 0; k < emitter.revisions.size(); ++k) {
      if (!emitter.revisions[k].settings.forceGlsl.text.empty())
        return fmt::format("emitters[{}].revisions[{}].force_glsl", i, k);
    }
  }
  return {};
}

}  // namespace

bool stepsThroughGl(const Scene& scene) { return placeOfForceHook(scene).has_value(); }

std::optional<std::string> obstacleTo(Backend backend, GlLoader loader) {
  const std::optional<gl::Capabilities> gl =
      loader != nullptr ? std::optional(gl::load(loader)) : std::nullopt;
  return obstacleTo(backend, gl ? &*gl : nullptr);
}

Backend chooseBackend(Backend wanted, const Scene& scene, const gl::Capabilities* gl) {
  if (const std::optional<std::string> obstacle = obstacleTo(wanted, gl)) {
    throw failure({.cause = fmt::format("The {} back end cannot run. {}", nameOf(wanted), *obstacle),
                   .remedy = "Use the cpu back end, or leave the choice to auto."});
  }
  const std::optional<std::string> hook = placeOfForceHook(scene);
  if (hook && wanted == Backend::kCpu) {
    throw badInput({scene.file, *hook, "The cpu back end cannot run GLSL.",
                    "Leave the choice to auto, or name mrt, feedback or compute."});
  }
  if (hook && gl == nullptr) {
    throw failure({scene.file, *hook, "GLSL needs an OpenGL context, and there is none.",
                   "Give the overlay a GL loader, or use the built-in forces."});
  }
  if (wanted != Backend::kAuto) return wanted;
  if (!hook && (gl == nullptr || gl->software)) return Backend::kCpu;
  if (!obstacleTo(Backend::kCompute, gl)) return Backend::kCompute;
  return obstacleTo(Backend::kMrt, gl) ? Backend::kFeedback : Backend::kMrt;
}

OverlayOptions choose(OverlayOptions wanted, const Scene& scene, const gl::Capabilities* gl) {
  const auto splats = [](Backend backend) {
    return backend == Backend::kCpu || backend == Backend::kCompute;
  };
  if (wanted.draw == DrawMode::kSplat && wanted.backend != Backend::kAuto && !splats(wanted.backend)) {
    throw badInput({.cause = "Only the cpu and compute back ends draw by splat.",
                    .remedy = "Draw by sprites or points, or use one of those."});
  }
  OverlayOptions chosen = wanted;
  chosen.backend = chooseBackend(wanted.backend, scene, gl);
  if (wanted.draw == DrawMode::kSplat && !splats(chosen.backend))
    chosen.backend = chooseBackend(Backend::kCpu, scene, gl);
  if (wanted.draw == DrawMode::kAuto)
    chosen.draw = splats(chosen.backend) ? DrawMode::kSplat : DrawMode::kSprites;
  if (chosen.draw != DrawMode::kSplat && gl == nullptr)
    throw failure({.cause = kNoContext, .remedy = "Use the cpu back end and draw by splat."});
  return chosen;
}

}  // namespace lapilli
