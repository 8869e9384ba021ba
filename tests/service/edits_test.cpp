#include "edits.hpp"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <lapilli/core/cost.hpp>
#include <lapilli/core/error.hpp>
#include <lapilli/core/history.hpp>
#include <lapilli/core/scene_file.hpp>
#include <lapilli/render/overlay.hpp>
#include <random>

#include "scene_clock.hpp"
#include "support/terrains.hpp"

namespace lapilli::service {
namespace {

using testing::ElementsAre;
using testing::SizeIs;

Scene vent(EmitterSettings settings = {.position = Enu{0, 0, 1}, .rate = 10}) {
  return {.emitters = {{"vent", std::move(settings)}}};
}

const EmitterSettings& latest(const Scene& scene) { return scene.emitters[0].revisions.back().settings; }

std::vector<Particle> particlesOf(Overlay& overlay, double time) {
  std::vector<Particle> all;
  overlay.particlesAt(
      time, [&](std::span<const Particle> some) { all.insert(all.end(), some.begin(), some.end()); });
  return all;
}

TEST(Edits, APatchMergesAndNullRestoresTheDefault) {
  Scene scene = vent({.position = AboveGround{15, 37, 2}, .coneAngle = 20, .rate = 10});
  EXPECT_EQ(patchEmitter(scene, "vent", R"({"cone_angle": null, "position": {"lat": 38}})", 5), 5);
  EXPECT_EQ(latest(scene), (EmitterSettings{.position = AboveGround{15, 38, 2}, .rate = 10}));
  patchEmitter(scene, "vent", R"({"position": {"height": 9}})", 6);
  EXPECT_EQ(latest(scene).position, Position(Geodetic{15, 38, 9}));
  patchEmitter(scene, "vent", R"({"position": {"enu": [1, 2, 3]}, "preset": "eruption"})", 7);
  EXPECT_EQ(latest(scene).position, Position(Enu{1, 2, 3}));
  EXPECT_GT(latest(scene).rate, 10);
}

TEST(Edits, APatchOfAnotherKindReplacesOnlyWhatCannotGoWithIt) {
  const auto settingsOf = [](const std::string& keys) {
    return parseScene(R"({"emitters": [{"name": "vent", "position": {"enu": [0, 0, 1]}, )" + keys + "}]}", "",
                      "");
  };
  const std::array<std::array<std::string, 3>, 4> cases{{
      {R"("shape": {"sphere": {"radius": 2}})", R"("shape": {"disc": {"radius": 3}})",
       R"("shape": {"disc": {"radius": 3}})"},
      {R"("drag": {"diameter": {"normal": {"mean": 1, "sd": 0.1}}, "density": 900})",
       R"("drag": {"diameter": {"lognormal": {"median": 1, "sigma": 1}}})",
       R"("drag": {"diameter": {"lognormal": {"median": 1, "sigma": 1}}, "density": 900})"},
      {R"("drag": {"diameter": 1, "density": 900})", R"("drag": {"linear": 2})", R"("drag": {"linear": 2})"},
      {R"("size": {"over_life": [[0, 1]], "scale": 2})", R"("size": {"scale": 3})",
       R"("size": {"over_life": [[0, 1]], "scale": 3})"},
  }};
  for (const auto& [before, patch, after] : cases) {
    Scene scene = settingsOf(before);
    patchEmitter(scene, "vent", "{" + patch + "}", 1);
    EXPECT_EQ(latest(scene), settingsOf(after).emitters[0].settings) << patch;
  }
}

TEST(Edits, AnEmitterThatEmitsAnotherCanBeEdited) {
  Scene scene = vent();
  putEmitter(scene, "dust", R"({"position": {"enu": [0, 0, 0]}})", 0);
  patchEmitter(scene, "vent", R"({"on_impact": {"emit": "dust", "count": 2}})", 1);
  patchEmitter(scene, "vent", R"({"rate": 20})", 2);
  EXPECT_EQ(latest(scene).onImpact.emit, "dust");
  EXPECT_EQ(latest(scene).rate, 20);
}

TEST(Edits, AScheduledChangeKeepsItsOwnKeysAndTakesTheRest) {
  Scene scene = vent();
  patchEmitter(scene, "vent", R"({"time": 60, "rate": 99})", 1);
  patchEmitter(scene, "vent", R"({"rate": 5, "speed": 7})", 2);
  ASSERT_THAT(scene.emitters[0].revisions, SizeIs(2));
  EXPECT_EQ(latest(scene), (EmitterSettings{.position = Enu{0, 0, 1}, .speed = 7, .rate = 99}));
}

TEST(Edits, AScheduledReturnToThePresentValueOutlastsAnEarlierEdit) {
  Scene scene = vent();
  patchEmitter(scene, "vent", R"({"time": 100, "rate": 10})", 1);
  scene = parseScene(formatScene(scene, ""), "", "");
  patchEmitter(scene, "vent", R"({"time": 50, "rate": 500})", 2);
  ASSERT_THAT(scene.emitters[0].revisions, SizeIs(2));
  EXPECT_EQ(latest(scene).rate, 10);
}

TEST(Edits, APatchCanChangeTheKindOfDrag) {
  Scene scene = vent({.position = Enu{0, 0, 1}, .linearDrag = 2});
  patchEmitter(scene, "vent", R"({"drag": {"diameter": 0.3, "density": 900}})", 1);
  patchEmitter(scene, "vent", R"({"drag": {"density": 1000}})", 2);
  EXPECT_EQ(latest(scene).body, (Body{.diameter = 0.3, .density = 1000}));
  patchEmitter(scene, "vent", R"({"drag": {"linear": 3}})", 3);
  EXPECT_EQ(latest(scene), (EmitterSettings{.position = Enu{0, 0, 1}, .linearDrag = 3}));
}

TEST(Edits, AnEmitterCanBeStoppedBeforeItStartsAndStartedAfterItStops) {
  Scene scene = vent({.position = Enu{}, .rate = 10, .start = 100});
  stopEmitter(scene, "vent", "", 5);
  EXPECT_EQ(mostAlive(scene), 0);
  patchEmitter(scene, "vent", R"({"start": 8})", 6);
  EXPECT_EQ(std::pair(latest(scene).start, latest(scene).stop), std::pair(8.0, kNever));
}

TEST(Edits, RepeatingAnEditAddsNothing) {
  Scene scene;
  for (const double now : {1, 2}) {
    putEmitter(scene, "vent",
               R"({"position": {"enu": [0, 0, 0]}, "start": 5, "bursts": [{"time": 9, "count": 3}]})", now);
    patchEmitter(scene, "vent", R"({"start": 5})", now);
  }
  EXPECT_THAT(scene.emitters[0].revisions, SizeIs(0));
  EXPECT_THAT(scene.emitters[0].bursts, ElementsAre(Burst{9, 3}));
}

TEST(History, AShortTimelineIsLeftAlone) {
  Scene scene = vent();
  for (int i = 0; i < 100; ++i) addBurst(scene, "vent", R"({"count": 1})", i);
  const Scene whole = scene;
  pruneHistory(scene, 1e6);
  EXPECT_EQ(scene, whole);
}

TEST(History, ForgettingLeavesLaterParticlesAsTheyWere) {
  const Terrain ground = test::flatGround();
  for (unsigned seed = 0; seed < 30; ++seed) {
    std::mt19937 random(seed);
    const auto upTo = [&](double most) { return std::uniform_real_distribution(0.0, most)(random); };
    Scene whole = vent({.position = Enu{0, 0, 1}, .coneAngle = 30, .speed = 20, .rate = 3.7, .lifetime = 3});
    Emitter& emitter = whole.emitters[0];
    EmitterSettings settings = emitter.settings;
    for (double time = upTo(5); time < 60 && seed % 5 != 0; time += upTo(5)) {
      settings.position = Enu{upTo(9), 0, 1};
      settings.rate = random() % 4 == 0 ? 0 : upTo(9);
      emitter.revisions.push_back({time, settings, random() % 8 == 0});
    }
    for (int i = 0; i < 30; ++i) emitter.bursts.push_back({std::round(upTo(60)), 1 + i % 4});
    emitter.bursts.push_back({43, 2});

    Scene pruned = whole;
    for (const double horizon : {upTo(40), 40.0})
      pruned.emitters[0] = forgetBefore(pruned.emitters[0], horizon);
    pruned = parseScene(formatScene(pruned, ""), "", "");
    ASSERT_LT(pruned.emitters[0].bursts.size(), emitter.bursts.size());

    Overlay expected(whole, ground, nullptr);
    Overlay fresh(pruned, ground, nullptr);
    Overlay running(whole, ground, nullptr);
    std::ignore = particlesOf(running, 43.05);
    running.setScene(pruned);
    for (const double time : {43.1, 51.3, 70.0}) {
      const std::vector<Particle> wanted = particlesOf(expected, time);
      for (Overlay* overlay : {&fresh, &running}) {
        const std::vector<Particle> got = particlesOf(*overlay, time);
        ASSERT_THAT(got, SizeIs(wanted.size())) << seed;
        for (std::size_t i = 0; i < got.size(); ++i) {
          ASSERT_EQ(got[i].id, wanted[i].id) << seed;
          ASSERT_NEAR(got[i].age, wanted[i].age, 1e-9) << seed;
          ASSERT_NEAR(got[i].position.east, wanted[i].position.east, 1e-4) << seed;
        }
      }
    }
  }
}

TEST(Cost, OfASteadyRateIsItsCountTimesHalfALifeOfSteps) {
  const Scene scene = vent({.position = Enu{}, .rate = 1e5, .lifetime = 10});
  EXPECT_NEAR(mostAlive(scene), 1e6, 5);
  EXPECT_NEAR(seekSteps(scene, 1e6), 1e6 * 5 * 60, 1e5);
  EXPECT_EQ(seekSteps(scene, -1), 0);
}

// From GNU date.
TEST(SceneClock, ReadsEveryFormOfAnEpoch) {
  EXPECT_EQ(unixSecondsOf("1980-05-18"), 327456000);
  for (const char* epoch : {"1980-05-18T15:32Z", "1980-05-18 15:32Z", "1980-05-18T08:32:00-07",
                            "1980-05-18T21:02:00+0530", "1980-05-18T21:02+05:30"})
    EXPECT_EQ(unixSecondsOf(epoch), 327511920) << epoch;
  EXPECT_EQ(unixSecondsOf("1969-12-31T23:59:59.25Z"), -0.75);
}

TEST(Edits, ReplacingAnEmitterKeepsTheStartThatItsCurveCountsFrom) {
  for (const std::string start : {"", R"("start": 0,)"}) {
    Scene scene;
    for (const double now : {3600, 3601})
      putEmitter(scene, "vent",
                 "{" + start + R"("position": {"enu": [0, 0, 0]}, "rate": {"over_time": [[0, 9], [60, 0]]}})",
                 now);
    EXPECT_EQ(scene.emitters[0].settings.start, 3600);
    EXPECT_THAT(scene.emitters[0].revisions, SizeIs(0));
  }
}

TEST(Edits, ARemovalCannotBeScheduled) {
  Scene scene = vent();
  EXPECT_THROW(removeEmitter(scene, "vent", R"({"time": 99})", 1), Error);
  EXPECT_EQ(scene, vent());
}

TEST(History, SpentRepeatingBurstsMakeRoomAndKeepLaterIds) {
  Scene scene = vent({.position = Enu{0, 0, 1}, .rate = 2, .lifetime = 3});
  constexpr int kBursts = 50;
  for (int i = 0; i < kBursts; ++i) {
    addBurst(scene, "vent", R"({"count": 5, "interval": 0.3, "cycles": 4})", 10 * i + 0.1);
    if (i % 7 == 0) patchEmitter(scene, "vent", fmt::format(R"({{"speed": {}}})", i + 1), 10 * i + 0.55);
    pruneHistory(scene, 10 * i);
    scene = parseScene(formatScene(scene, ""), "", "");
  }
  Overlay overlay(scene, test::flatGround(), nullptr);
  // By then the rate has given the births at 0, 0.5 and so on up to 500.
  EXPECT_EQ(particlesOf(overlay, 10 * kBursts + 0.1).back().id + 1, kBursts * 5 * 4 + 1001);
}

}  // namespace
}  // namespace lapilli::service
