#include <gmock/gmock.h>

#include <cmath>
#include <lapilli/core/error.hpp>
#include <lapilli/core/terrain.hpp>
#include <random>

#include "support/terrains.hpp"

namespace lapilli::test {
namespace {

double groundOf(const Terrain& terrain, double east, double north) {
  return terrain.groundAt({east, north}).value_or(NAN);
}

Heightfield tilted(int cells, double cellMetres, double lift) {
  return heightfieldOf(cells, cellMetres,
                       [=](double east, double north) { return lift + 0.2 * east - 0.1 * north; });
}

TEST(Nesting, KeepsTheMiddleOfTheFinestLayerAndAllOfTheCoarsest) {
  const Terrain terrain({tilted(200, 1, 3), tilted(100, 8, 1), tilted(50, 40, 0)});
  EXPECT_NEAR(groundOf(terrain, 50, 0), 13, 1e-4);
  EXPECT_NEAR(groundOf(terrain, 150, 0), 31, 1e-4);
  EXPECT_NEAR(groundOf(terrain, 500, 0), 100, 1e-4);
}

TEST(Nesting, MeetsTheCoarserGroundAtEveryCellOfTheRim) {
  std::mt19937 random(1);
  const auto rough = [&](double, double) { return std::uniform_real_distribution(0.0, 5.0)(random); };
  for (const double cell : {0.7, 2.0, 9.0}) {
    const Heightfield coarse = heightfieldOf(40, 17, rough);
    const Terrain terrain({heightfieldOf(60, cell, rough), coarse});
    const Grid& grid = terrain.layers()[0].grid();
    for (int i = 0; i < 60; ++i) {
      for (const EastNorth at :
           {grid.centreOf(i, 0), grid.centreOf(i, 59), grid.centreOf(0, i), grid.centreOf(59, i)}) {
        ASSERT_NEAR(groundOf(terrain, at.east, at.north), coarse.groundAt(at).value_or(NAN), 1e-5);
      }
    }
  }
}

TEST(Nesting, LeavesNoStepAtARimOrAHole) {
  const Heightfield holed = heightfieldOf(
      200, 1, [](double east, double north) { return std::hypot(east - 20, north) < 6 ? NAN : 2.0; });
  const Terrain terrain({holed, flatGround(100, 5)});
  EXPECT_EQ(groundOf(terrain, 20, 0), 0);
  EXPECT_EQ(groundOf(terrain, -40, 0), 2);
  for (int step = -1200; step < 1200; ++step) {
    ASSERT_LT(std::abs(groundOf(terrain, 0.1 * (step + 1), 0) - groundOf(terrain, 0.1 * step, 0)), 0.1 * 0.2)
        << step;
  }
}

TEST(Nesting, LeavesALayerAloneWhereTheCoarserHasNoGround) {
  const Heightfield westOnly = heightfieldOf(40, 10, [](double east, double) { return east < 0 ? 0 : NAN; });
  EXPECT_NEAR(groundOf(Terrain({tilted(100, 1, 3), westOnly}), 49.5, 0), 3 + 0.2 * 49.5, 1e-4);
}

TEST(Nesting, RefusesAnotherOriginAndTheWrongOrder) {
  const Heightfield raised({kOrigin.lon, kOrigin.lat, 1}, Grid::centred(2, 500), {0, 0, 0, 0});
  EXPECT_THAT(
      [&] {
        Terrain({flatGround(), raised});
      },
      testing::ThrowsMessage<Error>(testing::HasSubstr("origin")));
  EXPECT_THAT(
      [] {
        Terrain({flatGround(8, 10), flatGround(8, 1)});
      },
      testing::ThrowsMessage<Error>(testing::HasSubstr("finest first")));
}

}  // namespace
}  // namespace lapilli::test
