#pragma once

#include <filesystem>
#include <lapilli/render/overlay.hpp>
#include <map>

#include "workload.hpp"

namespace lapilli::bench {

struct Request {
  Workload workload;
  OverlayOptions options;
  std::vector<std::string> cameras{"scene", "orbit", "far", "inside"};
  int width = 1920;
  int height = 1080;
  int frames = 61;
  double framesPerSecond = 60;
  std::filesystem::path pictures;  ///< A folder for each camera's last frame, or empty.
};

/// Milliseconds. All but the seek are medians.
struct Timings {
  double seek = 0;
  double step = 0;
  std::map<std::string, double> frames;  ///< By camera: one step and one picture.
};

[[nodiscard]] Timings measure(const Request& request);

}  // namespace lapilli::bench
