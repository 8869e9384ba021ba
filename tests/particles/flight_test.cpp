#include <algorithm>
#include <cmath>

#include "rig.hpp"

namespace lapilli::test {
namespace {

using Flight = RigTest;
LAPILLI_ON_EVERY_BACKEND(Flight);

TEST_P(Flight, ADropLandsOnTimeWhateverTheStep) {
  for (const double step : {1.0 / 30, 1.0 / 240}) {
    Scene scene = sceneOf({.position = Enu{3, 4, 20}, .restitution = 0});
    scene.step = step;
    Rig rig = run(scene);
    EXPECT_NEAR(rig.onlyAt(1.234).position.up, 20 - kGravity * 1.234 * 1.234 / 2, 1e-3);
    const Particle landed = rig.onlyAt(2.5);
    EXPECT_NEAR(landed.ageAtFirstContact.value_or(0), std::sqrt(40 / kGravity), 1e-4);
    EXPECT_NEAR(landed.position.up, 0, 1e-3);
    EXPECT_EQ(landed.contact, Contact::kResting);
  }
}

TEST_P(Flight, DragAndWindFollowTheClosedForm) {
  for (const double drag : {0.08, 10.0, 90.0}) {
    Scene scene =
        sceneOf({.position = Enu{0, 0, 100}, .direction = {3, 0, 4}, .speed = 100, .linearDrag = drag});
    scene.wind = {0, 7, 0};
    const Particle particle = run(scene).onlyAt(2);
    const double glide = -std::expm1(-2 * drag) / drag;
    const double sink = kGravity / drag;
    EXPECT_NEAR(particle.position.east, 60 * glide, 2e-3) << drag;
    EXPECT_NEAR(particle.position.north, 7 * (2 - glide), 2e-3) << drag;
    EXPECT_NEAR(particle.position.up, 100 + (80 + sink) * glide - 2 * sink, 2e-3) << drag;
    EXPECT_NEAR(particle.velocity.up, (80 + sink) * std::exp(-2 * drag) - sink, 1e-3) << drag;
  }
}

TEST_P(Flight, GravityLeansTowardsTheOrigin) {
  const Particle particle =
      run(sceneOf({.position = Enu{20000, 0, 500}, .lifetime = 11}), flatGround(64, 1000)).onlyAt(10);
  const double drop = kGravity * 100 / 2;
  EXPECT_NEAR(particle.position.east, 20000 - drop * 20000 / 6.386e6, 0.005);
}

TEST_P(Flight, NothingFiredDownIsEverUnderground) {
  Rig rig =
      run(sceneOf({.position = Enu{0, 0, 7}, .direction = {0, 0, -1}, .coneAngle = 20, .speed = 200}, 64));
  for (int frame = 0; frame < 40; ++frame) {
    const std::vector<Particle> particles = rig.at(frame * 0.003);
    ASSERT_EQ(particles.size(), 64);
    for (const Particle& particle : particles) ASSERT_GE(particle.position.up, -1e-5);
  }
}

TEST_P(Flight, NothingPassesAOneCellRidge) {
  for (const double diagonal : {0.0, 1.0}) {
    // Cell centres are whole metres. The crest is 8 m high, and the saddles of a diagonal one half that.
    const auto across = [&](double east, double north) { return east + diagonal * north - 30; };
    const Heightfield ground =
        heightfieldOf(257, 1, [&](double east, double north) { return across(east, north) == 0 ? 8 : 0; });
    const Scene scene = sceneOf(
        {.position = Enu{0, 0, 2}, .direction = {1, diagonal, 0}, .coneAngle = 2, .speed = {290, 310}}, 2000);
    const std::vector<Particle> particles = run(scene, ground).at(0.125);
    ASSERT_EQ(particles.size(), 2000);
    for (const Particle& particle : particles) {
      ASSERT_TRUE(particle.ageAtFirstContact) << particle.id;
      if (diagonal == 0) {
        ASSERT_LT(across(particle.position.east, particle.position.north), 0) << particle.id;
      }
      ASSERT_LT(*particle.ageAtFirstContact * 290 * std::cos(2 * kDegree), 30 / std::hypot(1, diagonal));
    }
  }
}

TEST_P(Flight, SprayIsEvenOverTheCone) {
  for (const Enu axis : {Enu{0, 0, 1}, Enu{0, 0, -1}, Enu{0.6, -0.8, 0}}) {
    for (const double angle : {0.0, 40.0, 180.0}) {
      constexpr int kCount = 8000;
      const Scene scene = sceneOf(
          {.position = Enu{0, 0, 50}, .direction = axis, .coneAngle = angle, .speed = {5, 15}}, kCount);
      const double versine = 1 - std::cos(angle * kDegree);
      std::array<int, 4> rings{};
      Enu meanDirection;
      double meanSpeed = 0;
      for (const Particle& particle : run(scene).at(0)) {
        const double speed = lengthOf(particle.velocity);
        const Enu v{particle.velocity.east / speed, particle.velocity.north / speed,
                    particle.velocity.up / speed};
        const double drop = 1 - (v.east * axis.east + v.north * axis.north + v.up * axis.up);
        ASSERT_LE(drop, versine + 1e-6);
        ASSERT_NEAR(speed, 10, 5.0001);
        if (angle > 0) ++rings.at(std::min(static_cast<int>(4 * drop / versine), 3));
        meanDirection = {meanDirection.east + v.east / kCount, meanDirection.north + v.north / kCount,
                         meanDirection.up + v.up / kCount};
        meanSpeed += speed / kCount;
      }
      const double mean = 1 - versine / 2;
      EXPECT_LT(distanceBetween(meanDirection, {axis.east * mean, axis.north * mean, axis.up * mean}), 0.03);
      EXPECT_NEAR(meanSpeed, 10, 0.15);
      if (angle == 0) continue;
      for (const int count : rings) EXPECT_NEAR(count, kCount / 4.0, 160);
    }
  }
}

TEST_P(Flight, WhatFallsOffTheEdgeOrThroughAHoleEnds) {
  const Heightfield holed = heightfieldOf(
      64, 2, [](double east, double north) { return std::hypot(east - 20, north) < 9 ? NAN : 0; });
  for (const double speed : {14.0, -60.0}) {
    Rig rig = run(sceneOf({.position = Enu{0, 0, 10}, .direction = {speed, 0, 0}, .speed = std::abs(speed)}),
                  holed);
    EXPECT_EQ(rig.at(1.4).size(), 1);
    EXPECT_EQ(rig.at(1.5).size(), 0);
  }
}

TEST_P(Flight, WhatHitsTheWallOfAHoleDoesNotComeUpThroughTheGround) {
  const Heightfield ground = heightfieldOf(64, 2, [](double east, double) {
    return east < -50 ? -100 : std::abs(east - 20) < 9 ? NAN : 0;
  });
  Rig rig = run(sceneOf({.position = Enu{0, 0, 5}, .direction = {1, 0, 0}, .speed = 15}), ground);
  EXPECT_LT(rig.onlyAt(1.9).position.up, -10);
  EXPECT_EQ(rig.at(2.1).size(), 0);
}

TEST(Backends, AgreeInFlightAndLandAlike) {
  const Terrain terrain = heightfieldOf(256, 8, [](double east, double north) {
    return 300 * std::exp(-std::hypot(east, north) / 500) + 8 * std::sin(east / 40) * std::sin(north / 55);
  });
  Scene scene = sceneOf({.position = Enu{0, 0, 310},
                         .coneAngle = 30,
                         .speed = {30, 70},
                         .lifetime = 30,
                         .linearDrag = {0.05, 0.1},
                         .friction = 0.3},
                        4000);
  scene.wind = {4, -2, 0};
  std::array<std::vector<Particle>, 2> early;
  std::array<std::vector<Particle>, 2> late;
  for (const int side : {0, 1}) {
    Rig rig(side == 0 ? kSplat : kMrt, scene, terrain);
    early.at(side) = rig.at(9);
    late.at(side) = rig.at(20);
  }

  ASSERT_EQ(early[0].size(), early[1].size());
  int flying = 0;
  int close = 0;
  for (std::size_t i = 0; i < early[0].size(); ++i) {
    if (early[0][i].ageAtFirstContact) continue;
    ++flying;
    close += distanceBetween(early[0][i].position, early[1][i].position) < 0.01 ? 1 : 0;
  }
  EXPECT_GT(flying, 1000);
  EXPECT_GE(close, 0.99 * flying);

  std::map<std::pair<int, int>, int> surplus;
  for (const int side : {0, 1}) {
    for (const Particle& particle : late.at(side)) {
      surplus[{std::lround(particle.position.east / 50), std::lround(particle.position.north / 50)}] +=
          2 * side - 1;
    }
  }
  int moved = 0;
  for (const auto& square : surplus) moved += std::abs(square.second);
  EXPECT_LT(moved, 0.02 * 4000);
}

}  // namespace
}  // namespace lapilli::test
