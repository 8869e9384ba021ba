#include <gmock/gmock.h>

#include <lapilli/core/error.hpp>
#include <lapilli/core/ground_grids.hpp>
#include <lapilli/core/history.hpp>
#include <lapilli/core/scene_edit.hpp>
#include <lapilli/core/scene_file.hpp>
#include <lapilli/core/terrain.hpp>
#include <lapilli/render/overlay.hpp>
#include <random>

#include "support/terrains.hpp"

namespace lapilli {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

Scene oneEmitter() { return {.emitters = {{.name = "a", .settings = {.position = Enu{}, .rate = 10}}}}; }

TEST(SceneEdit, KeysHoldUntilALaterRevisionChangesThem) {
  Scene scene = oneEmitter();
  reviseEmitter(scene, "a", 20, R"({"rate": 30})");
  reviseEmitter(scene, "a", 10, R"({"rate": 20, "speed": 7})");
  const Emitter& emitter = scene.emitters[0];
  EXPECT_EQ(emitter.settings, oneEmitter().emitters[0].settings);
  ASSERT_EQ(emitter.revisions.size(), 2);
  EXPECT_EQ(emitter.revisions[0].settings.rate, 20);
  EXPECT_EQ(emitter.revisions[1].settings.rate, 30);
  EXPECT_EQ(emitter.revisions[1].settings.speed, Range(7));
}

TEST(SceneEdit, ANewEmitterStartsWhenItIsAdded) {
  Scene scene = oneEmitter();
  addEmitter(scene, 12, R"({"name": "b", "preset": "fountain", "position": {"enu": [0, 0, 0]}})");
  addEmitter(scene, 12, R"({"name": "c", "start": 3, "position": {"enu": [0, 0, 0]}})");
  removeEmitter(scene, "a");
  EXPECT_EQ(scene.emitters[0].settings.start, 12);
  EXPECT_GT(scene.emitters[0].settings.rate, 0);
  EXPECT_EQ(scene.emitters[1].settings.start, 3);
}

TEST(SceneEdit, AnOverlayChecksWhateverHasChangedSinceItsLastScene) {
  const Scene scene = parseScene(R"({"emitters": [{"name": "a", "position": {"enu": [0, 0, 0]},
      "bursts": [{"time": 1, "count": 1}, {"time": 2, "count": 1}],
      "revisions": [{"time": 1, "rate": 1}, {"time": 2, "rate": 2}, {"time": 3, "rate": 3}]}]})",
                                 "", "");
  Overlay overlay(scene, test::flatGround(), nullptr);
  const auto expectRefused = [&](const char* place, const auto& change) {
    Scene edited = scene;
    change(edited.emitters[0]);
    EXPECT_THAT([&] { overlay.setScene(edited); }, ThrowsMessage<Error>(HasSubstr(place)));
  };
  expectRefused("[0].rate", [](Emitter& emitter) { emitter.settings.rate = -1; });
  expectRefused("bursts[1].count", [](Emitter& emitter) { emitter.bursts[1].count = -1; });
  expectRefused("bursts[2].count", [](Emitter& emitter) { emitter.bursts.push_back({3, -1}); });
  for (int i = 0; i < 3; ++i) {
    expectRefused(("revisions[" + std::to_string(i) + "].cone_angle").c_str(),
                  [i](Emitter& emitter) { emitter.revisions[i].settings.coneAngle = 999; });
  }
}

TEST(SceneEdit, APrunedSceneNeedsNoNewGroundAndRefusesEditsInWhatItForgot) {
  Scene scene =
      parseScene(R"({"emitters": [{"name": "a", "position": {"enu": [0, 0, 0]}, "speed": 100}]})", "", "");
  reviseEmitter(scene, "a", 1, R"({"position": {"enu": [5000, 0, 0]}, "speed": 5})");
  for (int time = 2; time < 600; ++time) reviseEmitter(scene, "a", time, R"({"rate": 5})");
  const EnuFrame frame({15, 37, 0});
  const std::vector<Grid> grids = groundGrids(scene, frame, {});
  pruneHistory(scene, 600);
  ASSERT_LT(scene.emitters[0].revisions.size(), 300);
  EXPECT_EQ(groundGrids(scene, frame, grids).size(), grids.size());

  const auto forgot = ThrowsMessage<Error>(HasSubstr("no longer kept"));
  EXPECT_THAT([&] { reviseEmitter(scene, "a", 5, R"({"speed": 9})"); }, forgot);
  EXPECT_THAT([&] { addBurst(scene, "a", 5, 100); }, forgot);
  addBurst(scene, "a", 500, 100);
}

TEST(SceneEdit, ARefusalCountsEveryEarlierRevision) {
  Scene scene = parseScene(R"({"emitters": [{"name": "a", "position": {"enu": [0, 0, 0]}}]})", "", "");
  for (int time = 1; time <= 5; ++time) reviseEmitter(scene, "a", time, R"({"rate": 1})");
  EXPECT_THAT([&] { reviseEmitter(scene, "a", 9, R"({"rate": -1})"); },
              ThrowsMessage<Error>(HasSubstr("revisions[5].rate")));
}

TEST(SceneEdit, ARefusedEditChangesNothing) {
  Scene scene = oneEmitter();
  EXPECT_THAT([&] { reviseEmitter(scene, "a", 1, R"({"rat": 1})"); },
              ThrowsMessage<Error>(HasSubstr("rate")));
  EXPECT_THAT([&] { reviseEmitter(scene, "a", 1, "[1]"); }, ThrowsMessage<Error>(HasSubstr("object")));
  EXPECT_THAT([&] { reviseEmitter(scene, "a", 1, R"({"on_impact": {"emit": "a"}})"); },
              ThrowsMessage<Error>(HasSubstr("cycle")));
  EXPECT_THAT([&] { addBurst(scene, "a", 1, -1); }, ThrowsMessage<Error>(HasSubstr("count")));
  EXPECT_THAT([&] { addBurst(scene, "b", 1, 1); }, ThrowsMessage<Error>(HasSubstr(R"(named "b")")));
  EXPECT_THAT([&] { addEmitter(scene, 1, R"({"name": "a", "position": {"enu": [0, 0, 0]}})"); },
              ThrowsMessage<Error>(HasSubstr("also named")));
  EXPECT_EQ(scene, oneEmitter());
}

bool covers(const Grid& grid, double east, double north) {
  return east > grid.westEdge && east < grid.westEdge + grid.columns * grid.cellEast &&
         north < grid.northEdge && north > grid.northEdge - grid.rows * grid.cellNorth;
}

TEST(GroundGrids, AreFineAtTheVentAndReachPastTheLongestThrow) {
  Scene scene = oneEmitter();
  scene.emitters[0].settings.speed = 200;
  scene.emitters[0].settings.lifetime = 60;
  const std::vector<Grid> grids = groundGrids(scene, EnuFrame(test::kOrigin));
  const double longestThrow = 200 * 200 / scene.gravity;
  EXPECT_LT(grids.front().cellEast, longestThrow / 200);
  EXPECT_TRUE(covers(grids.back(), 2 * longestThrow, -2 * longestThrow));
}

TEST(GroundGrids, CoverAnyNumberOfEmittersAndThenStayPut) {
  std::mt19937 random(1);
  std::uniform_real_distribution<double> metres(-20'000, 20'000);
  const EnuFrame frame(test::kOrigin);
  Scene scene;
  std::vector<Grid> grids;
  for (int count = 0; count < 40; ++count) {
    scene.emitters.push_back(
        {.settings = {.position = Enu{metres(random), metres(random)}, .speed = count * 3.0}});
    grids = groundGrids(scene, frame, grids);
    ASSERT_LE(grids.size(), Terrain::kMaxLayers);
    for (const Emitter& emitter : scene.emitters) {
      const Enu place = std::get<Enu>(emitter.settings.position);
      EXPECT_TRUE(std::ranges::any_of(
          grids, [&](const Grid& grid) { return covers(grid, place.east + 1000, place.north); }));
    }
    const auto corner = [](const Grid& grid) {
      return std::tuple(grid.westEdge, grid.northEdge, grid.cellEast);
    };
    EXPECT_TRUE(std::ranges::equal(groundGrids(scene, frame, grids), grids, {}, corner, corner)) << count;
  }
}

TEST(GroundGrids, RefuseSwappedCoordinates) {
  Scene scene = oneEmitter();
  scene.emitters[0].settings.position = AboveGround{test::kOrigin.lat, test::kOrigin.lon};
  EXPECT_THAT([&] { return groundGrids(scene, EnuFrame(test::kOrigin)); },
              ThrowsMessage<Error>(HasSubstr("swapped")));
}

}  // namespace
}  // namespace lapilli
