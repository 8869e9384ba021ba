#include "shapes/needs.hpp"

#include <fmt/format.h>

#include <lapilli/core/error.hpp>
#include <lapilli/core/scene_walk.hpp>

#include "engine/appearance.hpp"

namespace lapilli {
namespace {

/// The first key that asks for more than round particles.
std::string placeOfShape(const engine::Plan& plan) {
  for (const engine::EmitterPlan& emitter : plan.emitters()) {
    for (const engine::Style& style : emitter.styles()) {
      if (const char* key = engine::keyBeyondRound(emitter.settingsFor(style)))
        return fmt::format("emitters[{}].{}", emitter.indexInScene(), key);
    }
  }
  return {};
}

}  // namespace

bool drawsThroughGl(const Scene& scene) {
  bool any = false;
  forEachSettings(
      scene, [&](const EmitterSettings& settings) { any |= engine::keyBeyondRound(settings) != nullptr; });
  return any;
}

void shapes::checkDrawMode(const engine::Plan& plan, DrawMode wanted) {
  if (!plan.hasShapes() || wanted == DrawMode::kAuto || wanted == DrawMode::kSprites) return;
  throw badInput({plan.file(), placeOfShape(plan),
                  fmt::format("Drawing by {} shows only round particles, in no order.", nameOf(wanted)),
                  "Draw by auto or by sprites."});
}

void shapes::refuseWithoutGl(const engine::Plan& plan) {
  throw failure({plan.file(), placeOfShape(plan),
                 "This look needs an OpenGL context that can draw into float textures.",
                 "Give the overlay a GL loader, or use only round particles."});
}

}  // namespace lapilli
