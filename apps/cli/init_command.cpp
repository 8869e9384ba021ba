#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <fstream>
#include <lapilli/core/output_file.hpp>
#include <lapilli/core/placement.hpp>
#include <lapilli/core/scene_file.hpp>
#include <sstream>

#include "bake_options.hpp"
#include "commands.hpp"
#include "console.hpp"
#include "engine.hpp"
#include "option_values.hpp"
#include "starter.hpp"

namespace lapilli::cli {
namespace {

namespace fs = std::filesystem;

constexpr std::uintmax_t kLongestStarterBytes = 1 << 20;

struct InitRequest : StarterRequest {
  bool force = false;
};

AboveGround parsePlace(const std::string& text) {
  const std::vector<std::string_view> parts = split(text, ',');
  if (parts.size() != 2) {
    throw badInput(
        {"", "", fmt::format("\"{}\" is not a place.", text), "Write LON,LAT, such as 14.99,37.75."});
  }
  return {parseNumber(parts[0], -360, 360), parseNumber(parts[1], -90, 90)};
}

/// Whether a file is as `init` left it, so that replacing it loses nobody's work.
bool isUneditedStarter(const fs::path& file) {
  if (fs::file_size(file) > kLongestStarterBytes) return false;
  try {
    std::ostringstream stream;
    stream << std::ifstream(file, std::ios::binary).rdbuf();
    const std::string text = stream.str();
    const Scene scene = parseScene(text, "", "");
    if (scene.terrain.empty() || scene.emitters.empty()) return false;
    return std::ranges::any_of(presetNames(), [&](const std::string& preset) {
      return text == starterScene(scene.terrain[0], scene.emitters[0].settings.position, preset,
                                  sitingOf(preset).view ? scene.camera : std::nullopt);
    });
  } catch (const Error&) {
    return false;
  }
}

void checkReplaceable(const InitRequest& request) {
  const fs::path& output = request.output;
  if (!fs::is_regular_file(output) || fs::is_empty(output)) return;
  if (std::error_code ignored; fs::equivalent(output, request.terrain, ignored)) {
    throw badInput({output.string(), "", "The scene would replace its own terrain.", "Name a .json file."});
  }
  if (!request.force && !isUneditedStarter(output)) {
    throw badInput({output.string(), "", "The file exists, and is not an unedited starter scene.",
                    "Choose another name, or replace it with --force."});
  }
}

ExitStatus init(const InitRequest& request) {
  checkReplaceable(request);
  OutputFile file(request.output);
  const auto [text, place] = starterOf(request);

  // Only a scene that loads is written.
  const Scene scene = parseScene(text, request.output.parent_path(), request.terrain.string());
  (void)placeEmitter(place, terrainOf(scene), request.terrain.string(), request.at ? "--at" : "summit");
  file.write(text);
  file.commit();
  writeResult(fmt::format("{}: {} at lon {}, lat {}\n", request.output.string(), request.preset, place.lon,
                          place.lat));
  return ExitStatus::kDone;
}

}  // namespace

void addInitCommand(CommandLine& commandLine) {
  using Text = const std::string&;
  const auto request = std::make_shared<InitRequest>();
  InitRequest& r = *request;
  Command& command = commandLine.add("init", "Write a starter scene: by default, an eruption at the summit");
  command.option(
      "DEM", "FILE", "A DEM, a folder of them, or a heightfield", [&r](Text text) { r.terrain = text; },
      Command::Times::kOnce);
  command.option(
      "-o,--output", "SCENE.json", "The scene to write", [&r](Text text) { r.output = text; },
      Command::Times::kOnce);
  command.option("--preset", fmt::format("{}", fmt::join(presetNames(), "|")),
                 "The effect. Default: eruption", [&r](Text text) { r.preset = text; });
  command.option("--at", "LON,LAT", "Where it stands. Default: the summit, or for a fall the steepest slope",
                 [&r](Text text) { r.at = parsePlace(text); });
  command.flag("--force", "Replace a file that is not an unedited starter scene", r.force);
  addDemReadingOptions(command, r.bake);
  command.action([request] { return init(*request); });
}

}  // namespace lapilli::cli
