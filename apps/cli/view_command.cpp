#include <lapilli/desktop/viewer.hpp>

#include "commands.hpp"
#include "console.hpp"
#include "engine.hpp"
#include "interruption.hpp"
#include "option_values.hpp"
#include "starter.hpp"
#include "window_options.hpp"

namespace lapilli::cli {
namespace {

struct ViewRequest {
  std::filesystem::path file;
  bool json = false;
  desktop::ViewerOptions viewer;
};

ExitStatus view(const ViewRequest& request) {
  desktop::ViewerOptions options = request.viewer;
  if (!request.file.empty()) options.file = request.file;
  options.notes = note;
  if (request.json) options.report = [](const std::string& line) { writeResult(line + "\n"); };
  options.starterScene = [](const auto& terrain, const auto& scene) {
    return starterOf({terrain, scene}).text;
  };
  options.cameraOf = [threads = options.engine.threads](const Scene& scene, const Terrain& terrain,
                                                        double aspect) {
    return cameraOf(scene, terrain, aspect, threads);
  };
  std::stop_source stop;
  const GentleInterruption interruption([&stop] { stop.request_stop(); });
  desktop::runViewer(options, stop.get_token());
  return ExitStatus::kDone;
}

}  // namespace

void addViewCommand(CommandLine& commandLine) {
  using Text = const std::string&;
  const auto request = std::make_shared<ViewRequest>();
  ViewRequest& r = *request;
  Command& command = commandLine.add("view", "Watch and edit a scene in a window");
  command.option("SCENE", "FILE",
                 "A scene, or a DEM to start one on. Either may be dropped on the window instead",
                 pathInto(r.file));
  command.option("--time", "T", "Scene seconds to start at. Default: when the effect is in full swing",
                 [&r](Text text) { r.viewer.time = parseNumber(text, 0, kLatestTime); });
  command.flag("--paused", "Start with the clock stopped", r.viewer.paused);
  command.option("--size", "WxH", "The window's pixels", [&r](Text text) {
    const Size size = parseSize(text);
    r.viewer.size = {size.width, size.height};
  });
  command.flag("--json", "Print the debug panel's figures as lines of JSON", r.json);
  addWindowEngineOptions(command, r.viewer.engine);
  command.action([request] { return view(*request); });
}

}  // namespace lapilli::cli
