#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <lapilli/core/camera.hpp>
#include <lapilli/core/framing.hpp>
#include <lapilli/core/host_frame_file.hpp>
#include <lapilli/geo/output_names.hpp>
#include <lapilli/render/landscape.hpp>

#include "commands.hpp"
#include "console.hpp"
#include "engine.hpp"
#include "frame_sink.hpp"
#include "option_values.hpp"
#include "pixels.hpp"

namespace lapilli::cli {
namespace {

constexpr double kMostFrames = 1e8;

struct RenderRequest {
  std::string scene;
  std::string output;
  std::optional<double> time;
  std::optional<Size> size;
  std::optional<std::string> frame;
  std::optional<double> duration;
  double fps = Clip().fps;
  bool terrain = false;
  EngineOptions engine;
};

Size pictureSize(const RenderRequest& request, const std::optional<HostFrame>& host) {
  if (!host) return request.size.value_or(Size());
  const Size own{host->width, host->height};
  const Size size = request.size.value_or(own);
  if (std::abs(size.aspect() / own.aspect() - 1) > 0.01) {
    throw badInput({*request.frame, "viewport",
                    fmt::format("--size would stretch this {}x{} frame.", own.width, own.height),
                    "Leave --size out, or keep the frame's shape."});
  }
  return size;
}

int frameCount(const RenderRequest& request) {
  if (!request.duration) return 1;
  const double frames = std::round(*request.duration * request.fps);
  if (frames < 1 || frames > kMostFrames) {
    throw badInput(
        {"", "--duration",
         fmt::format("{} s at {} frames a second is {} frames.", *request.duration, request.fps, frames),
         fmt::format("Ask for 1 to {} frames.", kMostFrames)});
  }
  return static_cast<int>(frames);
}

/// A blank picture looks like a fault, so its likely cause is named.
void explainIfEmpty(const Image& particles, const Scene& scene, double time) {
  if (std::ranges::any_of(particles.rgba, [](std::uint8_t value) { return value > 0; })) return;
  note(expectedAlive(scene, time) == 0
           ? fmt::format("No particle is alive at {:g} s, so none shows.", time)
           : "No particle shows: they are out of view, behind the ground, or too small to see from there.");
}

ExitStatus render(const RenderRequest& request) {
  const Scene scene = sceneIn(request.scene);
  std::optional<HostFrame> host;
  if (request.frame) host = readHostFrame(*request.frame);
  const Size size = pictureSize(request, host);
  const Clip clip{size.width, size.height, frameCount(request), request.fps};
  requireNotInputsOf(scene, {request.output});
  const std::unique_ptr<FrameSink> sink = openFrameSink(request.output, clip);

  ProgressBar progress("Rendering");
  const Terrain terrain = terrainOf(scene);
  Engine engine(scene, terrain, request.engine);
  HostFrame frame = host ? *host
                         : frameOf(cameraOf(scene, terrain, size.aspect(), request.engine.threads),
                                   terrain.frame(), fullSwingTime(scene), size.width, size.height);
  frame.width = size.width;
  frame.height = size.height;
  const double start = request.time.value_or(frame.time);

  // The camera stands still, so the ground is drawn once.
  const Image ground = request.terrain ? Landscape(terrain, engine.gl()).render(frame) : Image();
  Image composed;
  Overlay& overlay = engine.overlay();
  // A picture leaves the GPU while the next is drawn.
  const int ahead = overlay.backend() == Backend::kCpu ? 0 : 1;
  for (int i = 0, submitted = 0; i < clip.frames; ++i) {
    for (; submitted <= std::min(i + ahead, clip.frames - 1); ++submitted) {
      frame.time = start + submitted / clip.fps;
      overlay.submit(frame);
    }
    const Image& particles = overlay.collect();
    if (!request.duration) explainIfEmpty(particles, scene, frame.time);
    if (request.terrain) composite(particles, ground, composed);
    sink->write(request.terrain ? composed : particles);
    progress.update((i + 1.0) / clip.frames);
  }
  sink->finish();
  return ExitStatus::kDone;
}

}  // namespace

void addRenderCommand(CommandLine& commandLine) {
  using Text = const std::string&;
  const auto request = std::make_shared<RenderRequest>();
  RenderRequest& r = *request;
  Command& command =
      commandLine.add("render", "Draw a scene as a transparent picture, a clip or a raw stream");
  command.option(
      "SCENE", "FILE", "The scene file", [&r](Text text) { r.scene = text; }, Command::Times::kOnce);
  command.option(
      "-o,--output", "OUT", "NAME.png, %04d.png, NAME.webm, NAME.mp4, or - for raw premultiplied RGBA",
      [&r](Text text) { r.output = text; }, Command::Times::kOnce);
  command.option("--time", "T", "Scene seconds of the first frame. Default: when the effect is in full swing",
                 [&r](Text text) { r.time = parseNumber(text, -kLatestTime, kLatestTime); });
  command.option("--size", "WxH", "Pixels. Default: 1920x1080",
                 [&r](Text text) { r.size = parseSize(text); });
  command.option("--frame", "FRAME.json", "A host frame, which supplies the view, the time and the size",
                 [&r](Text text) { r.frame = text; });
  command.flag("--terrain", "Also draw the ground and the sky", r.terrain);
  command.option("--duration", "S", "Seconds of frames. Default: one frame",
                 [&r](Text text) { r.duration = parseNumber(text, 0, kLatestTime); });
  command.option("--fps", "N", "Frames a second. Default: 30",
                 [&r](Text text) { r.fps = parseNumber(text, 0.001, 1000); });
  addEngineOptions(command, r.engine);
  command.action([request] { return render(*request); });
}

}  // namespace lapilli::cli
