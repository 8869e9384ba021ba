#include <fmt/ranges.h>

#include <algorithm>
#include <lapilli/core/cost.hpp>
#include <lapilli/geo/results.hpp>
#include <lapilli/render/survey.hpp>

#include "commands.hpp"
#include "console.hpp"
#include "engine.hpp"
#include "option_values.hpp"

namespace lapilli::cli {
namespace {

using Scope = Survey::Scope;

struct SimulateRequest {
  std::string scene;
  RunSettings run;
  ResultFiles files{.stream = writeResult};
  bool json = false;
  EngineOptions engine;
};

/// A long past that no file needs is left out, so that a late time costs no more than one lifetime.
Scope scopeOf(const SimulateRequest& request, const Scene& scene, const Results& results,
              const Survey& survey) {
  constexpr std::int64_t kCheapPast = 100'000;
  if (results.needImpacts()) return Scope::kImpacts;
  const double until = request.run.until;
  const bool cheap = survey.count(until, Scope::kAll) <= 2 * survey.count(until, Scope::kLiving) + kCheapPast;
  // Children can only be counted by running their parents.
  return cheap || longestChain(scene) > 0 || !request.files.rests.empty() ? Scope::kAll : Scope::kLiving;
}

/// Says `what` of the emitters whose first settings are `such`.
void noteEmitters(const Scene& scene, const auto& such, std::string_view what) {
  constexpr std::size_t kMostNamed = 8;
  std::vector<std::string_view> names;
  for (const Emitter& emitter : scene.emitters) {
    if (such(emitter.settings)) names.push_back(emitter.name);
  }
  if (names.empty()) return;
  const std::size_t named = std::min(names.size(), kMostNamed);
  note(fmt::format("{}: \"{}\"{}.", what, fmt::join(std::span(names).first(named), "\", \""),
                   named < names.size() ? fmt::format(" and {} more", names.size() - named) : ""));
}

void noteHowEmittersCount(const Scene& scene) {
  const auto analytic = [](const EmitterSettings& settings) { return settings.motion == Motion::kAnalytic; };
  noteEmitters(scene, analytic, "Analytic particles never land, so they are left out");
  noteEmitters(
      scene, [&](const EmitterSettings& settings) { return !settings.body && !analytic(settings); },
      "Particles with no diameter in their drag count as 1 kg each");
}

/// The longest flights are the first to be cut short, and they matter most.
std::int64_t blocksEndedAloft(const Scene& scene, std::span<const Fate> fates) {
  return std::ranges::count_if(fates, [&](const Fate& fate) {
    return fate.state == State::kEnded && !fate.impact && scene.emitters[fate.emitter].settings.body;
  });
}

ExitStatus simulate(SimulateRequest request) {
  const ResultFiles& files = request.files;
  const Scene scene = sceneIn(request.scene);
  const Terrain terrain = terrainOf(scene);
  request.engine.shard = request.run.shard.value_or(Shard());
  const std::optional<HeadlessContext> context = contextFor(scene, request.engine);
  const GlLoader loader = context ? context->loader() : nullptr;
  Survey survey(scene, terrain, loader, request.engine);
  request.run.backend = nameOf(survey.backend());
  Results results(scene, terrain, request.run, files);
  if (results.needImpacts() || !files.rests.empty()) noteHowEmittersCount(scene);

  const double until = request.run.until;
  const Scope scope = scopeOf(request, scene, results, survey);
  std::int64_t done = 0;
  std::int64_t aloft = 0;
  {
    const auto total = static_cast<double>(survey.count(until, scope));
    ProgressBar progress("Simulating");
    progress.update(0);
    survey.run(until, scope, [&](std::span<const Fate> fates) {
      results.add(fates);
      if (scope == Scope::kImpacts) aloft += blocksEndedAloft(scene, fates);
      progress.update(static_cast<double>(done += std::ssize(fates)) / total);
    });
  }
  if (aloft > 0)
    note(fmt::format("{} blocks ended in the air, and so have no impact. Give them a longer lifetime.",
                     aloft));
  if (!files.tracks.empty())
    results.add(sampleTracks(scene, terrain, loader, request.engine, until, request.run.trackCount));
  const Summary summary = results.finish(scope == Scope::kLiving ? survey.count(until, Scope::kAll) : done);
  const bool streamed =
      files.particles == "-" || files.impacts == "-" || files.rests == "-" || files.tracks == "-";
  if (!streamed) writeResult(request.json ? summary.json() : summary.text());
  return ExitStatus::kDone;
}

}  // namespace

void addSimulateCommand(CommandLine& commandLine) {
  using Text = const std::string&;
  const auto request = std::make_shared<SimulateRequest>();
  SimulateRequest& r = *request;
  Command& command = commandLine.add("simulate", "Run a scene and write its particles as numbers");
  command.option(
      "SCENE", "FILE", "The scene file", [&r](Text text) { r.scene = text; }, Command::Times::kOnce);
  command.option(
      "--until", "T", "Scene seconds", [&r](Text text) { r.run.until = parseNumber(text, 0, kLatestTime); },
      Command::Times::kOnce);
  command.option("--particles", "F",
                 "Those alive at T: .csv, .gpkg, .geojson, or - for CSV on standard output",
                 pathInto(r.files.particles));
  command.option("--impacts", "F", "First contacts with the ground, in the same formats",
                 pathInto(r.files.impacts));
  command.option("--rests", "F", "Where particles stop, in the same formats", pathInto(r.files.rests));
  command.option("--tracks", "F", "A sample of trajectories, in the same formats or as .czml",
                 pathInto(r.files.tracks));
  command.option("--track-count", "N", "The size of that sample. Default: 100",
                 [&r](Text text) { r.run.trackCount = parseWholeNumber(text, 1, 10000); });
  command.option("--deposit", "F.tif", "A map of impacts, resting mass, greatest energy and earliest arrival",
                 pathInto(r.files.deposit));
  command.option("--cell", "M", "The side of the deposit's cells. Default: the terrain's",
                 [&r](Text text) { r.run.depositCell = parseNumber(text, 0.001, 1e6); });
  command.option("--map", "F.png", "The impacts over a hillshade", pathInto(r.files.map));
  command.option("--zones", "POLYGONS", "Count hits and energy in each polygon of a GIS file",
                 pathInto(r.run.zones));
  command.option("--zone-table", "F.csv", "Also write those counts to a file", pathInto(r.files.zoneTable));
  command.option("--shard", "I/N", "Only particles whose id is I modulo N, as parts for merge",
                 [&r](Text text) { r.run.shard = parseShard(text); });
  command.flag("--json", "Print the summary as JSON", r.json);
  addEngineOptions(command, r.engine);
  command.action([request] { return simulate(*request); });
}

}  // namespace lapilli::cli
