#pragma once

#include <lapilli/core/host_frame.hpp>
#include <lapilli/core/scene.hpp>

namespace lapilli {

inline constexpr double kNearPlaneMetres = 0.05;

/// What a host with an ECEF world would send for this camera. There is no far plane.
///
/// Up in the picture is the frame's up; for a camera that looks straight down or up, it is north.
[[nodiscard]] HostFrame frameOf(const Camera& camera, const EnuFrame& frame, double time, int width,
                                int height);

}  // namespace lapilli
