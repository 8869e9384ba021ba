// lapilli-time-library c++|c SCENE FRAME.json FRAMES
// Prints the seconds that start-up, a seek to the frame's time, each later frame and a live edit take.
#include <fmt/format.h>
#include <lapilli/lapilli.h>

#include <chrono>
#include <fstream>
#include <functional>
#include <lapilli/core/error.hpp>
#include <lapilli/core/host_frame_file.hpp>
#include <lapilli/core/scene_edit.hpp>
#include <lapilli/core/scene_file.hpp>
#include <lapilli/geo/heightfield_file.hpp>
#include <lapilli/geo/load_terrain.hpp>
#include <lapilli/headless/context.hpp>
#include <lapilli/render/overlay.hpp>
#include <sstream>
#include <utility>

using namespace lapilli;

namespace {

struct Player {
  std::function<void(const HostFrame&)> render;
  std::function<void(const char* emitter, double time, const char* keys)> revise;
};

Player throughCpp(const std::filesystem::path& file, GlLoader loader) {
  const auto scene = std::make_shared<Scene>(readScene(file));
  const auto overlay = std::make_shared<Overlay>(*scene, loadTerrain(*scene), loader);
  return {[=](const HostFrame& frame) { std::ignore = overlay->render(frame); },
          [=](const char* emitter, double time, const char* keys) {
            reviseEmitter(*scene, emitter, time, keys);
            overlay->setScene(*scene);
          }};
}

void check(lapilli_status status) {
  if (status != LAPILLI_OK) throw failure({.cause = lapilli_last_error()});
}

Player throughC(const std::filesystem::path& file, GlLoader loader) {
  std::stringstream text;
  text << std::ifstream(file).rdbuf();
  lapilli_scene* scene = nullptr;
  const char* path = nullptr;
  check(lapilli_scene_parse(text.str().c_str(), nullptr, &scene));
  check(lapilli_scene_heightfield(scene, 0, &path));

  // The C API takes heights as an array, from wherever the host has them.
  const Heightfield ground = readHeightfield(file.parent_path() / path);
  const Grid& grid = ground.grid();
  const lapilli_heightfield layer{
      {ground.origin().lon, ground.origin().lat, ground.origin().height},
      {grid.westEdge, grid.northEdge, grid.cellEast, grid.cellNorth, grid.columns, grid.rows},
      ground.heights().data()};
  lapilli_terrain* terrain = nullptr;
  lapilli_overlay* made = nullptr;
  check(lapilli_terrain_create(&layer, 1, nullptr, &terrain));
  check(lapilli_overlay_create(scene, terrain, loader, nullptr, &made));
  lapilli_terrain_free(terrain);
  const std::shared_ptr<lapilli_overlay> overlay(made, lapilli_overlay_free);
  const auto render = [=](const HostFrame& frame) {
    const lapilli_frame view{frame.time, frame.width, frame.height, frame.worldToClip.data(),
                             frame.localToWorld->data()};
    const std::uint8_t* pixels = nullptr;
    check(lapilli_overlay_render(overlay.get(), &view, &pixels));
  };
  return {render, [overlay, kept = std::shared_ptr<lapilli_scene>(scene, lapilli_scene_free)](
                      const char* emitter, double time, const char* keys) {
            check(lapilli_scene_revise(kept.get(), emitter, time, keys));
            check(lapilli_overlay_set_scene(overlay.get(), kept.get()));
          }};
}

}  // namespace

int main(int count, char** arguments) try {
  if (count != 5) throw badInput({.cause = "Give c++ or c, a scene, a host frame and a number of frames."});
  const HeadlessContext context;
  HostFrame frame = readHostFrame(arguments[3]);
  const double target = std::exchange(frame.time, 0);
  const int frames = std::stoi(arguments[4]);
  auto last = std::chrono::steady_clock::now();
  const auto lap = [&] {
    const auto before = std::exchange(last, std::chrono::steady_clock::now());
    return std::chrono::duration<double>(last - before).count();
  };

  const auto [render, revise] =
      (arguments[1] == std::string("c") ? throughC : throughCpp)(arguments[2], context.loader());
  render(frame);
  const double start = lap();
  frame.time = target;
  render(frame);
  const double seek = lap();
  for (int number = 1; number <= frames; ++number) {
    frame.time = target + number / 60.0;
    render(frame);
  }
  const double each = lap() / frames;
  for (int number = 1; number <= frames; ++number)
    revise("vent", frame.time + number, fmt::format(R"({{"cone_angle": {}}})", number).c_str());
  fmt::print("[{}, {}, {}, {}]\n", start, seek, each, lap() / frames);
} catch (const std::exception& error) {
  fmt::print(stderr, "{}\n", error.what());
  return 1;
}
