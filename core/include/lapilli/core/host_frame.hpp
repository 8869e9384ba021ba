#pragma once

#include <array>
#include <cstdint>
#include <lapilli/core/geodesy.hpp>
#include <optional>

namespace lapilli {

/// The largest width or height of a picture, in pixels.
inline constexpr int kMaxPictureSide = 16384;

/// What a host sends each frame: its clock and its view.
struct HostFrame {
  double time = 0;  ///< Scene seconds.
  int width = 0;    ///< Pixels.
  int height = 0;
  Matrix4 worldToClip{};                ///< To OpenGL clip space.
  std::optional<Matrix4> localToWorld;  ///< For a world that is not ECEF.
  std::optional<std::int64_t> id;
  std::optional<std::array<int, 4>> screen;  ///< x, y, width and height on the desktop.
};

}  // namespace lapilli
