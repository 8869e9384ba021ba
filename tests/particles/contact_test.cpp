#include <cmath>
#include <random>

#include "rig.hpp"

namespace lapilli::test {
namespace {

using Ground = RigTest;
LAPILLI_ON_EVERY_BACKEND(Ground);

TEST_P(Ground, BouncesLoseHeightAndEndAtRest) {
  Rig rig = run(sceneOf({.position = Enu{0, 0, 10}, .restitution = 0.5}));
  const double fall = std::sqrt(20 / kGravity);
  EXPECT_NEAR(rig.onlyAt(1.5 * fall).position.up, 2.5, 1e-3);
  EXPECT_NEAR(rig.onlyAt(2.25 * fall).position.up, 0.625, 1e-3);
  const Particle last = rig.onlyAt(3.1 * fall);
  EXPECT_EQ(last.contact, Contact::kResting);
  EXPECT_EQ(last.velocity, Enu{});
}

TEST_P(Ground, ABounceNeedsNoGravity) {
  Scene scene = sceneOf({.position = Enu{0, 0, 1}, .direction = {0, 0, -1}, .speed = 3, .restitution = 0.5});
  scene.gravity = 0;
  const Particle particle = run(scene).onlyAt(1);
  EXPECT_NEAR(particle.velocity.up, 1.5, 1e-5);
  EXPECT_NEAR(particle.position.up, 1, 1e-4);
}

TEST_P(Ground, ABounceIsAboutTheNormalWithCoulombFriction) {
  Scene scene = sceneOf(
      {.position = Enu{1, 1, 5}, .direction = {0, 0, -1}, .speed = 10, .restitution = 0.5, .friction = 0.1});
  scene.gravity = 0;
  const Enu velocity = run(scene, slopeOf(30)).onlyAt(1).velocity;
  const double sine = 0.5;
  const double cosine = std::cos(30 * kDegree);
  EXPECT_NEAR(velocity.east * sine + velocity.up * cosine, 0.5 * 10 * cosine, 1e-4);
  EXPECT_NEAR(velocity.east * cosine - velocity.up * sine, 10 * sine - 0.1 * 1.5 * 10 * cosine, 1e-4);
}

TEST_P(Ground, FrictionHoldsUpToItsAngle) {
  const Particle particle = run(sceneOf({.friction = 0.5}), slopeOf(25)).onlyAt(5);
  EXPECT_EQ(particle.contact, Contact::kResting);
  EXPECT_LT(lengthOf(particle.position), 1e-4);
}

TEST_P(Ground, SlidesGatherSpeedByTheClosedForm) {
  for (const auto& [degrees, friction] : {std::pair{30.0, 0.5}, {5.0, 0.0}, {-60.0, 0.3}}) {
    // With an odd number of cells the emitter stands on a corner.
    for (const int cells : {64, 65}) {
      const Particle particle = run(sceneOf({.friction = friction}), slopeOf(degrees, cells)).onlyAt(5);
      const double acceleration =
          kGravity * (std::abs(std::sin(degrees * kDegree)) - friction * std::cos(degrees * kDegree));
      EXPECT_EQ(particle.contact, Contact::kSliding);
      EXPECT_NEAR(lengthOf(particle.velocity), 5 * acceleration, 3e-3) << degrees;
      EXPECT_NEAR(lengthOf(particle.position), 12.5 * acceleration, 2e-2) << degrees;
    }
  }
}

TEST_P(Ground, ASlideOnTheLevelStopsByTheClosedForm) {
  const Particle particle = run(sceneOf({.direction = {3, 4, 0}, .speed = 20, .friction = 0.4})).onlyAt(6);
  EXPECT_EQ(particle.contact, Contact::kResting);
  EXPECT_NEAR(lengthOf(particle.position), 400 / (2 * 0.4 * kGravity), 0.01);
}

TEST_P(Ground, ASlideTakesOffAtACliff) {
  const Heightfield cliff = heightfieldOf(65, 1, [](double east, double) { return east <= 3 ? 0 : -100; });
  const Particle particle =
      run(sceneOf({.direction = {1, 0, 0}, .speed = 8, .friction = 0.5}), cliff).onlyAt(2);
  const double edgeSpeed = std::sqrt(64 - 2 * 0.5 * kGravity * 3);
  const double airTime = 2 - (8 - edgeSpeed) / (0.5 * kGravity);
  EXPECT_EQ(particle.contact, Contact::kFlying);
  EXPECT_NEAR(particle.position.east, 3 + edgeSpeed * airTime, 0.01);
  EXPECT_NEAR(particle.position.up, -kGravity * airTime * airTime / 2, 0.01);
}

TEST_P(Ground, AGullyCarriesParticlesAlongItsFloor) {
  const double fall = std::tan(25 * kDegree);
  const Heightfield gully =
      heightfieldOf(129, 4, [&](double east, double north) { return 1.5 * std::abs(east) - fall * north; });
  Rig rig = run(sceneOf({.position = Enu{3, -200, 200 * fall + 6},
                         .coneAngle = 180,
                         .speed = 1,
                         .lifetime = 20,
                         .friction = 0.3},
                        50),
                gully);
  const std::vector<Particle> before = rig.at(8);
  const std::vector<Particle> after = rig.at(10);
  ASSERT_EQ(after.size(), 50);
  for (std::size_t i = 0; i < after.size(); ++i) {
    EXPECT_NEAR(after[i].position.east, 0, 1e-3);
    EXPECT_NEAR(lengthOf(after[i].velocity) - lengthOf(before[i].velocity),
                2 * kGravity * (std::sin(25 * kDegree) - 0.3 * std::cos(25 * kDegree)), 0.01);
  }
}

TEST_P(Ground, APitBringsParticlesToRest) {
  for (const double steepness : {0.8, 50.0}) {
    const Heightfield pit = heightfieldOf(
        33, 4, [&](double east, double north) { return steepness * (std::abs(east) + std::abs(north)); });
    const Scene scene = sceneOf(
        {.position = Enu{0.01, 0.02, 9}, .coneAngle = 180, .speed = 4, .lifetime = 20, .friction = 0.1}, 50);
    const std::vector<Particle> particles = run(scene, pit).at(19);
    ASSERT_EQ(particles.size(), 50);
    for (const Particle& particle : particles) {
      EXPECT_EQ(particle.contact, Contact::kResting) << steepness;
      EXPECT_LT(lengthOf(particle.position), 0.01) << steepness;
    }
  }
}

TEST_P(Ground, WhatRestsFarAwayStaysPut) {
  const Heightfield plateau =
      heightfieldOf(64, 1000, [](double east, double) { return 4000 + 0.1 * (east - 20000); });
  Rig rig = run(sceneOf({.position = Enu{20000, 0, 4001}, .lifetime = 200}), plateau);
  const Particle first = rig.onlyAt(5);
  EXPECT_EQ(first.contact, Contact::kResting);
  EXPECT_EQ(rig.onlyAt(5 + 10000 / 60.0).position, first.position);
}

TEST_P(Ground, ASlowParticleFarAwayStillMoves) {
  Scene scene = sceneOf({.position = Enu{20000, 0, 4000}, .direction = {1, 0, 0}, .speed = 0.01});
  scene.gravity = 0;
  EXPECT_NEAR(run(scene, flatGround(64, 1000)).onlyAt(5).position.east, 20000.05, 1e-4);
}

TEST_P(Ground, ASlideCrossesNestedLayersWithoutAJolt) {
  const Terrain nested({slopeOf(20, 61, 0.7), slopeOf(20, 50, 3), slopeOf(20, 16, 50)});
  const Particle particle =
      run(sceneOf({.position = Enu{-100, 5, 100 * std::tan(20 * kDegree)}, .lifetime = 20, .friction = 0.1}),
          nested)
          .onlyAt(14);
  EXPECT_GT(particle.position.east, 100);
  EXPECT_NEAR(lengthOf(particle.velocity),
              14 * kGravity * (std::sin(20 * kDegree) - 0.1 * std::cos(20 * kDegree)), 0.02);
}

TEST_P(Ground, AFineLayerStopsWhatEntersItFromACoarseOne) {
  const Heightfield wall = heightfieldOf(81, 0.5, [](double east, double) { return east == -5 ? 20 : 0; });
  Scene scene = sceneOf({.position = Enu{-90, 0, 3}, .direction = {1, 0, 0}, .speed = 300});
  scene.step = 0.5;
  EXPECT_LT(run(scene, Terrain({wall, flatGround(8, 400)})).onlyAt(0.5).position.east, -5);
}

TEST_P(Ground, NothingSinksAndEnergyNeverGrows) {
  std::mt19937 random(7);
  std::uniform_real_distribution<double> unit;
  for (unsigned trial = 0; trial < 4; ++trial) {
    const Terrain terrain = roughGround(trial, 96, trial % 2 == 0 ? 2 : 0.9);
    Scene scene = sceneOf({.position = Enu{unit(random), unit(random), 6},
                           .coneAngle = 180,
                           .speed = {0, 12},
                           .linearDrag = {0, 0.1 * trial * trial},
                           .restitution = {0, 1},
                           .friction = {0, 0.8}},
                          600);
    scene.step = trial == 3 ? 0.1 : 1.0 / 60;
    Rig rig = run(scene, terrain);
    std::vector<double> energies(600, kNever);
    for (int sample = 0; sample < 40; ++sample) {
      const std::vector<Particle> particles = rig.at(0.2 * sample + 0.007 * trial);
      ASSERT_EQ(particles.size(), 600);
      for (const Particle& particle : particles) {
        const double ground =
            terrain.groundAt({particle.position.east, particle.position.north}).value_or(kNever);
        ASSERT_GE(particle.position.up, ground - 1e-3) << "trial " << trial << ", id " << particle.id;
        if (particle.contact != Contact::kFlying) {
          ASSERT_LE(particle.position.up, ground + 1e-3);
        }
        const double energy = std::pow(lengthOf(particle.velocity), 2) / 2 + kGravity * particle.position.up;
        // Sliding is of first order in the step: it may be wrong by a few steps' free fall.
        ASSERT_LE(energy, energies[particle.id] + 2 * std::pow(kGravity * scene.step, 2))
            << "trial " << trial << ", id " << particle.id;
        energies[particle.id] = std::min(energy, energies[particle.id]);
      }
    }
  }
}

}  // namespace
}  // namespace lapilli::test
