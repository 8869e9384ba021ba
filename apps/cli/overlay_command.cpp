#include <fmt/format.h>
#include <unistd.h>

#include <cstring>
#include <future>
#include <lapilli/desktop/overlay_window.hpp>
#include <lapilli/service/server.hpp>

#include "commands.hpp"
#include "console.hpp"
#include "engine.hpp"
#include "interruption.hpp"
#include "option_values.hpp"
#include "pixels.hpp"
#include "window_options.hpp"

namespace lapilli::cli {
namespace {

namespace fs = std::filesystem;

struct OverlayRequest {
  fs::path scene;
  service::Options service;
  desktop::OverlayWindow::Options window{.notes = note};
};

/// The service's copy of the scene, with its live edits, lasts only as long as the overlay.
class TemporaryFolder {
 public:
  TemporaryFolder() : path_((fs::temp_directory_path() / "lapilli-overlay-XXXXXX").string()) {
    if (mkdtemp(path_.data()) != nullptr) return;
    throw failure({path_, "", fmt::format("The folder cannot be made: {}.", std::strerror(errno)),
                   "Set TMPDIR to a folder that you may write to."});
  }
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder() {
    std::error_code ignored;
    fs::remove_all(path_, ignored);
  }

  [[nodiscard]] fs::path path() const { return path_; }

 private:
  std::string path_;
};

ExitStatus overlay(const OverlayRequest& request) {
  // The service would store a scene with no terrain, but nothing could be drawn of it.
  if (const Scene scene = sceneIn(request.scene); scene.terrain.empty()) std::ignore = terrainOf(scene);
  desktop::OverlayWindow window(request.window);
  const GentleInterruption interruption([&window] { window.quit(); });
  const TemporaryFolder data;

  service::Options options = request.service;
  options.scene = request.scene;
  options.data = data.path();
  options.display = &window;
  options.access.localPagesMayWatch = true;
  options.logRequests = false;
  options.log = [](std::string_view lines) { std::ignore = writeAll(STDERR_FILENO, lines); };
  options.drawing = {.makeContext = [] { return std::optional<HeadlessContext>(); }, .encodePng = encodePng};
  service::Server server(std::move(options));

  note(fmt::format("Waiting for host frames at ws{}/live. Ctrl-C quits.",
                   server.urlOf(request.scene.stem()).substr(std::strlen("http"))));
  std::ignore = writeAll(STDOUT_FILENO, server.url() + "\n");
  // Whichever of the two ends, however it does, ends the other.
  std::future<void> serving = std::async(std::launch::async, [&] {
    const std::shared_ptr<void> atEnd(nullptr, [&](void*) { window.quit(); });
    server.run();
  });
  {
    const std::shared_ptr<void> atEnd(nullptr, [&](void*) { server.stop(); });
    window.run();
  }
  serving.get();
  return ExitStatus::kDone;
}

}  // namespace

void addOverlayCommand(CommandLine& commandLine) {
  using Text = const std::string&;
  const auto request = std::make_shared<OverlayRequest>();
  OverlayRequest& r = *request;
  Command& command = commandLine.add("overlay", "Show a scene in a transparent window over another program");
  command.option("SCENE", "FILE", "The scene, which is served under its file's stem", pathInto(r.scene),
                 Command::Times::kOnce);
  command.option("--port", "N", "Where host frames arrive, on loopback. 0 takes a free one. Default: 7450",
                 [&r](Text text) { r.service.port = parseWholeNumber(text, 0, 65535); });
  command.option(
      "--allow-origin", "ORIGIN", "A site whose pages may call, such as https://twin.example.org",
      [&r](Text text) { r.service.access.origins.push_back(text); }, Command::Times::kAnyNumber);
  command.option("--hide-after", "SECONDS", "How long the window outlasts the last frame. Default: 2",
                 [&r](Text text) { r.window.hideAfterSeconds = parseNumber(text, 0.1, kLatestTime); });
  addWindowEngineOptions(command, r.window.engine);
  command.action([request] { return overlay(*request); });
}

}  // namespace lapilli::cli
