#pragma once

#include <lapilli/core/image.hpp>
#include <memory>
#include <string>

namespace lapilli::cli {

struct Clip {
  int width = 0;
  int height = 0;
  int frames = 1;
  double fps = 30;
};

/// Where rendered frames go. One that is destroyed unfinished leaves no partial file.
class FrameSink {
 public:
  virtual ~FrameSink() = default;
  virtual void write(const Image& frame) = 0;
  virtual void finish() = 0;
};

/// The sink that an output's name asks for: "-", a PNG, a numbered PNG, a WebM or an MP4.
[[nodiscard]] std::unique_ptr<FrameSink> openFrameSink(const std::string& output, const Clip& clip);

}  // namespace lapilli::cli
