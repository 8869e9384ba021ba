#include <algorithm>
#include <cmath>
#include <lapilli/core/cost.hpp>
#include <lapilli/core/scene_edit.hpp>
#include <map>

#include "births_rig.hpp"

namespace lapilli::test {
namespace {

using SubEmitter = RigTest;
LAPILLI_ON_EVERY_BACKEND(SubEmitter);

using SubEmitterPicture = RigTest;
LAPILLI_ON_EVERY_DRAW_MODE(SubEmitterPicture);

/// When a drop from 20 m lands.
const double kLanding = std::sqrt(40 / kGravity);

Scene dropAndSplash(const std::string& splashKeys = "") {
  return sceneWith(R"({"name": "drop", "position": {"enu": [0, 0, 20]}, "direction": [1, 0, 0], "speed": 5,
                       "bursts": [{"time": 0, "count": 2}], "on_impact": {"emit": "splash", "count": 3, "kill": true}},
                      {"name": "splash", "speed": 8, )" +
                   splashKeys + R"("lifetime": 1.2})");
}

/// Rocks bounce on and shed chips, which raise dust.
Scene rockfall() {
  return sceneWith(R"(
      {"name": "rock", "position": {"enu": [0, 0, 12]}, "shape": {"disc": {"radius": 9}}, "rate": 40, "cone_angle": 50,
       "speed": [1, 9], "lifetime": [1.5, 4], "drag": {"diameter": [0.01, 0.3]}, "on_impact": {"emit": "chip", "count": 3}},
      {"name": "chip", "cone_angle": 40, "speed": [2, 7], "lifetime": 1,
       "on_impact": {"emit": "dust", "count": 5, "kill": true}},
      {"name": "dust", "cone_angle": 70, "speed": 2, "lifetime": [0.5, 2], "drag": {"linear": 2}})");
}

TEST_P(SubEmitter, ChildrenStartAtTheContactAtItsInstant) {
  for (const char* motion : {"", R"("motion": "analytic",)"}) {
    Rig rig = run(dropAndSplash(motion));
    EXPECT_EQ(rig.at(kLanding - 0.001).size(), 2);
    for (const double age : {0.001, 0.5, 1.199}) {
      const std::vector<Particle> all = rig.at(kLanding + age);
      ASSERT_EQ(all.size(), 6) << age;
      for (int id = 0; id < 6; ++id) {
        EXPECT_EQ(all[id].emitter, 1);
        EXPECT_EQ(all[id].id, id);
        EXPECT_NEAR(all[id].age, age, 1e-4);
        EXPECT_LT(distanceBetween(all[id].position, {5 * kLanding, 0, 8 * age - kGravity / 2 * age * age}),
                  1e-3);
      }
    }
    EXPECT_TRUE(rig.at(kLanding + 1.201).empty());
  }
}

TEST_P(SubEmitter, EveryImpactInAChainHasItsChildrenAndNothingElseHas) {
  const Terrain terrain = roughGround(5);
  const std::vector<Fate> fates = fatesOf(GetParam(), rockfall(), terrain, 6.005);
  std::map<std::pair<int, std::int64_t>, Fate> byId;
  std::array<std::int64_t, 3> born{};
  std::array<std::int64_t, 3> impacts{};
  for (const Fate& fate : fates) {
    byId[{fate.emitter, fate.id}] = fate;
    ++born.at(fate.emitter);
    impacts.at(fate.emitter) += fate.impact ? 1 : 0;
  }
  EXPECT_GT(impacts[1], 100);
  EXPECT_LT(impacts[0], born[0] - 60);
  EXPECT_EQ(born[1], 3 * impacts[0]);
  EXPECT_EQ(born[2], 5 * impacts[1]);

  const std::vector<Particle> shown = run(rockfall(), terrain).at(6.005);
  EXPECT_EQ(std::ranges::count_if(fates, &Fate::alive), shown.size());
  for (const Particle& particle : shown) {
    const Fate& fate = byId.at({particle.emitter, particle.id});
    ASSERT_LT(distanceBetween(fate.position, particle.position), 1e-3);
    if (particle.emitter == 0) continue;
    const Fate& parent = byId.at({particle.emitter - 1, particle.id / (particle.emitter == 1 ? 3 : 5)});
    const Impact impact = parent.impact.value_or(Impact());
    ASSERT_NEAR(fate.birth, impact.time, 1e-4);
    ASSERT_NEAR(particle.age, 6.005 - impact.time, 1e-4);
    if (particle.emitter == 2) continue;
    // A chip flies free, so it can be traced back.
    const Enu& at = particle.position;
    const Enu& velocity = particle.velocity;
    const double age = particle.age;
    ASSERT_LT(distanceBetween({at.east - velocity.east * age, at.north - velocity.north * age,
                               at.up - velocity.up * age - kGravity / 2 * age * age},
                              impact.position),
              1e-3);
  }
}

TEST_P(SubEmitter, SeeksShardsAndEditsGiveTheSameParticles) {
  const Terrain terrain = roughGround(5);
  Scene scene = rockfall();
  std::vector<Particle> played;
  {
    Rig rig = run(scene, terrain);
    for (int frame = 0; frame < 70; ++frame) {
      if (frame == 40) {
        reviseEmitter(scene, "rock", 4.01, R"({"rate": 90, "on_impact": {"emit": "dust", "count": 2}})");
        reviseEmitter(scene, "dust", 4.01, R"({"speed": 5})");
        addBurst(scene, "chip", 4.01, 10);
        rig.overlay().setScene(scene);
      }
      played = rig.at(frame * 0.1003);
    }
  }
  ASSERT_GT(ofEmitter(played, 2).size(), 300);
  EXPECT_TRUE(identical(run(scene, terrain).at(69 * 0.1003), played));

  std::vector<Particle> joined;
  for (int index = 0; index < 4; ++index) {
    std::ranges::copy(Rig(GetParam(), scene, terrain, {.shard = {index, 4}}).at(69 * 0.1003),
                      std::back_inserter(joined));
  }
  const auto keyOf = [&](const Particle& one) { return std::pair(scene.emitters[one.emitter].name, one.id); };
  std::ranges::sort(joined, {}, keyOf);
  EXPECT_TRUE(identical(joined, played));
  EXPECT_EQ(std::ranges::adjacent_find(played, {}, keyOf), played.end());
}

TEST_P(SubEmitter, AParentThatEndsEarlyHasNoChildren) {
  const auto splashes = [&](const char* name, double time, const char* keys) {
    Scene scene = dropAndSplash();
    reviseEmitter(scene, name, time, keys);
    return ofEmitter(run(scene).at(3), 1).size();
  };
  EXPECT_EQ(splashes("drop", kLanding - 0.001, R"({"clear": true})"), 0);
  EXPECT_EQ(splashes("drop", kLanding + 0.001, R"({"clear": true})"), 6);
  EXPECT_EQ(splashes("splash", kLanding - 0.001, R"({"clear": true})"), 6);
  EXPECT_EQ(splashes("splash", kLanding + 0.001, R"({"clear": true})"), 0);
  EXPECT_EQ(splashes("drop", 0, R"({"lifetime": 2.018})"), 0);
  EXPECT_EQ(splashes("drop", 0, R"({"lifetime": 2.021})"), 6);
  EXPECT_EQ(splashes("drop", 0, R"({"quota": 1})"), 3);
}

TEST_P(SubEmitter, GivenAndMovingParentsHaveChildrenToo) {
  const std::vector<Particle> all =
      ofEmitter(run(sceneWith(R"({"name": "a", "on_impact": {"emit": "b"}, "rate": 1, "stop": 1.5,
                        "path": {"over_time": [[0, {"enu": [0, 0, 20]}], [9, {"enu": [0, 90, 20]}]]},
                        "bursts": [{"time": 1.5, "particles": [{"position": {"enu": [7, 0, 1]}, "velocity": [0, 0, 0]}]}]},
                       {"name": "b", "shape": {"ring": {"radius": 2}}, "restitution": 0})"))
                    .at(3.5),
                1);
  ASSERT_EQ(all.size(), 3);
  EXPECT_NEAR(distanceBetween(all[0].position, {0, 10 * kLanding, 0}), 2, 1e-3);
  EXPECT_NEAR(distanceBetween(all[1].position, {0, 10 + 10 * kLanding, 0}), 2, 1e-3);
  EXPECT_NEAR(distanceBetween(all[2].position, {7, 0, 0}), 2, 1e-3);
}

TEST_P(SubEmitter, AColliderIsAContactAndEachGenerationFeelsItsOwnForces) {
  const std::vector<Particle> all =
      run(sceneWith(R"({"name": "a", "position": {"enu": [0, 0, 30]}, "gravity_scale": 0.5,
                        "bursts": [{"time": 0, "count": 1}], "on_impact": {"emit": "b", "stick": true}},
                       {"name": "b", "speed": 3, "gravity_scale": 0})",
                    R"("gravity": 10, "colliders": [{"box": {"center": [0, 0, 10], "size": [9, 9, 20]}}],)"))
          .at(3);
  ASSERT_EQ(all.size(), 2);
  EXPECT_EQ(all[0].contact, Contact::kResting);
  EXPECT_NEAR(all[1].age, 1, 1e-3);
  EXPECT_NEAR(all[1].position.up, 23, 0.01);
}

using SubEmitterTrail = RigTest;
LAPILLI_ON(SubEmitterTrail, kCpuSprites, kMrt, kComputeSprites);

TEST_P(SubEmitterTrail, StartsAtTheContactWhetherPlayedOrSought) {
  const Camera camera{{10, -20, 2}, {10, 0, 2}};
  for (const std::string motion : {"", R"("motion": "analytic",)"}) {
    Scene scene = dropAndSplash(motion + R"("size": 0.6, "trail": {"duration": 1.5},)");
    scene.emitters[0].settings.opacity = {0};
    const Image sought = run(scene).picture(camera, 2.6);
    Rig rig = run(scene);
    for (int frame = 0; frame < 26; ++frame) std::ignore = rig.picture(camera, frame / 10.0);
    EXPECT_EQ(rig.picture(camera, 2.6).rgba, sought.rgba);
    // The parent's path lies to the west, and the child has risen 3 m.
    EXPECT_NEAR(blotOf(sought).x, 48.55, 0.5);
    EXPECT_GT(channelAt(sought, 48, 52), 50);
  }
}

TEST_P(SubEmitterPicture, ChildrenAreSeenOnlyOnceBornAndByTheirOwnAge) {
  const Camera camera{{10, -60, 10}, {10, 0, 10}};
  const std::string look = R"("size": 6, "color": {"over_life": [[0, "#f00"], [1, "#00f"]]},)";
  Scene scene = dropAndSplash(look);
  scene.emitters[0].settings.opacity = {0};
  const Image reference =
      run(sceneWith(R"({"name": "a", "position": {"enu": [10.096, 0, 0]}, "speed": 8, "lifetime": 1.2,)" +
                    look + R"("bursts": [{"time": 2.01928, "count": 6}]})"))
          .picture(camera, 2.41);
  Rig rig = run(scene);
  for (const double time : {0.01, 1.0, 3.23}) EXPECT_EQ(blotOf(rig.picture(camera, time)).total, 0) << time;
  const Image picture = rig.picture(camera, 2.41);
  ASSERT_GT(blotOf(reference).total, 20);
  for (std::size_t i = 0; i < picture.rgba.size(); ++i) ASSERT_NEAR(picture.rgba[i], reference.rgba[i], 2);
}

TEST(SubEmitterKeys, BadChainsAreRefused) {
  const auto link = [](const std::string& from, const std::string& to) {
    return R"({"name": ")" + from + R"(", "position": {"enu": [0, 0, 1]}, "on_impact": {"emit": ")" + to +
           R"("}},)";
  };
  const auto load = [](const std::string& links) {
    return [links] { std::ignore = sceneWith(links + R"({"name": "z"})"); };
  };
  EXPECT_THAT(load(link("a", "b") + link("b", "c") + link("c", "b")), isRefusedWith("cycle: b -> c -> b"));
  EXPECT_THAT(load(link("a", "zz")), isRefusedWith("no emitter named \"zz\""));
  std::string chain = link("8", "z");
  for (int i = 7; i > 1; --i) chain += link(std::to_string(i), std::to_string(i + 1));
  EXPECT_NO_THROW(load(chain)());
  EXPECT_THAT(load(chain + link("1", "2")), isRefusedWith("more than 8"));

  Scene scene = dropAndSplash();
  EXPECT_THAT([&] { reviseEmitter(scene, "splash", 1, R"({"on_impact": {"emit": "drop"}})"); },
              isRefusedWith("cycle"));
  EXPECT_THAT([&] { removeEmitter(scene, "splash"); }, isRefusedWith("no emitter named"));
  EXPECT_EQ(scene, dropAndSplash());
}

TEST(SubEmitterKeys, ChildrenCountTowardsAScenesCost) {
  // 40 rocks a second for 4 s, and 3 + 15 slots for each in 7 s.
  EXPECT_NEAR(mostAlive(rockfall()), 160 + 18 * 280, 60);
  EXPECT_GT(seekSteps(rockfall(), 20), 18 * 280 * 3.5 * 60);
}

TEST_P(SubEmitter, NoChildStartsInsideTheColliderThatItsParentStruck) {
  Scene scene = dropAndSplash(R"("shape": {"sphere": {"radius": 2}},)");
  scene.emitters[0].settings.onImpact.count = 200;
  scene.emitters[1].settings.speed = 0;
  scene.colliders = {BoxCollider{Enu{0, 0, 5}, {60, 60, 10}}};
  const std::vector<Particle> children = run(scene).at(std::sqrt(20 / kGravity) + 0.01);
  ASSERT_EQ(children.size(), 400);
  for (const Particle& child : children) EXPECT_GT(child.position.up, 10 - 1e-3);
  // Of a ball, 5 / 32 lies more than half the radius above the middle.
  EXPECT_NEAR(std::ranges::count_if(children, [](const Particle& one) { return one.position.up > 11; }), 62,
              22);
}

}  // namespace
}  // namespace lapilli::test
