#include <gmock/gmock.h>

#include <cmath>
#include <lapilli/core/camera.hpp>
#include <lapilli/core/framing.hpp>
#include <random>

#include "support/terrains.hpp"

namespace lapilli {
namespace {

Scene sceneOf(EmitterSettings settings, std::vector<Burst> bursts = {},
              std::vector<Revision> revisions = {}) {
  return {.gravity = 10, .emitters = {{"a", std::move(settings), std::move(bursts), std::move(revisions)}}};
}

TEST(ExpectedAlive, IsRateTimesMeanLifetimeOnceFull) {
  const Scene scene = sceneOf({.rate = 100, .start = 5, .stop = 50, .lifetime = {4, 8}});
  EXPECT_DOUBLE_EQ(expectedAlive(scene, 4), 0);
  EXPECT_DOUBLE_EQ(expectedAlive(scene, 7), 200);
  EXPECT_DOUBLE_EQ(expectedAlive(scene, 30), 600);
  EXPECT_DOUBLE_EQ(expectedAlive(scene, 56), 50);
  EXPECT_DOUBLE_EQ(expectedAlive(scene, 58), 0);
}

TEST(ExpectedAlive, FollowsRevisionsAndClearing) {
  const Scene scene = sceneOf({.rate = 1}, {{3, 1000}}, {{2, {.rate = 10}}, {4, {.rate = 100}, true}});
  EXPECT_DOUBLE_EQ(expectedAlive(scene, 3.5), 2 + 15 + 1000);
  EXPECT_DOUBLE_EQ(expectedAlive(scene, 5), 100);
}

TEST(FullSwingTime, WaitsForARateToFillAndABurstToSpread) {
  EXPECT_EQ(fullSwingTime(sceneOf({.rate = 100, .start = 5, .lifetime = {4, 8}})), 13);
  EXPECT_EQ(fullSwingTime(sceneOf({.speed = 30, .lifetime = 20}, {{1, 10}, {700, 5000}})), 703);
  EXPECT_EQ(fullSwingTime(sceneOf({.rate = 1, .lifetime = 86400})), 120);
  EXPECT_EQ(fullSwingTime(Scene()), 0);
}

TEST(FullSwingTime, ComesWhileTheFirstOfRareBirthsIsInTheAir) {
  EXPECT_EQ(fullSwingTime(sceneOf({.speed = 20, .rate = 0.01, .lifetime = 8})), 2);
}

/// How far the farthest point lies from the picture's centre, where its edge is 1.
double extentInPicture(const Camera& camera, const std::vector<Enu>& points, int width, int height) {
  const EnuFrame enu(test::kOrigin);
  const Matrix4 m = frameOf(camera, enu, 0, width, height).worldToClip;
  double extent = 0;
  for (const Enu& point : points) {
    const Ecef world = toEcef(enu.toGeodetic(point));
    const auto row = [&](int i) {
      return m[i] * world.x + m[4 + i] * world.y + m[8 + i] * world.z + m[12 + i];
    };
    extent = std::max({extent, std::abs(row(0) / row(3)), std::abs(row(1) / row(3))});
  }
  return extent;
}

TEST(CameraAround, FillsThePictureAtAnyScaleAndShape) {
  std::mt19937 random(1);
  std::uniform_real_distribution<double> share(0.1, 1);
  for (const double scale : {5.0, 100.0, 2000.0}) {
    for (const int width : {50, 100, 300}) {
      const Enu box{scale * share(random), scale * share(random), scale * share(random)};
      std::vector<Enu> points(50);
      for (Enu& point : points)
        point = {box.east * share(random), box.north * share(random), box.up * share(random)};
      const Camera camera = cameraAround(points, 0, test::flatGround(8, 2000), width / 100.0);
      EXPECT_NEAR(extentInPicture(camera, points, width, 100), 0.85, 0.1) << scale << " " << width;
      EXPECT_GT(camera.eye.up, 0);
    }
  }
}

TEST(CameraAround, LooksOverACratersRimOrThroughItsBreach) {
  const std::vector<Enu> points{{-200, 0, 0}, {200, 0, 0}, {0, -200, 0}, {0, 200, 0}, {0, 0, 50}};
  const auto crater = [](double east, double north) {
    return std::abs(std::hypot(east, north) - 330) < 60 ? 200 : 0;
  };
  const Enu over = cameraAround(points, 1, test::heightfieldOf(201, 20, crater), 1.5).eye;
  EXPECT_GT(over.up / std::hypot(over.east, over.north), 200.0 / 270);

  const auto breached = [&](double east, double north) { return east > 100 ? 0 : crater(east, north); };
  const Enu through = cameraAround(points, 1, test::heightfieldOf(201, 20, breached), 1.5).eye;
  EXPECT_GT(through.east, 2 * through.up);
}

}  // namespace
}  // namespace lapilli
