#include "bake_worker.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <spawn.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <fstream>
#include <lapilli/core/scene_file.hpp>
#include <lapilli/geo/heightfield_file.hpp>
#include <lapilli/geo/load_terrain.hpp>
#include <lapilli/geo/untrusted.hpp>
#include <lapilli/service/server.hpp>

#include "confinement.hpp"
#include "json.hpp"

namespace lapilli::service {
namespace {

constexpr std::string_view kCheckFlag = "--check-terrain-for-service";
constexpr std::string_view kBakeFlag = "--bake-terrain-for-service";
constexpr const char* kJobFile = ".job.json";
constexpr rlim_t kMostWorkerBytes = rlim_t{4} << 30;

void giveWayToTheService() {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  std::signal(SIGXFSZ, SIG_IGN);
  setpriority(PRIO_PROCESS, 0, getpriority(PRIO_PROCESS, 0) + 5);
  std::ofstream("/proc/self/oom_score_adj") << 1000;
#if !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)
  const rlimit memory{kMostWorkerBytes, kMostWorkerBytes};
  setrlimit(RLIMIT_DATA, &memory);
#endif
}

Error tooLarge() {
  return badInput(
      {.place = "terrain",
       .cause = fmt::format("The terrain is over the service's limit of {} cells, or needs more than "
                            "{} GiB to bake.",
                            kMaxTerrainCells, kMostWorkerBytes >> 30),
       .remedy = "Give it a smaller size or a coarser resolution."});
}

/// Where the scene states the grids, they are refused before any work is done.
double statedCells(const Scene& scene) {
  double cells = 0;
  for (const TerrainSource& layer : scene.terrain) {
    const auto* dem = std::get_if<DemSource>(&layer);
    if (dem != nullptr && dem->options.size && dem->options.resolution)
      cells += std::pow(std::round(*dem->options.size / *dem->options.resolution), 2);
  }
  return cells;
}

std::vector<std::string> work(Job job, const fs::path& root, const fs::path& output) {
  giveWayToTheService();
  std::vector<fs::path> readable = allowOnlyPlainRasters(canConfineFiles());
  readable.push_back(root);
  confine(readable, output);

  const Scene scene = parseScene(readFile(output / kJobFile, kMaxSceneBytes), root, "");
  if (statedCells(scene) > kMaxTerrainCells) throw tooLarge();
  for (const TerrainSource& layer : scene.terrain) checkSelfContained(layer, root);
  std::vector<std::string> notes;
  if (job == Job::kCheck) return notes;
  const Terrain terrain = loadTerrain(scene, [&](const std::string& note) { notes.push_back(note); });
  std::int64_t cells = 0;
  for (std::size_t layer = 0; layer < terrain.layers().size(); ++layer) {
    if ((cells += std::ssize(terrain.layers()[layer].heights())) > kMaxTerrainCells) throw tooLarge();
    writeHeightfield(terrain.layers()[layer], layerFile(output, layer));
  }
  return notes;
}

Json reportOf(const Error& error) {
  const Problem& problem = error.problem();
  return {{"failed", error.kind() == Error::Kind::kFailure},
          {"problem", {problem.file, problem.place, problem.cause, problem.remedy}}};
}

/// A worker, whose standard output goes to `report`. It is killed at the end.
class Child {
 public:
  Child(std::vector<std::string> words, const Descriptor& report) {
    std::vector<char*> arguments;
    arguments.reserve(words.size() + 1);
    for (std::string& word : words) arguments.push_back(word.data());
    arguments.push_back(nullptr);
    // The tokens are among the service's own variables.
    std::vector<char*> variables;
    for (char** variable = environ; *variable != nullptr; ++variable) {
      if (!std::string_view(*variable).starts_with("LAPILLI_")) variables.push_back(*variable);
    }
    variables.push_back(nullptr);

    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, report.number(), STDOUT_FILENO);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
    posix_spawn_file_actions_addclosefrom_np(&actions, STDERR_FILENO + 1);
    const int reason =
        posix_spawn(&id_, "/proc/self/exe", &actions, nullptr, arguments.data(), variables.data());
    posix_spawn_file_actions_destroy(&actions);
    if (reason != 0)
      throw failure(
          {.cause = fmt::format("No bake can be started: {}.", std::generic_category().message(reason))});
  }
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;

  ~Child() {
    kill(id_, SIGKILL);
    waitpid(id_, nullptr, 0);
  }

 private:
  pid_t id_ = 0;
};

std::string awaitReport(const Descriptor& pipe, double mostSeconds, const std::stop_token& stop) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::duration<double>(mostSeconds);
  std::string report;
  while (report.size() < kMaxSceneBytes) {
    if (stop.stop_requested()) throw Refusal(503, {.cause = "The service is stopping."});
    if (std::chrono::steady_clock::now() > deadline) {
      throw Refusal(422,
                    {.place = "terrain",
                     .cause = fmt::format("The bake took longer than the limit of {:g} s.", mostSeconds),
                     .remedy = "Run lapilli bake and upload the heightfield, or raise --max-bake-time."});
    }
    pollfd waiting{.fd = pipe.number(), .events = POLLIN};
    if (poll(&waiting, 1, 50) <= 0) continue;
    std::array<char, 4096> block{};
    const ssize_t count = read(pipe.number(), block.data(), block.size());
    if (count <= 0) break;
    report.append(block.data(), count);
  }
  return report;
}

}  // namespace

fs::path layerFile(const fs::path& folder, std::size_t layer) {
  return folder / fmt::format("{}.tif", layer);
}

void runIfBakeWorker(int argc, const char* const* argv) {
  if (argc != 4 || (argv[1] != kCheckFlag && argv[1] != kBakeFlag)) return;
  Json report;
  try {
    report["notes"] = work(argv[1] == kBakeFlag ? Job::kBake : Job::kCheck, argv[2], argv[3]);
  } catch (const Error& error) {
    report = reportOf(error);
  } catch (const std::bad_alloc&) {
    report = reportOf(tooLarge());
  }
  Descriptor(STDOUT_FILENO).write(textOf(report));
  std::_Exit(0);
}

std::vector<std::string> runWorker(Job job, const Scene& scene, const DataFolder& data,
                                   const fs::path& output, double mostSeconds, const std::stop_token& stop) {
  Descriptor(output / kJobFile, O_WRONLY | O_CREAT).write(formatScene(scene, data.root()));
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) throw failure({.cause = "The service is out of file descriptors."});
  const Descriptor pipe(ends[0]);
  const Child child({"lapilli", std::string(job == Job::kBake ? kBakeFlag : kCheckFlag), data.root(), output},
                    Descriptor(ends[1]));
  const Json report = Json::parse(awaitReport(pipe, mostSeconds, stop), nullptr, false);
  fs::remove(output / kJobFile);
  if (report.contains("notes")) return report["notes"];
  if (!report.contains("problem")) {
    throw Refusal(422, {.place = "terrain",
                        .cause = "Reading the terrain crashed, or ran out of memory.",
                        .remedy = "Try its files with lapilli bake."});
  }
  const auto parts = report["problem"].get<std::array<std::string, 4>>();
  // What fails in a worker, where the input is not at fault, is the writing of its output.
  throw Refusal(report.value("failed", false) ? 507 : 422, {parts[0], parts[1], parts[2], parts[3]});
}

}  // namespace lapilli::service
