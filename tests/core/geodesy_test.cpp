#include <gtest/gtest.h>

#include <lapilli/core/geodesy.hpp>
#include <random>

namespace lapilli {
namespace {

TEST(Geodesy, AxesOfTheEllipsoid) {
  EXPECT_NEAR(toEcef({90, 0, 10}).y, 6378147, 1e-6);
  EXPECT_NEAR(toEcef({0, -90, 0}).z, -6356752.314245, 1e-6);
}

TEST(Geodesy, GroundFallsAwayFromTheTangentPlane) {
  // The equator is a circle of the semi-major axis.
  const double angle = 10000.0 / 6378137;
  const Enu point = EnuFrame({0, 0, 0}).toEnu({angle * 180 / M_PI, 0, 0});
  EXPECT_NEAR(point.east, 6378137 * std::sin(angle), 1e-7);
  EXPECT_NEAR(point.north, 0, 1e-7);
  EXPECT_NEAR(point.up, 6378137 * (std::cos(angle) - 1), 1e-7);
}

TEST(Geodesy, RoundTripsAnywhere) {
  std::mt19937 random(1);
  std::uniform_real_distribution<double> signedUnit(-1, 1);
  for (int trial = 0; trial < 1000; ++trial) {
    const double lat = trial < 2 ? 90 - 180 * trial : 90 * signedUnit(random);
    const EnuFrame frame({180 * signedUnit(random), lat, 8000 * signedUnit(random)});
    const Enu point{1e5 * signedUnit(random), 1e5 * signedUnit(random), 1e5 * signedUnit(random)};
    const Enu back = frame.toEnu(frame.toGeodetic(point));
    EXPECT_LT(std::hypot(back.east - point.east, back.north - point.north, back.up - point.up), 1e-7);
  }
}

}  // namespace
}  // namespace lapilli
