// Level of detail, and pictures that are collected later.
#include "detail.hpp"

#include <lapilli/core/error.hpp>

#include "rig.hpp"

namespace lapilli::test {
namespace {

using Detailing = RigTest;
LAPILLI_ON(Detailing, kSplat, kFeedbackOnEs, kCompute);

/// No frame is ever too slow for this.
constexpr double kAmpleBudget = 1e9;

const Camera kNear{{0, -60, 100}, {0, 0, 100}};

/// A ball 10 m across after a second.
Scene ballOf(std::int64_t count, double opacity) {
  Scene scene = sceneOf({.position = Enu{0, 0, 100},
                         .coneAngle = 180,
                         .speed = {0, 5},
                         .lifetime = 2,
                         .size = {2},
                         .opacity = {opacity}},
                        count);
  scene.gravity = 0;
  scene.step = 0.25;
  return scene;
}

TEST_P(Detailing, AFarEmitterIsThinnedAndCoversAsMuch) {
  const Camera far{{0, -500, 100}, {0, 0, 100}};
  Rig rig = run(ballOf(100'000, 0.001));
  const Image whole = rig.picture(far, 1);
  const std::vector<Particle> particles = rig.at(1.5);
  rig.overlay().setFrameBudget(kAmpleBudget);
  std::ignore = rig.picture(kNear, 1);
  EXPECT_EQ(rig.overlay().thinning(), 1);

  const Image thinned = rig.picture(far, 1);
  EXPECT_GE(rig.overlay().thinning(), 4);
  EXPECT_NE(thinned.rgba, whole.rgba);
  // Specks grow to stand in for others, which widens a ball of three pixels a little.
  EXPECT_NEAR(blotOf(thinned).total / blotOf(whole).total, 1, 0.25);
  EXPECT_EQ(rig.picture(far, 1).rgba, thinned.rgba) << "The subset is steady";
  EXPECT_EQ(rig.picture(far, 1).rgba, whole.rgba) << "A view that stands still fills in";
  EXPECT_EQ(rig.overlay().thinning(), 1);
  std::ignore = rig.picture(far, 1.25);
  EXPECT_TRUE(identical(rig.at(1.5), particles));
}

TEST_P(Detailing, WhatIsOutOfViewIsSkippedAndNothingElse) {
  Rig live = run(ballOf(300, 0.5));
  live.overlay().setFrameBudget(kAmpleBudget);
  std::vector<Image> pictures;
  pictures.reserve(40);
  const auto cameraAt = [](int east) { return Camera{kNear.eye, {east * 4.0, 0, 100}}; };
  for (int east = 0; east < 40; ++east) pictures.push_back(live.picture(cameraAt(east), 1.99));
  live.overlay().setFrameBudget(0);
  for (int east = 0; east < 40; ++east)
    EXPECT_EQ(live.picture(cameraAt(east), 1.99).rgba, pictures[east].rgba) << east;
}

TEST_P(Detailing, ABudgetThatCannotBeMetThinsAsFarAsItMay) {
  Rig rig = run(ballOf(70'000, 0.001));
  rig.overlay().setFrameBudget(1e-6);
  for (int frame = 0; frame < 12; ++frame) std::ignore = rig.picture(kNear, 1 + frame * 0.001, 48, 48);
  EXPECT_EQ(rig.overlay().thinning(), 2);
  EXPECT_EQ(rig.overlay().alive(), 70'000);
  EXPECT_FALSE(rig.overlay().stats().passes.empty());
  EXPECT_THROW(rig.overlay().setFrameBudget(-1), Error);
}

TEST_P(Detailing, PicturesAreCollectedInOrder) {
  Rig rig = run(ballOf(50, 0.5));
  const auto frameAt = [](int number) {
    return frameOf(kNear, EnuFrame(kOrigin), number * 0.2, 40 + number, 30);
  };
  for (int number = 0; number < Overlay::kMostSubmitted; ++number) rig.overlay().submit(frameAt(number));
  EXPECT_THROW(rig.overlay().submit(frameAt(0)), Error);
  for (int number = 0; number < Overlay::kMostSubmitted; ++number) {
    const Image collected = rig.overlay().collect();
    EXPECT_EQ(collected.width, 40 + number);
    EXPECT_EQ(collected.rgba, rig.overlay().render(frameAt(number)).rgba);
  }
  EXPECT_THROW(std::ignore = rig.overlay().collect(), Error);
}

class DetailLevels : public testing::Test {
 protected:
  std::vector<int> stridesFor(const Camera& camera) {
    return detail.stridesFor(plan, 1, {frameOf(camera, EnuFrame(kOrigin), 1, 1920, 1080), EnuFrame(kOrigin)},
                             1);
  }

  /// Runs frames that cost `fixed` milliseconds, and `each` for every million particles that are drawn.
  /// Returns the last one's time.
  double settle(double fixed, double each) {
    double milliseconds = 0;
    for (int frame = 0; frame < 400; ++frame) {
      double drawn = 0;
      for (const int stride : stridesFor(kNear)) drawn += 8.0 / stride;
      milliseconds = fixed + each * drawn;
      detail.record(detail.level(), milliseconds);
    }
    return milliseconds;
  }

  static Scene nearAndFar() {
    Scene scene = ballOf(8'000'000, 0.1);
    scene.emitters.push_back(scene.emitters[0]);
    scene.emitters[1].name = "yonder";
    scene.emitters[1].settings.position = Enu{0, 90, 100};
    return scene;
  }

  engine::Plan plan{nearAndFar(), flatGround(), {}};
  Detail detail;
};

TEST_F(DetailLevels, HoldTheBudgetAndComeBack) {
  detail.setBudget(10);
  EXPECT_THAT(settle(1, 4), testing::AllOf(testing::Le(10), testing::Gt(4)));
  const std::vector<int> strides = stridesFor(kNear);
  EXPECT_GT(strides[1], strides[0]) << "The far one gives way first";
  settle(1, 0.1);
  EXPECT_EQ(detail.level(), 0);
}

TEST_F(DetailLevels, StopWhereFewerParticlesSaveNothing) {
  detail.setBudget(10);
  settle(30, 0.01);
  EXPECT_LE(detail.level(), 2);
}

TEST_F(DetailLevels, LeaveOutEmittersThatCannotShow) {
  detail.setBudget(10);
  EXPECT_THAT(stridesFor({{0, 45, 100}, {0, 90, 100}}), testing::ElementsAre(0, testing::Gt(0)));
  EXPECT_THAT(stridesFor({{0, -60, 100}, {0, -60.1, 200}}), testing::Each(0));
}

TEST(Culling, AllowsForParticlesThatALineThroughAHillPutsOnTopOfIt) {
  Scene scene = sceneOf({.position = Enu{0, 0, 1}, .lifetime = 1, .size = {4}}, 500);
  scene.gravity = 0;
  scene.emitters[0].settings.shape = {.kind = EmissionShape::Kind::kLine,
                                      .offsets = {{0, 0, 0}, {-100, 0, 0}}};
  Rig rig(kSplat, scene, Terrain(slopeOf(45)), {.frameBudget = 1000});
  EXPECT_GT(blotOf(rig.picture({{-90, -30, 95}, {-90, 0, 95}}, 0.5)).total, 10);
}

}  // namespace
}  // namespace lapilli::test
