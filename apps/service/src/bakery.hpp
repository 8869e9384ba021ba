#pragma once

#include <atomic>
#include <future>
#include <lapilli/core/terrain.hpp>
#include <lapilli/service/limits.hpp>
#include <map>
#include <semaphore>
#include <set>

#include "bake_worker.hpp"
#include "log.hpp"

namespace lapilli::service {

[[nodiscard]] std::int64_t cellsOf(const Terrain& terrain);

/// Scenes' terrain, baked once and kept on disk and in memory. Threads may share it.
class Bakery {
 public:
  Bakery(const DataFolder& data, const Limits& limits, Log& log) : data_(data), limits_(limits), log_(log) {}

  /// A digest of everything that decides a scene's terrain. Throws if it names files that it may not.
  [[nodiscard]] std::string idOf(const Scene& scene) const;

  /// Only if it is in memory, so this never waits.
  [[nodiscard]] std::optional<Terrain> find(const std::string& id);

  /// Waits for the bake.
  [[nodiscard]] Terrain terrainOf(const Scene& scene);

  /// A layer's heightfield file. Waits for the bake.
  [[nodiscard]] Bytes fileOf(const Scene& scene, std::size_t layer);

  /// If the scene's origin follows its first emitter, writes it into the scene, so that no edit moves it.
  void pinOrigin(Scene& scene);

  /// Throws unless a scene could be allowed to read `file`.
  void checkUpload(const fs::path& file);

  /// Keeps nothing, and does not check the scene's paths, so that they may lead to drafts.
  [[nodiscard]] Terrain bakeOnTrial(const Scene& scene);

  /// Frees what has been out of use for a while, and the drafts that a crash left.
  void sweep(const std::set<std::string>& idsInUse);

  /// Fails the bakes that are under way, and any later one.
  void stop() { stop_.request_stop(); }

  [[nodiscard]] std::int64_t bakes() const { return bakes_; }

 private:
  using Clock = std::chrono::steady_clock;

  struct Held {
    Terrain terrain;
    Clock::time_point used;
  };

  [[nodiscard]] Terrain terrainOf(const Scene& scene, const std::string& id);
  [[nodiscard]] Terrain readOrBake(const Scene& scene, const std::string& id);
  void run(Job job, const Scene& scene, const fs::path& output);
  void keep(const DraftFolder& draft, const std::string& id) const;
  void hold(const std::string& id, const Terrain& terrain);

  const DataFolder& data_;
  const Limits& limits_;
  Log& log_;
  std::mutex mutex_;
  std::map<std::string, Held> held_;
  std::map<std::string, std::shared_future<Terrain>> underWay_;
  std::counting_semaphore<> freeWorkers_{2};
  std::stop_source stop_;
  std::atomic<std::int64_t> bakes_ = 0;
};

/// The part of a scene that `loadTerrain` reads.
[[nodiscard]] Scene terrainPart(const Scene& scene);

}  // namespace lapilli::service
