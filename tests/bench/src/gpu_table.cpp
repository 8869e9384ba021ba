#include "gpu_table.hpp"

#include <fmt/format.h>

#include <cmath>
#include <lapilli/core/camera.hpp>

#include "engine/simulation.hpp"
#include "gl/program.hpp"
#include "support/picture_difference.hpp"

namespace lapilli::bench {
namespace {

constexpr double kFrameAt60 = 1000.0 / 60;

constexpr std::array<gl::ShaderFile, 1> kCopyShader{{{"copy", R"(
layout(local_size_x = 256) in;
layout(std430, binding = 0) restrict readonly buffer From { vec4 from[]; };
layout(std430, binding = 1) restrict writeonly buffer To { vec4 to[]; };
void main() {
  uint at = (gl_WorkGroupID.y * gl_NumWorkGroups.x + gl_WorkGroupID.x) * 512u + gl_LocalInvocationIndex;
  vec4 first = from[at];
  vec4 second = from[at + 256u];
  to[at] = first;
  to[at + 256u] = second;
})"}}};

void printRow(const std::string& what, const std::string& measured, const std::string& goal = "",
              std::optional<bool> met = {}) {
  fmt::print("| {} | {} | {} | {} |\n", what, measured, goal, !met ? "" : *met ? "yes" : "no");
  std::fflush(stdout);
}

/// Gigabytes read and written in a second, by the driver's own copy or by a shader, whichever is faster.
double copyBandwidth(const gl::Capabilities& capabilities) {
  const std::size_t bytes = capabilities.software ? 1 << 26 : 1 << 29;
  const gl::Buffer from = gl::makeBuffer(GL_COPY_READ_BUFFER, bytes, nullptr, GL_DYNAMIC_COPY);
  const gl::Buffer to = gl::makeBuffer(GL_COPY_WRITE_BUFFER, bytes, nullptr, GL_DYNAMIC_COPY);
  double milliseconds = medianOf(9, [&] {
    gl::copyBuffer(from, 0, to, 0, bytes);
    glFinish();
  });
  if (capabilities.maxStorageBytes >= static_cast<std::int64_t>(bytes)) {
    const gl::Program program = gl::makeProgram(capabilities, {.compute = {"copy"}}, kCopyShader);
    glUseProgram(program);
    glBindBufferBase(GL_SHADER_STORAGE_BUFFER, 0, from);
    glBindBufferBase(GL_SHADER_STORAGE_BUFFER, 1, to);
    milliseconds = std::min(milliseconds, medianOf(9, [&] {
                              glDispatchCompute(1024, bytes / 16 / 512 / 1024, 1);
                              glFinish();
                            }));
    glUseProgram(0);
  }
  return 2e-6 * static_cast<double>(bytes) / milliseconds;
}

/// The most particles that were seen to keep 60 frames a second, and their frame. `known` is the request's.
std::pair<std::int64_t, double> mostAt60(Request request, GlLoader gl, double known) {
  constexpr double kCloseEnough = 1.04;
  request.frames = std::min(request.frames, 21);
  std::pair<std::int64_t, double> best;
  double tooMany = INFINITY;
  double milliseconds = known;
  for (int trial = 0; trial < 10; ++trial) {
    const auto count = static_cast<double>(request.workload.particles);
    if (milliseconds <= kFrameAt60) best = {request.workload.particles, milliseconds};
    if (milliseconds > kFrameAt60) tooMany = count;
    const auto enough = static_cast<double>(best.first);
    if (tooMany < kCloseEnough * enough || tooMany < 1024) break;
    const double scaled = count * std::clamp(kFrameAt60 / milliseconds, 0.125, 4.0);
    request.workload.particles =
        std::llround(enough > 0 && std::isfinite(tooMany) ? std::sqrt(enough * tooMany)
                     : enough > 0                         ? scaled * 1.05
                                                          : scaled / 1.05);
    try {
      milliseconds = timeFrames(request, gl).at("scene");
    } catch (const Error& error) {
      std::fprintf(stderr, "lapilli-bench: %s\n", error.what());
      milliseconds = INFINITY;
    }
  }
  return best;
}

/// From a first frame, which builds the programs, to the picture at 30 s.
double timeSeek(const Request& request, GlLoader gl) {
  const Terrain terrain = coneTerrain();
  Overlay overlay(sceneOf(request.workload), terrain, gl, request.options);
  const auto drawAt = [&](double time) {
    std::ignore = overlay.drawToTexture(
        frameOf(cameraOf("scene", 0), terrain.frame(), time, request.width, request.height));
    glFinish();
  };
  // Each is a lifetime after the last, so it replays every particle.
  int lifetimes = 0;
  drawAt(kLifetimeSeconds * ++lifetimes);
  return medianOf(std::min(request.frames, 5), [&] { drawAt(kLifetimeSeconds * ++lifetimes); });
}

/// Against sprites drawn four times larger, as the tests have it.
test::Difference differenceFromSprites(const Request& request, GlLoader gl) {
  const Terrain terrain = coneTerrain();
  const auto pictureOf = [&](OverlayOptions options, int scale) -> Image {
    return Overlay(sceneOf(request.workload), terrain, gl, options)
        .render(frameOf(cameraOf("scene", 0), terrain.frame(), kLifetimeSeconds, scale * request.width,
                        scale * request.height));
  };
  return test::differenceOf(pictureOf(request.options, 1),
                            pictureOf({.backend = request.options.backend, .draw = DrawMode::kSprites}, 4));
}

}  // namespace

void printGpuTable(Request request, const HeadlessContext& context, const std::optional<Textbook>& textbook) {
  const GlLoader gl = context.loader();
  const gl::Capabilities capabilities = gl::load(gl);
  const std::int64_t particles = request.workload.particles;
  fmt::print("`{}` on {} ({}), {} particles, {} x {}.\n", nameOf(request.options.backend), context.renderer(),
             context.version(), particles, request.width, request.height);
  if (textbook) {
    fmt::print("The textbook on {}, at 1920 x 1080: a step takes {:.2f} ms and a frame {:.2f} ms.\n",
               textbook->device, textbook->step, textbook->frame);
  }
  if (capabilities.software) fmt::print("This driver runs on the CPU, so none of these is a GPU's figure.\n");
  fmt::print("\n| Measurement | Lapilli | Goal on an H100 | Met |\n|---|---|---|---|\n");

  const std::map<std::string, double> frames = timeFrames(request, gl);
  for (const std::string& camera : request.cameras) {
    const double frame = frames.at(camera);
    const int goal = camera == "scene" ? 25 : 10;
    printRow("A frame, " + camera + " camera",
             fmt::format("{:.2f} ms", frame) +
                 (textbook ? fmt::format(", {:.1f} times as fast", textbook->frame / frame) : ""),
             fmt::format("{} times", goal),
             textbook ? std::optional(textbook->frame / frame >= goal) : std::nullopt);
  }
  request.cameras = {"scene"};
  request.pictures.clear();
  const double frame = frames.contains("scene") ? frames.at("scene") : timeFrames(request, gl).at("scene");
  printRow("A clip's frame, read back", fmt::format("{:.2f} ms", timeFrames(request, gl, true).at("scene")));

  Request shared = request;
  shared.workload.emitters = 256;
  const double ratio = timeFrames(shared, gl).at("scene") / frame;
  printRow("256 emitters with the same total", fmt::format("{:.2f} times the time", ratio), "1.3 times",
           ratio <= 1.3);

  const double step = timeSteps(request, gl).step;
  const double stepBandwidth = 2e-6 * sizeof(engine::Stored) * static_cast<double>(particles) / step;
  const double copy = copyBandwidth(capabilities);
  printRow("The step alone",
           fmt::format("{:.2f} ms, {:.1f} GB/s, {:.0f} % of a copy's {:.1f} GB/s", step, stepBandwidth,
                       100 * stepBandwidth / copy, copy),
           "50 %", stepBandwidth >= copy / 2);

  Request million = request;
  million.workload.particles = std::min(particles, kStandardParticles);
  const double seek = timeSeek(million, gl);
  printRow(fmt::format("A seek through 30 s of {} particles, and its picture", million.workload.particles),
           fmt::format("{:.1f} ms", seek), "100 ms", seek < 100);

  const test::Difference difference = differenceFromSprites(request, gl);
  printRow("Against `sprites`",
           fmt::format("Mean alpha within {:.4f}, colour within {:.4f}, total alpha {:+.1f} %",
                       difference.alpha, difference.color, 100 * (difference.totalRatio - 1)),
           "0.03, 0.05 and 5 %",
           difference.alpha < 0.03 && difference.color < 0.05 && std::abs(difference.totalRatio - 1) < 0.05);

  const auto [most, itsFrame] = mostAt60(request, gl, frame);
  printRow("The most particles at 60 FPS",
           most == 0 ? "None" : fmt::format("{}, in {:.2f} ms", most, itsFrame), "64 million",
           most >= 64'000'000);
}

}  // namespace lapilli::bench
