#include <cmath>
#include <glm/ext/matrix_clip_space.hpp>
#include <glm/ext/matrix_transform.hpp>
#include <glm/gtc/type_ptr.hpp>
#include <lapilli/core/error.hpp>

#include "rig.hpp"

namespace lapilli::test {
namespace {

using Picture = RigTest;
LAPILLI_ON_EVERY_DRAW_MODE(Picture);

/// Pixels to a metre at a distance of one, in a picture 96 high with the default field of view.
const double kFocal = 48 / std::tan(22.5 * kDegree);

/// Looks north at `target`, from where a metre is `pixels` pixels.
Camera facing(Enu target, double pixels = 1) {
  return {{target.east, target.north - kFocal / pixels, target.up}, target};
}

Scene hovering(const EmitterSettings& settings, std::int64_t count = 1) {
  Scene scene = sceneOf(settings, count);
  scene.gravity = 0;
  return scene;
}

Matrix4 toArray(const glm::dmat4& matrix) {
  Matrix4 array;
  std::copy_n(glm::value_ptr(matrix), 16, array.begin());
  return array;
}

TEST_P(Picture, WhiteAtHalfOpacityIsAGaussianOfOpticalDepth) {
  const Enu place{0, 0, 50};
  const Image image =
      run(hovering({.position = place, .size = {40}, .opacity = {0.5}})).picture(facing(place), 1);
  for (int channel = 0; channel < 4; ++channel) EXPECT_NEAR(channelAt(image, 48, 48, channel), 128, 4);
  for (const int x : {52, 56, 64, 70}) {
    const double depth = std::log(2) * std::exp(-(std::pow(x - 47.5, 2) + 0.25) / (2 * 64));
    EXPECT_NEAR(channelAt(image, x, 48), 255 * (1 - std::exp(-depth)), 4) << x;
  }
  EXPECT_EQ(channelAt(image, 0, 0), 0);
}

TEST_P(Picture, TheCentreHasItsOpacityAtAnySizeAndPlace) {
  for (int trial = 0; trial < 16; ++trial) {
    const double size = 24 * std::pow(1.1, trial);
    const Enu place{trial * 0.5 + 0.5, 0, 200 - trial * 0.5 - 0.5};
    const Image image =
        run(hovering({.position = place, .size = {size}, .opacity = {0.5}})).picture(facing({0, 0, 200}), 1);
    EXPECT_NEAR(channelAt(image, 48 + trial / 2, 48 + trial / 2), 127.5, 5) << size;
  }
}

TEST_P(Picture, LightAddsUpAndCoversNothing) {
  const Enu place{0, 0, 50};
  const Scene scene = hovering({.position = place,
                                .size = {40},
                                .opacity = {0.2},
                                .color = {{0, {1, 0.5, 0}}},
                                .blend = Blend::kAdditive},
                               3);
  const Image image = run(scene).picture(facing(place), 1);
  EXPECT_NEAR(channelAt(image, 48, 48, 0), 255 * 0.6, 6);
  EXPECT_NEAR(channelAt(image, 48, 48, 1), 255 * 0.3, 3);
  EXPECT_EQ(blotOf(image, 2).total + blotOf(image, 3).total, 0);
}

TEST_P(Picture, LooksFollowTheirCurves) {
  const Enu place{0, 0, 50};
  Rig rig = run(hovering({.position = place,
                          .lifetime = 4,
                          .size = {2, {{0, 10}, {1, 30}}},
                          .opacity = {1, {{0, 0}, {0.5, 0.8}, {1, 0}}},
                          .color = {{0.5, {1, 0, 0}}, {1, {0, 0, 1}}}}));
  const Image image = rig.picture(facing(place), 3);
  EXPECT_NEAR(channelAt(image, 48, 48), 255 * 0.4, 4);
  EXPECT_NEAR(channelAt(image, 48, 48, 0), 255 * 0.2, 3);
  EXPECT_NEAR(channelAt(image, 48, 48, 2), 255 * 0.2, 3);
  // The integral of 1 - exp(-d g) over a Gaussian g is its area times d - d^2 / 4 + d^3 / 18 - ...
  const double depth = -std::log(0.6);
  EXPECT_NEAR(blotOf(image).total / (2 * std::numbers::pi * 100),
              depth - depth * depth / 4 + std::pow(depth, 3) / 18, 0.01);
  EXPECT_EQ(blotOf(rig.picture(facing(place), 4)).total, 0);
}

TEST_P(Picture, ASlowParticleNeitherShimmersNorStrays) {
  for (const double size : {1.0, 2.0, 4.0, 6.0, 13.0, 32.0}) {
    const Enu place{0, 0, 50};
    Rig rig = run(
        hovering({.position = place, .direction = {4, 0, 3}, .speed = 5, .size = {size}, .opacity = {0.9}}));
    double least = kNever;
    double most = 0;
    // Frames fall between steps.
    for (int frame = 0; frame < 30; ++frame) {
      const double time = frame * 0.037;
      const Blot blot = blotOf(rig.picture(facing(place), time));
      EXPECT_LT(std::hypot(blot.x - (48 + 4 * time), blot.y - (48 - 3 * time)), size < 2 ? 0.25 : 0.1)
          << size;
      least = std::min(least, blot.total);
      most = std::max(most, blot.total);
    }
    EXPECT_LT(most / least, size < 2 ? 1.12 : 1.05) << size;
  }
}

TEST_P(Picture, ABirthBetweenStepsShowsAtOnce) {
  Scene scene = hovering({.position = Enu{0, 0, 50}, .direction = {1, 0, 0}, .speed = 100, .size = {5}}, 0);
  scene.step = 1;
  scene.emitters[0].bursts = {{0.5, 1}};
  Rig rig = run(scene);
  EXPECT_EQ(blotOf(rig.picture(facing({0, 0, 50}), 0.4)).total, 0);
  EXPECT_NEAR(blotOf(rig.picture(facing({0, 0, 50}), 0.7)).x, 68, 0.1);
}

TEST_P(Picture, BetweenStepsNothingIsDrawnUnderground) {
  Scene scene = hovering({.position = Enu{0, 0, 10}, .direction = {0, 0, -1}, .speed = 100, .size = {3}});
  scene.step = 1;
  const Blot blot = blotOf(run(scene).picture({{0, -100, 60}, {0, 0, 0}}, 0.3));
  EXPECT_NEAR(blot.y, 48, 0.1);
}

TEST_P(Picture, ACloseCameraFarFromTheOriginSeesNoJitter) {
  const Enu place{20000, -15000, 4000};
  Rig rig = run(sceneOf({.position = place, .size = {0.3}, .opacity = {0.9}}),
                heightfieldOf(64, 1000, [](double, double) { return 4000; }));
  for (int millimetres = 0; millimetres < 25; ++millimetres) {
    const double east = place.east + millimetres * 1e-3;
    const Blot blot =
        blotOf(rig.picture({{east, place.north - 1.6, 4001.2}, {east, place.north, 4000}}, 1, 384, 384));
    EXPECT_NEAR(blot.x, 192 - millimetres * 1e-3 * 4 * kFocal / 2, 0.05);
    EXPECT_NEAR(blot.y, 192, 0.05);
  }
}

TEST_P(Picture, ARidgeHidesFromEverySide) {
  // A square wall one cell thick and 30 m high, 40 m from the particles.
  const Heightfield walled = heightfieldOf(257, 2, [](double east, double north) {
    return std::max(std::abs(east), std::abs(north)) == 40 ? 30 : 0;
  });
  Scene scene = hovering({.position = Enu{0, 0, 32}, .lifetime = 1, .size = {4}});
  scene.emitters.push_back({"higher", {.position = Enu{0, 0, 42}, .size = {4}}, {{2, 1}}});
  Rig rig = run(scene, walled);
  for (int degrees = 0; degrees < 360; degrees += 27) {
    const double east = std::sin(degrees * kDegree);
    const double north = std::cos(degrees * kDegree);
    // Over the wall, the line of sight reaches the middle at 37 m.
    const double scale = 160 / std::max(std::abs(east), std::abs(north));
    const Camera camera{{scale * east, scale * north, 9}, {0, 0, 35}};
    EXPECT_EQ(blotOf(rig.picture(camera, 0.5)).total, 0) << degrees;
    EXPECT_GT(blotOf(rig.picture(camera, 2)).total, 1) << degrees;
  }
}

TEST_P(Picture, TheGroundDoesNotDimWhatLiesOnItsVisibleFace) {
  const Heightfield gullies = heightfieldOf(
      129, 30, [](double east, double north) { return 0.4 * north + 12 * std::abs(std::sin(east / 90)); });
  Scene scene = sceneOf({.position = Enu{0, 0, 5},
                         .coneAngle = 40,
                         .speed = {5, 40},
                         .lifetime = 30,
                         .friction = 0.9,
                         .size = {3},
                         .opacity = {0.1}},
                        300);
  Scene aloft{.gravity = 0};
  for (const Particle& particle : run(scene, gullies).at(25)) {
    aloft.emitters.push_back({std::to_string(particle.id),
                              {.position = particle.position, .size = {3}, .opacity = {0.1}},
                              {{0, 1}}});
  }
  const Camera camera{{200, -700, 20}, {0, 0, 0}};
  const double onGround = blotOf(run(aloft, gullies).picture(camera, 0, 512, 512)).total;
  const double unhidden =
      blotOf(
          run(aloft, heightfieldOf(64, 60, [](double, double) { return -900; })).picture(camera, 0, 512, 512))
          .total;
  EXPECT_NEAR(onGround / unhidden, 1, 0.01);
}

TEST_P(Picture, NothingShowsBehindTheCameraOrTheGlobe) {
  const Enu place{0, 0, 1000};
  Rig rig = run(hovering({.position = place, .size = {200}}));
  EXPECT_EQ(blotOf(rig.picture({{0, -10, 1000}, {0, -20, 1000}}, 1)).total, 0);

  // From 1,000 m up, the horizon is 113 km away.
  const EnuFrame frame(kOrigin);
  const auto seenFrom = [&](Geodetic eye) {
    return blotOf(
               rig.picture(
                   {frame.toEnu(eye), place, 2000 / distanceBetween(frame.toEnu(eye), place) / kDegree}, 1))
        .total;
  };
  EXPECT_GT(seenFrom({15, 37.75 + 200 / 111.0, 1000}), 10);
  EXPECT_EQ(seenFrom({15, 37.75 + 250 / 111.0, 1000}), 0);
  EXPECT_EQ(seenFrom({-165, -37.75, 1e7}), 0);
  EXPECT_GT(seenFrom({15, 37.75, 1e7}), 10);
}

TEST_P(Picture, ALargeParticleCentredOffScreenShowsItsPart) {
  const Image image = run(hovering({.position = Enu{-205, 0, 400}, .size = {300}, .opacity = {0.5}}))
                          .picture(facing({0, 0, 400}, 0.25), 1, 400, 384);
  for (const int x : {0, 40, 80}) {
    EXPECT_NEAR(channelAt(image, x, 192),
                255 * (1 - std::exp2(-std::exp(-std::pow(x + 5.5, 2) / (2 * 3600)))), 5)
        << x;
  }
}

TEST_P(Picture, ACameraInsideAParticleSeesItsColour) {
  const Image image = run(hovering({.position = Enu{0, 0, 50}, .size = {1000}, .opacity = {0.5}}))
                          .picture({{0, -0.1, 50}, {0, 0, 50}}, 1, 131, 77);
  for (const auto& [x, y] : {std::pair{0, 0}, {130, 76}, {60, 30}})
    EXPECT_NEAR(channelAt(image, x, y), 128, 8);
}

TEST_P(Picture, AnyCountIsDrawn) {
  for (const int count : {0, 1, 255, 257, 7328, 65537}) {
    const Enu place{0, 0, 50};
    const Scene scene = hovering(
        {.position = place, .size = {10}, .opacity = {0.8 / std::max(count, 1)}, .blend = Blend::kAdditive},
        count);
    EXPECT_NEAR(blotOf(run(scene).picture(facing(place), 0.02), 0).total,
                count == 0 ? 0 : 2 * std::numbers::pi * 4 * 0.8, 0.3)
        << count;
  }
}

TEST_P(Picture, AnEmptyPoolIsClear) {
  Scene scene = hovering({.position = Enu{0, 0, 50}}, 0);
  scene.emitters[0].bursts = {{1000, 4'000'000}};
  EXPECT_THAT(run(scene).picture(facing({0, 0, 50}), 500).rgba, testing::Each(0));
}

TEST_P(Picture, AHostMayHaveItsOwnWorldAndNoPerspective) {
  Rig rig =
      run(hovering({.position = Enu{10, 20, 50}, .size = {10}, .opacity = {0.2}, .blend = Blend::kAdditive}));
  // The host's units are 2 m, heights are exaggerated, and it looks north at one pixel to a metre.
  HostFrame frame{.time = 1, .width = 96, .height = 96};
  frame.localToWorld = toArray(glm::scale(glm::translate(glm::dmat4(1), {1e6, 0, 0}), {0.5, 0.5, 1.5}));
  const glm::dmat4 view = glm::lookAt(glm::dvec3(1e6, -100, 70), {1e6, 0, 70}, {0, 0, 1});
  frame.worldToClip = toArray(glm::ortho(-24.0, 24.0, -24.0, 24.0, 1.0, 200.0) * view);
  const Blot blot = blotOf(rig.overlay().render(frame), 0);
  EXPECT_NEAR(blot.x, 58, 0.05);
  EXPECT_NEAR(blot.y, 38, 0.05);
  EXPECT_NEAR(blot.total, 2 * std::numbers::pi * 4 * 0.2, 0.2);

  frame.worldToClip = toArray(glm::ortho(-24.0, 24.0, -24.0, 24.0, 1.0, 100.0) * view);
  EXPECT_EQ(blotOf(rig.overlay().render(frame), 0).total, 0);
  frame.worldToClip = {};
  EXPECT_THROW(std::ignore = rig.overlay().render(frame), Error);
}

}  // namespace
}  // namespace lapilli::test
