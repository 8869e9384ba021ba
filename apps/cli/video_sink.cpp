#include "video_sink.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstring>
#include <lapilli/core/error.hpp>
#include <lapilli/core/output_file.hpp>

#include "console.hpp"
#include "interruption.hpp"
#include "option_values.hpp"
#include "pixels.hpp"

extern char** environ;

namespace lapilli::cli {
namespace {

std::vector<std::string> ffmpegArguments(const std::filesystem::path& path, VideoFormat format,
                                         const Clip& clip) {
  // Unless told, ffmpeg converts colours by BT.601, while players take large pictures to be BT.709.
  const std::string options = fmt::format(
      "ffmpeg -nostdin -loglevel error -y -f rawvideo -pixel_format rgba -video_size {}x{} -framerate {} -i "
      "pipe:0 "
      "-colorspace bt709 -color_primaries bt709 -color_trc iec61966-2-1 -vf scale=out_color_matrix=bt709{}",
      clip.width, clip.height, clip.fps,
      format == VideoFormat::kWebm
          ? " -c:v libvpx-vp9 -pix_fmt yuva420p -crf 28 -b:v 0 -deadline realtime -cpu-used 6 -row-mt 1 -f "
            "webm"
          : ",pad=ceil(iw/2)*2:ceil(ih/2)*2 -c:v libx264 -pix_fmt yuv420p -crf 19 -preset veryfast "
            "-movflags +faststart -f mp4");
  const std::vector<std::string_view> words = split(options, ' ');
  std::vector<std::string> arguments(words.begin(), words.end());
  arguments.push_back("file:" + path.string());
  return arguments;
}

class VideoSink : public FrameSink {
 public:
  VideoSink(const std::string& output, VideoFormat format, const Clip& clip)
      : file_(output), format_(format) {
    std::vector<std::string> arguments = ffmpegArguments(file_.path(), format, clip);
    std::vector<char*> argv(arguments.size() + 1);
    for (std::size_t i = 0; i < arguments.size(); ++i) argv[i] = arguments[i].data();

    std::array<int, 2> ends{};
    if (pipe2(ends.data(), O_CLOEXEC) != 0) throw cannotStart(errno);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[0], STDIN_FILENO);
    const int error = posix_spawnp(&ffmpeg_, argv[0], &actions, nullptr, argv.data(), environ);
    posix_spawn_file_actions_destroy(&actions);
    close(ends[0]);
    pipe_ = ends[1];
    if (error != 0) {
      close(pipe_);
      throw cannotStart(error);
    }
    stopOnInterruption(ffmpeg_);
  }

  ~VideoSink() override {
    if (ffmpeg_ == 0) return;
    kill(ffmpeg_, SIGKILL);
    endsWell();
  }

  void write(const Image& frame) override {
    if (format_ == VideoFormat::kWebm) {
      straight_.resize(frame.rgba.size());
      straighten(frame.rgba, straight_);
    }
    if (!writeAll(pipe_, bytesOf(format_ == VideoFormat::kWebm ? straight_ : frame.rgba)))
      throw encodingFailed();
  }

  void finish() override {
    if (!endsWell()) throw encodingFailed();
    file_.commit();
  }

 private:
  bool endsWell() {
    close(pipe_);
    int status = 0;
    const bool ended = waitpid(std::exchange(ffmpeg_, 0), &status, 0) > 0;
    stopOnInterruption(0);
    return ended && WIFEXITED(status) && WEXITSTATUS(status) == 0;
  }

  [[nodiscard]] Error cannotStart(int error) const {
    return failure({file_.target().string(), "",
                    fmt::format("Video needs ffmpeg, which cannot be started: {}.", std::strerror(error)),
                    "Install ffmpeg on the PATH, or write frames/%04d.png."});
  }

  [[nodiscard]] Error encodingFailed() const {
    return failure({file_.target().string(), "", "ffmpeg could not encode the video.",
                    "See its message above; it needs libvpx for WebM and libx264 for MP4."});
  }

  OutputFile file_;
  VideoFormat format_;
  pid_t ffmpeg_ = 0;
  int pipe_ = -1;
  std::vector<std::uint8_t> straight_;
};

}  // namespace

std::unique_ptr<FrameSink> openVideoSink(const std::string& output, VideoFormat format, const Clip& clip) {
  if (format == VideoFormat::kMp4 && (clip.width % 2 != 0 || clip.height % 2 != 0)) {
    note("Players need an MP4's sides to be even, so it gains a black row or column.");
  }
  return std::make_unique<VideoSink>(output, format, clip);
}

}  // namespace lapilli::cli
