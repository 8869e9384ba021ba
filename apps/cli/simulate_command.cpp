#include <fmt/core.h>

#include <lapilli/core/framing.hpp>
#include <lapilli/core/output_file.hpp>
#include <lapilli/core/scene_file.hpp>

#include "commands.hpp"
#include "console.hpp"
#include "engine.hpp"
#include "option_values.hpp"
#include "particle_csv.hpp"

namespace lapilli::cli {
namespace {

struct Request {
  std::string scene;
  double until = 0;
  std::optional<std::string> particles;
  bool json = false;
  OverlayOptions engine;
};

std::string parseCsvName(const std::string& name) {
  if (name == "-" || extensionOf(name) == ".csv") return name;
  throw badInput({name, "", "The name does not tell a format that Lapilli writes.",
                  "End it in .csv, or give - for CSV on standard output."});
}

ExitStatus simulate(const Request& request) {
  const Scene scene = readScene(request.scene);
  const bool toStdout = request.particles == "-";
  std::optional<OutputFile> file;
  if (request.particles && !toStdout) file.emplace(*request.particles);
  const Terrain terrain = terrainOf(scene);
  Engine engine(scene, terrain, request.engine);

  std::optional<ParticleCsv> csv;
  if (toStdout) csv.emplace(scene, terrain.frame(), writeResult);
  if (file) csv.emplace(scene, terrain.frame(), [&file](std::string_view text) { file->write(text); });
  std::array<std::int64_t, 3> byContact{};
  std::int64_t alive = 0;
  {
    const double expected = expectedAlive(scene, request.until) / request.engine.shard.count + 1;
    ProgressBar progress("Simulating");
    progress.update(0);
    engine.overlay().particlesAt(request.until, [&](std::span<const Particle> batch) {
      if (csv) csv->add(batch);
      for (const Particle& particle : batch) ++byContact[static_cast<std::size_t>(particle.contact)];
      alive += std::ssize(batch);
      progress.update(alive / expected);
    });
  }
  if (file) file->commit();
  if (toStdout) return ExitStatus::kDone;
  const char* summary =
      request.json ? "{{\"time\": {}, \"alive\": {}, \"flying\": {}, \"sliding\": {}, \"resting\": {}}}\n"
                   : "At {} s, {} alive: {} flying, {} sliding, {} resting.\n";
  writeResult(
      fmt::format(fmt::runtime(summary), request.until, alive, byContact[0], byContact[1], byContact[2]));
  return ExitStatus::kDone;
}

}  // namespace

void addSimulateCommand(CommandLine& commandLine) {
  using Text = const std::string&;
  const auto request = std::make_shared<Request>();
  Request& r = *request;
  Command& command = commandLine.add("simulate", "Run a scene and write its particles as numbers");
  command.option(
      "SCENE", "FILE", "The scene file", [&r](Text text) { r.scene = text; }, Command::Times::kOnce);
  command.option(
      "--until", "T", "Scene seconds", [&r](Text text) { r.until = parseNumber(text, 0, kLatestTime); },
      Command::Times::kOnce);
  command.option("--particles", "F.csv", "Where to write the particles alive at T; - for standard output",
                 [&r](Text text) { r.particles = parseCsvName(text); });
  command.option("--shard", "I/N", "Only particles whose id is I modulo N",
                 [&r](Text text) { r.engine.shard = parseShard(text); });
  command.flag("--json", "Print the counts as JSON", r.json);
  addEngineOptions(command, r.engine);
  command.action([request] { return simulate(*request); });
}

}  // namespace lapilli::cli
