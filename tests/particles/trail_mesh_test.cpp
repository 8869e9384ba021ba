#include "look_rig.hpp"
#include "support/look_files.hpp"

namespace lapilli::test {
namespace {

using Trails = RigTest;
LAPILLI_ON_EVERY_SHAPE_METHOD(Trails);
using Meshes = RigTest;
LAPILLI_ON_EVERY_SHAPE_METHOD(Meshes);
using Shapes = RigTest;
LAPILLI_ON_EVERY_SHAPE_METHOD(Shapes);

/// The light in one column, in pixels, and the height of its middle.
std::pair<double, double> sliceAt(const Image& image, int x) {
  double total = 0;
  double moment = 0;
  for (int y = 0; y < image.height; ++y) {
    total += channelAt(image, x, y, 0) / 255.0;
    moment += channelAt(image, x, y, 0) / 255.0 * (47.5 - y);
  }
  return {total, moment / total};
}

TEST_P(Trails, FollowTheParabolaForTheirDurationAndNotPastBirth) {
  for (const Motion motion : {Motion::kSimulated, Motion::kAnalytic}) {
    Scene scene = sceneOf({.position = Enu{-40, 0, 200},
                           .direction = {1, 0, 1},
                           .speed = 20 * std::numbers::sqrt2,
                           .size = {5},
                           .opacity = {0.5},
                           .blend = Blend::kAdditive,
                           .trail = Trail{2.5, 20, 1, 1}},
                          0);
    scene.emitters[0].bursts = {{0.05, 1}};
    scene.emitters[0].settings.motion = motion;
    Rig rig = run(scene);
    for (const double age : {1.21, 3.95}) {
      const Image image = rig.picture(telescope(), age + 0.05);
      const double oldest = std::max(age - 2.5, 0.0);
      for (int x = 0; x < 96; ++x) {
        const double then = (x + 0.5 - 8) / 20;
        const auto [light, height] = sliceAt(image, x);
        if (then < oldest - 0.1 || then > age + 0.2) {
          EXPECT_LT(light, 0.02) << x;
        }
        if (then < oldest + 0.1 || then > age - 0.2) continue;
        EXPECT_NEAR(height, 20 * then - kGravity / 2 * then * then, 0.15) << x;
        EXPECT_NEAR(light, 0.5 * std::sqrt(2 * std::numbers::pi) * std::hypot(1, 1 - kGravity * then / 20),
                    0.08)
            << x;
      }
    }
  }
}

TEST_P(Trails, TaperFadeAndKeepTheColourOfTheirTime) {
  const Image image = run(weightless({.position = Enu{-40, 0, 200},
                                      .direction = {1, 0, 0},
                                      .speed = 20,
                                      .lifetime = 8,
                                      .size = {10},
                                      .color = {{0, {1, 0, 0}}, {0.5, {1, 1, 0}}},
                                      .blend = Blend::kAdditive,
                                      .trail = Trail{4, 16, 0.5, 0}}))
                          .picture(telescope(), 4);
  EXPECT_NEAR(sliceAt(image, 48).first, 0.5 * 1.5 * std::sqrt(2 * std::numbers::pi), 0.06);
  EXPECT_NEAR(1.0 * channelAt(image, 28, 48, 1) / channelAt(image, 28, 48, 0), 0.25, 0.03);
}

Scene bouncing() {
  Scene scene = sceneOf({.position = Enu{0, 0, 10},
                         .coneAngle = 70,
                         .speed = {5, 15},
                         .rate = 13,
                         .lifetime = {2, 3},
                         .restitution = 0.7,
                         .size = {1},
                         .trail = Trail{1}},
                        0);
  scene.emitters[0].revisions = {{4, scene.emitters[0].settings}};
  scene.emitters[0].revisions[0].settings.trail = {0.4, 5};
  return scene;
}

const Camera kAbove{{0, -60, 50}, {0, 0, 0}};

TEST_P(Trails, ASeekInAnyDirectionOrAfterAnEditDrawsWhatPlayingDoes) {
  const Image sought = run(bouncing()).picture(kAbove, 5.01);
  ASSERT_GT(blotOf(sought).total, 50);
  Rig rig = run(bouncing());
  for (double time = 3; time < 5; time += 0.11) std::ignore = rig.picture(kAbove, time);
  EXPECT_EQ(rig.picture(kAbove, 5.01).rgba, sought.rgba);
  for (const double time : {5.2, 9.0, 1.0}) {
    std::ignore = rig.picture(kAbove, time);
    std::ignore = rig.at(6);
    EXPECT_EQ(rig.picture(kAbove, 5.01).rgba, sought.rgba) << time;
  }
  Scene other = bouncing();
  other.seed = 1;
  rig.overlay().setScene(other);
  EXPECT_NE(rig.picture(kAbove, 5.01).rgba, sought.rgba);
  rig.overlay().setScene(bouncing());
  EXPECT_EQ(rig.picture(kAbove, 5.01).rgba, sought.rgba);
}

TEST_P(Trails, ALiveViewCatchesUpWithThem) {
  const Image sought = run(bouncing()).picture(kAbove, 5.01);
  Rig live(GetParam(), bouncing(), flatGround(), {.stepBudget = 2000});
  for (int round = 0; round < 1000 && !live.overlay().catchUp(5.01); ++round) continue;
  EXPECT_EQ(live.picture(kAbove, 5.01).rgba, sought.rgba);
  EXPECT_EQ(live.overlay().thinning(), 1);
}

Mesh box() { return {assetOf("box.glb", glbOf(boxJson()))}; }

/// In light that is the same from every side.
Mesh unlitBox(const std::string& material = "") {
  return {assetOf("box.glb",
                  glbOf(boxJson(R"("buffers": [{}], "textures": [{"source": 0}], "images": [{"uri": "a.png"}],
      "materials": [{"extensions": {"KHR_materials_unlit": {}})" +
                                material + "}]")))};
}

TEST_P(Meshes, AreCentredOfTheirSizeAndLitByTheSun) {
  Scene scene = weightless({.size = {60}, .color = plain(1, 0.5, 1), .mesh = box()});
  scene.sun = {180, 0, {1, 1, 0}, {0, 0, 0.5}};
  const Image image = run(scene).picture(telescope(), 1);
  const Blot blot = blotOf(image);
  EXPECT_NEAR(blot.total, 60 * 30, 15);
  EXPECT_NEAR(std::hypot(blot.x - 48, blot.y - 48), 0, 0.1);
  EXPECT_THAT(pixelAt(image, 20, 35), isNear({255, 128, 0, 255}));
  scene.sun.azimuth = 0;
  EXPECT_THAT(pixelAt(run(scene).picture(telescope(), 1), 20, 35), isNear({0, 0, 0.8 * 128, 255}));
}

TEST_P(Meshes, HaveTheirMaterialsTextureAndTheParticlesOpacity) {
  Mesh mesh = unlitBox(
      R"(, "pbrMetallicRoughness": {"baseColorFactor": [1, 1, 0.214, 1], "baseColorTexture": {"index": 0}})");
  mesh.companions["a.png"] = assetOf("a.png", pngOf(16, 16, [](int x, int y) {
                                       return x < 8 && y < 8 ? Rgba{255, 0, 0, 255} : Rgba{0, 255, 255, 255};
                                     }));
  const Image image = run(weightless({.size = {60}, .opacity = {0.5}, .mesh = mesh})).picture(telescope(), 1);
  EXPECT_THAT(pixelAt(image, 33, 40), isNear({128, 0, 0, 128}));
  EXPECT_THAT(pixelAt(image, 63, 40), isNear({0, 128, 64, 128}));
}

TEST_P(Meshes, SpinRollAndPointAlongTheirTravel) {
  const auto areaOf = [](EmitterSettings settings) {
    settings.size = {40};
    settings.mesh = unlitBox();
    return blotOf(run(weightless(settings)).picture(telescope(), 1)).total;
  };
  EXPECT_NEAR(areaOf({.rotation = {10, 20, Enu{0, 0, 3}}}), 20 * (40 * std::cos(30 * kDegree) + 5), 12);
  // A quarter turn about the east shows the top.
  EXPECT_NEAR(areaOf({.direction = {0, 1, 0}, .speed = 10 * std::numbers::pi, .rotation = {.roll = 1}}),
              40 * 10, 12);
  EXPECT_NEAR(areaOf({.direction = {1, 0, 0}, .speed = 20, .stretch = 0.5}), 40 * 30, 12);
}

TEST_P(Meshes, AThinStreakKeepsItsLength) {
  // It is 60 m long and under a pixel wide.
  const Image image = run(weightless({.position = Enu{-30, 0, 200},
                                      .direction = {1, 0, 0},
                                      .speed = 60,
                                      .size = {0.6},
                                      .stretch = 2,
                                      .mesh = unlitBox()}))
                          .picture(telescope(), 1);
  EXPECT_GT(sliceAt(image, 30).first, 0.05);
  EXPECT_EQ(sliceAt(image, 10).first + sliceAt(image, 86).first, 0);
}

TEST_P(Meshes, HideEachOtherAndWhatIsBehindThem) {
  Scene scene = weightless({.size = {80}, .color = plain(0, 1, 0), .mesh = unlitBox()});
  const auto add = [&](Enu place, EmitterSettings settings) {
    settings.position = place;
    scene.emitters.push_back({"w" + std::to_string(scene.emitters.size()), settings, {{0, 1}}});
  };
  add({0, 100, 200}, {.size = {20}, .color = plain(1, 0, 0), .mesh = unlitBox()});
  add({-20, 100, 201}, {.size = {20}, .color = plain(1, 0, 0)});
  add({20, 100, 201}, {.size = {20}, .color = plain(1, 0, 0), .blend = Blend::kSorted});
  add({-20, -100, 190}, {.size = {30}, .opacity = {0.5}, .color = plain(0, 0, 1)});
  const Image image = run(scene).picture(telescope(), 1);
  EXPECT_EQ(blotOf(image, 0).total, 0);
  EXPECT_THAT(pixelAt(image, 27, 58), isNear({0, 128, 128, 255}, 5));
}

TEST_P(Meshes, ASmallOneDoesNotHideAWidePuff) {
  Scene scene = weightless({.size = {6}, .mesh = unlitBox()});
  scene.emitters.push_back(
      {"puff", {.position = Enu{0, 100, 200}, .size = {80}, .opacity = {0.5}}, {{0, 1}}});
  EXPECT_NEAR(channelAt(run(scene).picture(telescope(), 1), 48, 53), 123, 5);
}

/// Each is about 20 m wide and high at 1 s.
std::vector<EmitterSettings> everyShape() {
  return {{.size = {20}, .blend = Blend::kSorted},
          {.speed = 1, .size = {20}, .stretch = 1},
          {.size = {20}, .texture = Texture{}},
          {.size = {20}, .mesh = Mesh{}},
          {.position = Enu{-15, 0, 200},
           .direction = {1, 0, 0},
           .speed = 30,
           .size = {20},
           .trail = Trail{1, 8, 1, 1}}};
}

TEST_P(Shapes, ARidgeHidesThem) {
  for (const EmitterSettings& settings : everyShape()) {
    const auto seenOver = [&](double crest) {
      const Heightfield ridge =
          heightfieldOf(129, 2, [&](double, double north) { return north == -60 ? crest : 0; });
      return blotOf(run(weightless(settings), ridge).picture({{0, -120, 200}, kAloft}, 1)).total;
    };
    EXPECT_EQ(seenOver(215), 0);
    EXPECT_GT(seenOver(185), 80);
  }
}

TEST_P(Shapes, AHostsWallCutsThemAtItsEdge) {
  // The left half of the picture has a wall 50 m away.
  std::vector<float> values(std::size_t{96} * 96, 1);
  for (std::size_t i = 0; i < values.size(); ++i) values[i] = i % 96 < 48 ? (1 - 1 / 50.0F) / (1 - 1e-4F) : 1;
  const HostDepth depth{.nearPlane = 1, .farPlane = 1e4, .values = values};
  const HostFrame frame = frameOf({{0, -120, 200}, kAloft}, EnuFrame(kOrigin), 1, 96, 96);
  for (const EmitterSettings& settings : everyShape()) {
    Rig rig = run(weightless(settings));
    const Image whole = rig.overlay().render(frame);
    const Image cut = rig.overlay().render(frame, {&depth, 1});
    EXPECT_GT(channelAt(whole, 47, 48), 100);
    EXPECT_EQ(channelAt(cut, 47, 48), 0);
    EXPECT_EQ(channelAt(cut, 48, 48), channelAt(whole, 48, 48));
  }
}

TEST_P(Shapes, NothingShowsBehindTheCameraOrAfterItsLife) {
  for (EmitterSettings settings : everyShape()) {
    settings.lifetime = {2, 3};
    Rig rig = run(weightless(settings));
    EXPECT_EQ(blotOf(rig.picture({{0, 30, 200}, {0, 60, 200}}, 1)).total, 0);
    EXPECT_EQ(blotOf(rig.picture(telescope(0.2), 2.9999)).total, 0);
  }
}

}  // namespace
}  // namespace lapilli::test
