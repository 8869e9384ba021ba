#include <cmath>

#include "rig.hpp"

namespace lapilli::test {
namespace {

constexpr int kSide = 160;
constexpr int kOversampling = 4;
constexpr double kDistance = 5000;

/// One metre is one pixel.
const Camera kCamera{{0, -kDistance, 500}, {0, 0, 500}, 2 * std::atan(kSide / 2.0 / kDistance) / kDegree};

/// Means over the pixels that either picture covers, from 0 to 1.
struct Difference {
  double alpha = 0;
  double color = 0;
  double totalRatio = 0;
};

/// Compares with sprites drawn four times larger and averaged down.
Difference differenceFromSprites(const Scene& scene) {
  const Image splats = Rig(kSplat, scene, flatGround()).picture(kCamera, 1, kSide, kSide);
  const Image sprites =
      Rig(kCpuSprites, scene, flatGround()).picture(kCamera, 1, kSide * kOversampling, kSide * kOversampling);
  Difference sum;
  int covered = 0;
  for (int y = 0; y < kSide; ++y) {
    for (int x = 0; x < kSide; ++x) {
      std::array<double, 4> reference{};
      for (int sample = 0; sample < kOversampling * kOversampling; ++sample) {
        for (int channel = 0; channel < 4; ++channel) {
          reference.at(channel) += channelAt(sprites, x * kOversampling + sample % kOversampling,
                                             y * kOversampling + sample / kOversampling, channel) /
                                   16.0;
        }
      }
      if (reference[3] < 0.5 && channelAt(splats, x, y) == 0) continue;
      ++covered;
      sum.alpha += std::abs(channelAt(splats, x, y) - reference[3]) / 255;
      for (int channel = 0; channel < 3; ++channel)
        sum.color += std::abs(channelAt(splats, x, y, channel) - reference.at(channel)) / (3 * 255);
    }
  }
  return {sum.alpha / covered, sum.color / covered,
          blotOf(splats).total * kOversampling * kOversampling / blotOf(sprites).total};
}

/// A ball of particles that covers the picture about `layers` times over.
Scene cloudOf(double size, double layers, double opacity) {
  Scene scene = sceneOf(
      {.position = Enu{0, 0, 500}, .coneAngle = 180, .speed = {30, 90}, .size = {size}, .opacity = {opacity}},
      std::lround(std::ceil(layers * kSide * kSide / (size * size))));
  scene.gravity = 0;
  scene.step = 0.5;
  return scene;
}

class SplatAtSize : public testing::TestWithParam<double> {};
INSTANTIATE_TEST_SUITE_P(, SplatAtSize, testing::Values(1, 2, 4, 6, 7, 13.5, 32, 45));

TEST_P(SplatAtSize, MatchesSprites) {
  for (const double layers : {0.1, 2.0, 8.0}) {
    for (const double opacity : {0.3, 0.9}) {
      const Difference difference = differenceFromSprites(cloudOf(GetParam(), layers, opacity));
      RecordProperty(testing::PrintToString(std::pair(layers, opacity)),
                     testing::PrintToString(std::pair(difference.alpha, difference.totalRatio)));
      EXPECT_LT(difference.alpha, 0.03) << layers << " layers of opacity " << opacity;
      EXPECT_NEAR(difference.totalRatio, 1, 0.05) << layers << " layers of opacity " << opacity;
    }
  }
}

TEST_P(SplatAtSize, MixesColoursAsSpritesDo) {
  Scene scene = cloudOf(GetParam(), 1, 0.8);
  scene.emitters.push_back(scene.emitters[0]);
  scene.emitters[0].settings.color = {{0, {1, 0.2, 0}}};
  scene.emitters[1].settings.color = {{0, {0, 0.4, 1}}};
  scene.emitters[1].name = "blue";
  const double difference = differenceFromSprites(scene).color;
  RecordProperty("color", testing::PrintToString(difference));
  EXPECT_LT(difference, 0.05);
}

}  // namespace
}  // namespace lapilli::test
