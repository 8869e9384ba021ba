#include <lapilli/core/error.hpp>

#include "look_rig.hpp"
#include "support/look_files.hpp"
#include "support/picture_difference.hpp"

namespace lapilli::test {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

using Cards = RigTest;
LAPILLI_ON_EVERY_SHAPE_METHOD(Cards);

/// Red and green over blue and half-clear white, twice as wide as it is high.
Texture flag() {
  return {assetOf("flag.png", pngOf(48, 24, [](int x, int y) {
                    return std::array<Rgba, 4>{{{255, 0, 0, 255},
                                                {0, 255, 0, 255},
                                                {0, 0, 255, 255},
                                                {255, 255, 255, 128}}}[x / 24 + y / 12 * 2];
                  }))};
}

/// Three columns and two rows of flat frames, whose red is 40 times their number.
Texture numberedSheet() {
  return {assetOf("sheet.png",
                  pngOf(30, 20,
                        [](int x, int y) {
                          return Rgba{static_cast<std::uint8_t>(40 * (x / 10 + y / 10 * 3)), 0, 0, 255};
                        })),
          3, 2};
}

TEST_P(Cards, ATextureIsUprightTintedAndOfItsSize) {
  for (const Blend blend : {Blend::kAlpha, Blend::kSorted, Blend::kAdditive}) {
    const Image image =
        run(weightless({.size = {60}, .color = plain(1, 0.5, 1), .blend = blend, .texture = flag()}))
            .picture(telescope(), 1);
    const double covers = blend == Blend::kAdditive ? 0 : 1;
    EXPECT_THAT(pixelAt(image, 18, 33), isNear({255, 0, 0, 255 * covers}));
    EXPECT_THAT(pixelAt(image, 77, 33), isNear({0, 128, 0, 255 * covers}));
    EXPECT_THAT(pixelAt(image, 30, 62), isNear({0, 0, 255, 255 * covers}));
    EXPECT_THAT(pixelAt(image, 60, 55), isNear({128, 64, 128, 128 * covers}));
    EXPECT_NEAR(blotOf(image, 2).total, 30 * 15 * 1.5, 5);
  }
}

TEST_P(Cards, ATextureTurnsAnticlockwiseUntilItLands) {
  Rig rig = run(weightless({.size = {60}, .rotation = {30, 60}, .texture = flag()}));
  const Image image = rig.picture(telescope(), 1);
  EXPECT_THAT(pixelAt(image, 40, 70), isNear({255, 0, 0, 255}));
  EXPECT_THAT(pixelAt(image, 40, 25), isNear({0, 255, 0, 255}));
  EXPECT_EQ(channelAt(image, 25, 48), 0);

  Rig falling = run(sceneOf({.position = Enu{0, 0, kGravity / 2},
                             .restitution = 0,
                             .size = {60},
                             .rotation = {0, 180},
                             .texture = flag()}));
  EXPECT_THAT(pixelAt(falling.picture({{0, -1, 116}, {0, 0, 0}}, 2.5), 70, 55), isNear({255, 0, 0, 255}));
}

TEST_P(Cards, AFlipBookPlaysOverLifeOrLoopsAndNoFrameBleeds) {
  const auto redAt = [](const Texture& texture, double time) {
    // The corner is where a neighbouring frame would show.
    return channelAt(
        run(weightless({.lifetime = 6, .size = {40}, .texture = texture})).picture(telescope(), time), 67, 67,
        0);
  };
  Texture sheet = numberedSheet();
  EXPECT_NEAR(redAt(sheet, 0), 0, 1);
  EXPECT_NEAR(redAt(sheet, 4), 160, 1);
  sheet.frames = 5;
  sheet.fps = 2;
  EXPECT_NEAR(redAt(sheet, 3.2), 40, 1);
  sheet.smooth = true;
  EXPECT_NEAR(redAt(sheet, 2.125), 120, 1);
}

TEST_P(Cards, AnAtlasGivesEachParticleAFrameAndSpecksKeepTheirLight) {
  Texture sheet = numberedSheet();
  sheet.fps = 0;
  sheet.randomStart = true;
  Scene scene = weightless(
      {.coneAngle = 180, .speed = {30, 40}, .size = {0.6}, .blend = Blend::kAdditive, .texture = sheet},
      3000);
  // Another texture must not disturb it.
  scene.emitters.push_back({"later", {.position = kAloft, .texture = flag()}, {{9, 1}}});
  EXPECT_NEAR(blotOf(run(scene).picture(telescope(), 1), 0).total / (3000 * 0.36), 100.0 / 255, 0.02);
}

TEST_P(Cards, AStreakIsLongerByItsTravelAndTrailsBehind) {
  Rig rig = run(weightless({.position = Enu{-30, 0, 160},
                            .direction = {3, 0, 4},
                            .speed = 50,
                            .size = {10},
                            .opacity = {0.8},
                            .blend = Blend::kAdditive,
                            .stretch = 0.6}));
  const Image image = rig.picture(telescope(), 1.3);
  for (const auto& [x, y] : {std::pair{48, 47}, {53, 40}, {40, 58}, {50, 50}, {44, 47}}) {
    const double along = 0.6 * (x - 47.5) - 0.8 * (y - 47.5);
    const double across = 0.8 * (x - 47.5) + 0.6 * (y - 47.5);
    EXPECT_NEAR(channelAt(image, x, y, 0), 204 * std::exp(-along * along / 128 - across * across / 8), 3);
  }
  // It reaches no farther back than its birth.
  EXPECT_NEAR(blotOf(rig.picture(telescope(0.5), 0.2), 0).total, 2 * std::numbers::pi * 2 * 1 * 0.8, 0.3);
}

TEST_P(Cards, SortedParticlesOfAllEmittersLieFarToNear) {
  Scene scene{.gravity = 0};
  for (const auto& [north, color] :
       {std::pair{0.0, plain(0, 1, 0)}, {-20.0, plain(1, 0, 0)}, {20.0, plain(0, 0, 1)}}) {
    scene.emitters.push_back({std::to_string(scene.emitters.size()),
                              {.position = Enu{0, north, 200},
                               .size = {60},
                               .opacity = {0.5},
                               .color = color,
                               .blend = Blend::kSorted},
                              {{0, 1}}});
  }
  Rig rig = run(scene);
  EXPECT_THAT(pixelAt(rig.picture(telescope(), 1), 48, 48), isNear({128, 64, 32, 223}));
  EXPECT_THAT(pixelAt(rig.picture({{0, 200, 200}, kAloft}, 1), 48, 48), isNear({32, 64, 128, 223}));
}

TEST_P(Cards, AnyCountIsSortedAndDrawn) {
  for (const int count : {1, 255, 257, 7328, 65537}) {
    // They stand in a line of sight, and their colour is a stripe of their place on it.
    const double opacity = std::min(4.0 / count, 0.5);
    Rig rig = run(weightless({.direction = {0, 1, 0},
                              .speed = {0, 100},
                              .size = {1},
                              .opacity = {opacity},
                              .blend = Blend::kSorted,
                              .sizeUnit = SizeUnit::kPixels,
                              .colorBySpeed = {{0, {1, 0, 0}}, {100, {0, 0, 1}}},
                              .texture = Texture{assetOf("white.png", pngOf(1, 1,
                                                                            [](int, int) {
                                                                              return Rgba{255, 255, 255, 255};
                                                                            }))}},
                             count));
    std::vector<Particle> particles = rig.at(1);
    std::ranges::sort(particles, std::greater(), [](const Particle& one) { return one.position.north; });
    std::array<double, 4> expected{};
    for (const Particle& particle : particles) {
      const double blue = particle.velocity.north / 100;
      const std::array<double, 4> own{1 - blue, 0, blue, 1};
      for (int channel = 0; channel < 4; ++channel)
        expected[channel] = std::lerp(expected[channel], 255 * own[channel], opacity);
    }
    EXPECT_THAT(pixelAt(rig.picture(telescope(), 1, 15, 15), 7, 7), isNear(expected)) << count;
  }
}

TEST_P(Cards, RoundParticlesMixWithTheOthersByOpticalDepth) {
  Scene scene = weightless({.size = {60}, .opacity = {0.5}, .color = plain(1, 0, 0)});
  scene.emitters.push_back(
      {"streak",
       {.position = kAloft, .size = {60}, .opacity = {0.75}, .color = plain(0, 0, 1), .stretch = 1},
       {{0, 1}}});
  EXPECT_THAT(pixelAt(run(scene).picture(telescope(), 1), 48, 48),
              isNear({223.0 / 3, 0, 223.0 * 2 / 3, 223}, 4));
}

TEST_P(Cards, AHookColoursItsOwnEmitter) {
  Scene scene = weightless({.direction = {1, 0, 0},
                            .speed = 10,
                            .lifetime = 8,
                            .size = {30},
                            .color = plain(0, 0, 0.8),
                            .colorGlsl = {"float up = position.z / 1000.0;\nreturn vec4(up + life, "
                                          "velocity.x * age / 20.0, color.b, time / 4.0);"}});
  scene.emitters.push_back(
      {"plain",
       {.position = Enu{-30, 0, 200}, .size = {30}, .opacity = {0.5}, .blend = Blend::kSorted},
       {{0, 1}}});
  const Image image = run(scene).picture(telescope(), 2);
  EXPECT_THAT(pixelAt(image, 68, 48), isNear({0.45 * 127, 127, 0.8 * 127, 127}));
  EXPECT_THAT(pixelAt(image, 18, 48), isNear({127, 127, 127, 127}));
}

TEST_P(Cards, AFaultInAHookIsRefusedAtItsLine) {
  GlContext context(GetParam().api);
  const Scene scene = weightless({.colorGlsl = {"float a = 1.0;\nreturn colour;"}});
  EXPECT_THAT(
      [&] {
        Overlay(scene, flatGround(), context.loader(), {GetParam().backend, GetParam().draw});
      },
      ThrowsMessage<Error>(
          testing::AllOf(HasSubstr("emitters[0].color_glsl"), HasSubstr("line 2"), HasSubstr("colour"))));
  std::ignore = context.takeErrors();
}

TEST_P(Cards, AnEditMayBringTheFirstShape) {
  Rig rig = run(weightless({.size = {60}}));
  std::ignore = rig.picture(telescope(), 1);
  rig.overlay().setScene(weightless({.size = {60}, .texture = flag()}));
  EXPECT_THAT(pixelAt(rig.picture(telescope(), 1), 20, 35), isNear({255, 0, 0, 255}));
  rig.overlay().setScene(weightless({.size = {60}, .opacity = {0.5}}));
  EXPECT_THAT(pixelAt(rig.picture(telescope(), 1), 48, 48), isNear({127, 127, 127, 127}, 4));
}

TEST(DrawModes, AWayOfDrawingThatCannotShowALookIsRefused) {
  const Scene scene = weightless({.stretch = 1});
  for (const Method& method : {kSplat, kMrtOnEs}) {
    EXPECT_THAT([&] { Rig(method, scene, flatGround()).overlay().catchUp(0); },
                ThrowsMessage<Error>(HasSubstr("emitters[0].stretch")));
  }
  Overlay withoutGl(scene, flatGround(), nullptr);
  EXPECT_NO_THROW(withoutGl.particlesAt(1, [](auto) {}));
  EXPECT_THAT([&] { std::ignore = withoutGl.render(frameOf(telescope(), EnuFrame(kOrigin), 1, 8, 8)); },
              ThrowsMessage<Error>(HasSubstr("needs an OpenGL context")));
}

TEST(CardsOnTheCpu, AreThoseThatGlDrawsInEveryMixOfLayers) {
  EmitterSettings settings{.position = Enu{0, 0, 3},
                           .coneAngle = 90,
                           .speed = {5, 25},
                           .rate = 60,
                           .lifetime = 3,
                           .size = {{0.1, 3}},
                           .opacity = {0.6},
                           .color = plain(0.2, 0.9, 0.4),
                           .stretch = 0.3};
  Scene scene = sceneOf(settings, 0);
  const auto add = [&](const char* name, const auto& change) {
    change(scene.emitters.emplace_back(Emitter{name, settings}).settings);
  };
  add("sparks", [](EmitterSettings& one) { one.blend = Blend::kAdditive; });
  add("sorted", [](EmitterSettings& one) { one.blend = Blend::kSorted; });
  add("trails", [](EmitterSettings& one) { one.trail.emplace(); });
  add("rocks", [](EmitterSettings& one) { one.mesh.emplace(); });
  add("flags", [](EmitterSettings& one) { one.texture = flag(); });
  add("round", [](EmitterSettings& one) { one.stretch = 0; });
  const Terrain terrain = roughGround(5);
  Rig onCpu(kCpuMixed, scene, terrain);
  Rig inGl(kCpuSprites, scene, terrain);
  for (const double east : {0, 40, -70}) {
    const Camera camera{{east, -60, 30}, {east / 2, 0, 5}};
    const Difference difference =
        differenceOf(onCpu.picture(camera, 2.5, 333, 171), inGl.picture(camera, 2.5, 333, 171));
    EXPECT_LT(difference.alpha, 0.003) << east;
    EXPECT_LT(difference.color, 0.003) << east;
  }
}

}  // namespace
}  // namespace lapilli::test
