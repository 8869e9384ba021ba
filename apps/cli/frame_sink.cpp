#include "frame_sink.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <future>
#include <lapilli/core/error.hpp>
#include <lapilli/core/output_file.hpp>
#include <lapilli/core/scene_path.hpp>
#include <optional>

#include "console.hpp"
#include "option_values.hpp"
#include "pixels.hpp"
#include "video_sink.hpp"

namespace lapilli::cli {
namespace {

class RawStream : public FrameSink {
 public:
  void write(const Image& frame) override { writeResult(bytesOf(frame.rgba)); }
  void finish() override {}
};

class SinglePng : public FrameSink {
 public:
  explicit SinglePng(const std::string& output) : file_(output) {}
  void write(const Image& frame) override { file_.write(encodePng(frame)); }
  void finish() override { file_.commit(); }

 private:
  OutputFile file_;
};

/// A file name with one "%d" or "%0Nd" in it.
struct NumberedName {
  std::string before;
  int digits;
  std::string after;

  static std::optional<NumberedName> of(const std::string& output) {
    const std::size_t percent = output.rfind('%');
    const std::size_t letter = output.find_first_not_of("0123456789", percent + 1);
    if (percent == output.npos || letter == output.npos || output[letter] != 'd' || letter - percent > 3 ||
        output.find('/', letter) != output.npos) {
      return {};
    }
    return NumberedName{output.substr(0, percent), std::atoi(&output[percent + 1]),
                        output.substr(letter + 1)};
  }

  [[nodiscard]] std::filesystem::path with(int number) const {
    return fmt::format("{}{:0{}}{}", before, number, digits, after);
  }
};

/// Encodes each frame while the next is drawn.
class PngSequence : public FrameSink {
 public:
  explicit PngSequence(NumberedName name) : name_(std::move(name)) {}

  void write(const Image& frame) override {
    finish();
    // A folder that cannot be made is reported by the file in it.
    std::error_code ignored;
    if (written_ == 0) std::filesystem::create_directories(name_.with(0).parent_path(), ignored);
    encoding_ = frame;
    pending_ = std::async(std::launch::async, [this, path = name_.with(written_++)] {
      OutputFile file(path);
      file.write(encodePng(encoding_));
      file.commit();
    });
  }

  void finish() override {
    if (pending_.valid()) pending_.get();
  }

 private:
  NumberedName name_;
  int written_ = 0;
  Image encoding_;
  std::future<void> pending_;  ///< Last, so that it ends before what it reads.
};

}  // namespace

std::unique_ptr<FrameSink> openFrameSink(const std::string& output, const Clip& clip) {
  if (output == "-") {
    if (isatty(STDOUT_FILENO) == 0) return std::make_unique<RawStream>();
    throw badInput({"", "--output", "Raw pixels would go to the terminal.", "Pipe or redirect them."});
  }
  const std::string extension = extensionOf(output);
  if (extension == ".webm") return openVideoSink(output, VideoFormat::kWebm, clip);
  if (extension == ".mp4") return openVideoSink(output, VideoFormat::kMp4, clip);
  if (extension != ".png") {
    throw badInput({output, "", "The name does not tell a format that Lapilli renders.",
                    "End it in .png, .webm or .mp4, or give - for raw RGBA."});
  }
  if (auto name = NumberedName::of(output)) return std::make_unique<PngSequence>(std::move(*name));
  if (clip.frames == 1) return std::make_unique<SinglePng>(output);
  throw badInput({output, "", fmt::format("One PNG cannot hold {} frames.", clip.frames),
                  "Number them, as in frames/%04d.png, or write .webm or .mp4."});
}

}  // namespace lapilli::cli
