#include <gmock/gmock.h>

#include <lapilli/core/camera.hpp>
#include <lapilli/core/error.hpp>
#include <lapilli/core/host_frame_file.hpp>

#include "support/terrains.hpp"

namespace lapilli {
namespace {

using testing::DoubleNear;
using testing::ElementsAre;

const EnuFrame kFrame(test::kOrigin);

std::array<double, 3> project(const HostFrame& frame, Enu point) {
  const Ecef world = toEcef(kFrame.toGeodetic(point));
  const Matrix4& m = frame.worldToClip;
  const auto row = [&](int i) {
    return m[i] * world.x + m[4 + i] * world.y + m[8 + i] * world.z + m[12 + i];
  };
  return {row(0) / row(3), row(1) / row(3), row(2) / row(3)};
}

auto isAt(double x, double y) {
  return ElementsAre(DoubleNear(x, 1e-6), DoubleNear(y, 1e-6), testing::Lt(1));
}

TEST(Camera, FieldOfViewIsVerticalAndNothingIsTooFar) {
  const HostFrame frame = frameOf({{0, -100, 0}, {0, 0, 0}, 90}, kFrame, 0, 200, 100);
  EXPECT_THAT(project(frame, {0, 0, 100}), isAt(0, 1));
  EXPECT_THAT(project(frame, {100, 0, 0}), isAt(0.5, 0));
  EXPECT_THAT(project(frame, {0, 1e7, 0}), isAt(0, 0));
  EXPECT_NEAR(project(frame, {0, -100 + kNearPlaneMetres, 0})[2], -1, 1e-4);
}

TEST(Camera, StraightDownShowsAMap) {
  const HostFrame frame = frameOf({{0, 0, 100}, {0, 0, 0}, 90}, kFrame, 0, 100, 100);
  EXPECT_THAT(project(frame, {50, 25, 0}), isAt(0.5, 0.25));
}

TEST(HostFrameFile, ReadsBackExactly) {
  HostFrame frame = frameOf({{3, -100, 7}, {0, 0, 0}, 45}, kFrame, 0.1, 640, 480);
  frame.localToWorld = kFrame.enuToEcef();
  frame.id = 9007199254740993;
  frame.screen = {-5, 6, 640, 480};
  const auto members = [](const HostFrame& f) {
    return std::tuple(f.time, f.width, f.height, f.worldToClip, f.localToWorld, f.id, f.screen);
  };
  EXPECT_EQ(members(parseHostFrame(formatHostFrame(frame), "")), members(frame));
}

TEST(HostFrameFile, RefusesAFrameThatCannotBeDrawn) {
  const auto refusedAt = [](const HostFrame& frame, const std::string& place) {
    EXPECT_THAT([&] { (void)parseHostFrame(formatHostFrame(frame), "frame.json"); },
                testing::ThrowsMessage<Error>(testing::StartsWith("frame.json: " + place + ": ")));
  };
  refusedAt({.width = 4, .height = 4}, "world_to_clip");
  refusedAt({.width = 4, .height = 0, .worldToClip = kFrame.enuToEcef()}, "viewport[1]");
  refusedAt({.width = kMaxPictureSide + 1, .height = 4, .worldToClip = kFrame.enuToEcef()}, "viewport[0]");
}

}  // namespace
}  // namespace lapilli
