#include <lapilli/service/server.hpp>

#include "confinement.hpp"
#include "import.hpp"
#include "router.hpp"

namespace lapilli::service {
namespace {

using namespace std::chrono_literals;

// Well within the lead of a live edit, so that the clients of other services on the folder have it in time.
constexpr auto kWatchInterval = 50ms;
constexpr int kWatchesPerScan = 20;
constexpr int kWatchesPerSweep = 200;

constexpr unsigned kFileThreads = 16;
constexpr unsigned kSlowThreads = 8;

}  // namespace

/// Each part may use those above it. Threads are stopped first, by the destructor.
struct Server::Parts {
  Options options;
  Log log{options.log};
  Transport transport{options.host, options.port, options.limits};
  Guard guard{options.access, transport.onLoopback()};
  DataFolder data{options.data};
  Bakery bakery{data, options.limits, log};
  SceneStore store{data, bakery, options.limits, log, [this](const std::string& name) {
                     transport.post([this, name] { live.announce(name); });
                   }};
  Pool files{kFileThreads};
  Pool slow{kSlowThreads};
  Renderer renderer{options.drawing, options.limits, bakery, slow};
  Services services{options, data, log, transport, bakery, store, renderer, files, slow};
  LiveScenes live{services};
  Router router{services, guard, live};

  explicit Parts(Options given) : options(std::move(given)) {}
  Parts(const Parts&) = delete;
  Parts& operator=(const Parts&) = delete;

  ~Parts() {
    bakery.stop();
    files.stop();
    slow.stop();
    renderer.stop();
  }

  /// Polls, because a folder that several machines share sends no notices.
  void watch(const std::stop_token& stop) {
    for (int round = 0; !stop.stop_requested(); ++round) {
      std::this_thread::sleep_for(kWatchInterval);
      try {
        // A rename changes the folder's time, but a write in place does not.
        const auto age = fs::file_time_type::clock::now() - fs::last_write_time(data.root());
        if (std::chrono::abs(age) < 3 * kWatchInterval || round % kWatchesPerScan == 0) store.rescan();
        if (round % kWatchesPerSweep == 0) sweep();
      } catch (const std::exception& error) {
        if (round % kWatchesPerSweep == 0) log.note(error.what());
      }
    }
  }

  void sweep() {
    store.retryFaults();
    store.recheckTerrain();
    std::set<std::string> inUse;
    for (const VersionPtr& version : store.all()) inUse.insert(version->terrainId);
    bakery.sweep(inUse);
    renderer.sweep();
  }
};

Server::Server(Options options) : parts_(std::make_unique<Parts>(std::move(options))) {
  if (!canConfineFiles())
    parts_->log.note(
        "This kernel has no Landlock, so only the service's own checks keep bakes in the data folder.");
  if (parts_->options.scene) importScene(*parts_->options.scene, parts_->services);
}

Server::~Server() = default;

std::string Server::url() const { return parts_->transport.url(); }

std::string Server::urlOf(const std::string& scene) const { return url() + pathOfScene(scene); }

void Server::run() {
  const std::jthread watcher([this](const std::stop_token& stop) { parts_->watch(stop); });
  parts_->transport.run(parts_->router);
  parts_->bakery.stop();
  parts_->log.flush();
}

void Server::stop() { parts_->transport.stop(); }

}  // namespace lapilli::service
