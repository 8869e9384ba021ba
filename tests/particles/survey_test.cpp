#include <lapilli/render/survey.hpp>

#include "rig.hpp"

namespace lapilli::test {
namespace {

using Surveying = RigTest;
LAPILLI_ON_EVERY_BACKEND(Surveying);

/// Bodies that bounce, slide, rest, end and leave the terrain, with gaps between their births.
Scene busyScene() {
  const Range diameter({Distribution::Shape::kLogNormal, 0.02, 1.5}, 1e-4, 1);
  Scene scene = sceneOf({.position = Enu{0, 0, 4},
                         .coneAngle = 70,
                         .speed = {2, 60},
                         .rate = 90,
                         .stop = 6,
                         .lifetime = 5,
                         .body = Body{.diameter = diameter},
                         .tangentialRestitution = Range(0.5, 0.9),
                         .roughness = 20},
                        1100);
  Emitter& emitter = scene.emitters[0];
  emitter.bursts.push_back({40.003, 300});
  emitter.revisions = {{40, emitter.settings}};
  emitter.revisions[0].settings.lifetime = {1, 4};
  scene.wind = {3, 0, 0};
  return scene;
}

TEST_P(Surveying, WhatIsMeasuredIsWhatIsShown) {
  const Scene scene = busyScene();
  const Terrain terrain = roughGround(3);
  for (const double time : {4.321, 8.0, 42.51}) {
    const std::vector<Particle> shown = run(scene, terrain).at(time);
    std::optional<GlContext> context;
    if (GetParam().backend != Backend::kCpu) context.emplace(GetParam().api);
    Survey survey(scene, terrain, context ? context->loader() : nullptr, {.backend = GetParam().backend});
    std::vector<Fate> living;
    std::int64_t next = 0;
    survey.run(time, Survey::Scope::kImpacts, [&](std::span<const Fate> fates) {
      for (const Fate& fate : fates) {
        EXPECT_EQ(fate.id, next++);
        if (fate.alive()) living.push_back(fate);
      }
    });
    EXPECT_EQ(next, survey.count(time, Survey::Scope::kAll));
    ASSERT_EQ(living.size(), shown.size());
    ASSERT_GT(living.size(), 100);
    for (std::size_t i = 0; i < shown.size(); ++i) {
      ASSERT_EQ(living[i].id, shown[i].id);
      ASSERT_EQ(distanceBetween(living[i].position, shown[i].position), 0) << shown[i].id;
      ASSERT_EQ(static_cast<int>(living[i].state), static_cast<int>(shown[i].contact));
      ASSERT_EQ(living[i].impact.has_value(), shown[i].ageAtFirstContact.has_value());
      if (!living[i].impact) continue;
      const Impact impact = living[i].impact.value_or(Impact());
      EXPECT_NEAR(impact.time - living[i].birth, shown[i].ageAtFirstContact.value_or(0), 1e-5);
      EXPECT_NEAR(impact.position.up,
                  terrain.groundAt({impact.position.east, impact.position.north}).value_or(1e9), 1e-3);
    }
  }
}

TEST(Survey, AFailingSinkStopsEveryThread) {
  Survey survey(sceneOf({.position = Enu{0, 0, 1}}, 100000), flatGround(), nullptr);
  int calls = 0;
  const auto fail = [&](std::span<const Fate>) {
    if (++calls == 3) throw std::runtime_error("full");
  };
  EXPECT_THROW(survey.run(0.1, Survey::Scope::kAll, fail), std::runtime_error);
  EXPECT_EQ(calls, 3);
}

}  // namespace
}  // namespace lapilli::test
