#include <sys/resource.h>

#include <lapilli/geo/output_names.hpp>
#include <lapilli/geo/results.hpp>

#include "commands.hpp"
#include "console.hpp"
#include "engine.hpp"
#include "option_values.hpp"

namespace lapilli::cli {
namespace {

struct MergeRequest {
  Merge merge;
  std::filesystem::path scene;
  bool json = false;
};

/// Tables are read side by side, and an array may have more tasks than the usual limit of 1,024 open files.
void allowManyOpenFiles() {
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  limit.rlim_cur = limit.rlim_max;
  setrlimit(RLIMIT_NOFILE, &limit);
}

ExitStatus merge(MergeRequest request) {
  allowManyOpenFiles();
  if (!request.scene.empty()) {
    const Scene scene = sceneIn(request.scene);
    requireNotInputsOf(scene, {request.merge.output, request.merge.map, request.merge.zoneTable});
    request.merge.terrain = terrainOf(scene);
  }
  const Summary summary = mergeParts(request.merge);
  writeResult(request.json ? summary.json() : summary.text());
  return ExitStatus::kDone;
}

}  // namespace

void addMergeCommand(CommandLine& commandLine) {
  const auto request = std::make_shared<MergeRequest>();
  MergeRequest& r = *request;
  Command& command =
      commandLine.add("merge", "Join the outputs of simulate's shards into the unsharded result");
  command.option(
      "PART", "FILE", "One output of every shard",
      [&r](const std::string& text) { r.merge.parts.emplace_back(text); }, Command::Times::kAtLeastOnce);
  command.option("-o,--output", "OUT", "A .tif for deposits; for tables, any format that simulate writes",
                 pathInto(r.merge.output), Command::Times::kOnce);
  command.option("--map", "F.png", "The merged impacts over a hillshade. Needs --scene",
                 pathInto(r.merge.map));
  command.option("--scene", "FILE", "The scene that the shards ran, for its terrain", pathInto(r.scene));
  command.option("--zone-table", "F.csv", "The counts in the zones that the shards were given",
                 pathInto(r.merge.zoneTable));
  command.flag("--json", "Print the summary as JSON", r.json);
  command.action([request] { return merge(*request); });
}

}  // namespace lapilli::cli
