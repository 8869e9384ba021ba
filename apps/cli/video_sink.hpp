#pragma once

#include "frame_sink.hpp"

namespace lapilli::cli {

enum class VideoFormat {
  kWebm,  ///< VP9 with straight alpha.
  kMp4,   ///< H.264 over black, padded to even sides.
};

/// Starts ffmpeg, or throws if there is none.
[[nodiscard]] std::unique_ptr<FrameSink> openVideoSink(const std::string& output, VideoFormat format,
                                                       const Clip& clip);

}  // namespace lapilli::cli
