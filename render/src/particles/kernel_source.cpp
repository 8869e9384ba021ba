#include "particles/kernel_source.hpp"

#include "particles/force_features.hpp"
#include "particles/hooks.hpp"

namespace lapilli::particles {

using namespace engine;

std::vector<std::string> featuresOf(const Plan& plan) {
  const auto defineFor = [&](const char* name, const auto& needs) {
    return std::string(name) + (std::ranges::any_of(plan.emitters(), needs) ? " true" : " false");
  };
  const auto define = [&](const char* name, const auto& needs) {
    return defineFor(name, [&](const EmitterPlan& emitter) {
      return std::ranges::any_of(emitter.styles(), needs, &Style::launcher);
    });
  };
  const auto hasRateCurve = [](const EmitterPlan& emitter) {
    return std::ranges::any_of(emitter.styles(), [&](const Style& style) {
      return !emitter.settingsFor(style).rateCurve.keys.empty();
    });
  };
  const auto stiff = [&](const Launcher& one) {
    return one.density.x != 0 || one.drag.y < 0 || (one.drag.x + one.drag.y) * plan.world().step > 0.24F;
  };
  const bool richLooks = std::ranges::any_of(plan.emitters(), [](const EmitterPlan& emitter) {
    return std::ranges::any_of(emitter.styles(), [](const Style& style) {
      const Appearance& look = *style.appearance;
      return look.colorBy != kByLife || look.inPixels != 0 || look.lit != 0;
    });
  });
  std::vector<std::string> features{
      richLooks ? "RICH_LOOKS true" : "RICH_LOOKS false",
      define("VARIED_LIFETIME", [](const Launcher& one) { return one.lifetime.y != 0; }),
      define("VARIED_RESTITUTION", [](const Launcher& one) { return one.restitution.y != 0; }),
      define("VARIED_FRICTION", [](const Launcher& one) { return one.friction.y != 0; }),
      define("VARIED_DRAG", [](const Launcher& one) { return one.drag.y != 0; }),
      define("STIFF_DRAG", stiff),
      define("SHAPED_BIRTHS", [](const Launcher& one) { return one.emission != 0; }),
      defineFor("GIVEN_BIRTHS", [](const EmitterPlan& one) { return one.given().numbers != 0; }),
      defineFor("RAMPED_BIRTHS", hasRateCurve),
      define("ANALYTIC", [](const Launcher& one) { return one.analytic != 0; }),
      define("CHILDREN", [](const Launcher& one) { return one.ancestry != 0; }),
      define("DISTRIBUTIONS", [&](const Launcher&) { return plan.tables()->hasDistributions(); }),
      define("BODIES", [](const Launcher& one) { return one.density.x != 0; }),
      define("ROUGHNESS", [](const Launcher& one) { return one.roughness != 0; }),
      define("TANGENTIAL_RESTITUTION", [](const Launcher& one) { return one.tangentialRestitution.x >= 0; }),
      define("ENDS_ON_CONTACT", [](const Launcher& one) { return one.restitution.x < 0; }),
  };
  addForceFeatures(plan, features);
  return features;
}

std::vector<gl::Splice> splicesOf(const Plan& plan) {
  std::vector<gl::Splice> splices;
  addSplices(plan, kForceHooks, splices);
  return splices;
}

std::vector<std::string_view> kernelFiles(std::string_view spanInputs,
                                          std::initializer_list<std::string_view> rest) {
  std::vector<std::string_view> files{
      "lanes.glsl",  "uniforms.glsl",     "world_inputs.glsl", spanInputs,      "maths.glsl",
      "ground.glsl", "force_tables.glsl", "birth.glsl",        "emission.glsl", "lineage.glsl",
      "state.glsl",  "collider_map.glsl", "colliders.glsl",
  };
  files.insert(files.end(), rest);
  return files;
}

std::vector<std::string_view> stepFiles(std::string_view spanInputs,
                                        std::initializer_list<std::string_view> rest) {
  std::vector<std::string_view> files =
      kernelFiles(spanInputs, {"force_hooks.glsl", "forces.glsl", "flight.glsl", "contact.glsl",
                               "collider_contact.glsl", "succession.glsl", "step.glsl"});
  files.insert(files.end(), rest);
  return files;
}

}  // namespace lapilli::particles
