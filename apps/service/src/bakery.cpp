#include "bakery.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <lapilli/core/scene_file.hpp>
#include <lapilli/geo/heightfield_file.hpp>
#include <lapilli/geo/load_terrain.hpp>

#include "digest.hpp"

namespace lapilli::service {
namespace {

using namespace std::chrono_literals;

constexpr std::int64_t kMostCellsHeld = 4 * kMaxTerrainCells;
constexpr auto kKeepUnused = 10min;

Terrain readLayers(const fs::path& folder, std::size_t count) {
  std::vector<Heightfield> layers;
  while (layers.size() < count) layers.push_back(readHeightfield(layerFile(folder, layers.size())));
  return Terrain(std::move(layers));
}

/// Removes the folders in `parent` in which nothing has changed for `age`.
void removeStale(const fs::path& parent, std::chrono::duration<double> age,
                 const std::set<std::string>& spared) {
  std::error_code gone;
  const auto isRecent = [&](const fs::path& path) {
    return fs::file_time_type::clock::now() - age < fs::last_write_time(path, gone);
  };
  for (const fs::path& folder : fs::directory_iterator(parent, gone)) {
    if (spared.contains(folder.filename()) || isRecent(folder)) continue;
    if (std::none_of(fs::directory_iterator(folder, gone), {}, isRecent)) fs::remove_all(folder, gone);
  }
}

}  // namespace

Scene terrainPart(const Scene& scene) {
  if (scene.terrain.empty()) {
    throw Refusal(409, {scene.file, "terrain", "The scene has no terrain of its own.",
                        "Give it one, or draw it in a page, on the globe's terrain."});
  }
  Scene part{.terrain = scene.terrain, .origin = scene.origin};
  if (originFollowsEmitter(scene) && !scene.emitters.empty())
    part.emitters.push_back({"first", {.position = scene.emitters.front().settings.position}});
  return part;
}

std::int64_t cellsOf(const Terrain& terrain) {
  std::int64_t cells = 0;
  for (const Heightfield& layer : terrain.layers()) cells += std::ssize(layer.heights());
  return cells;
}

std::string Bakery::idOf(const Scene& scene) const {
  const std::vector<fs::path> files = data_.terrainFiles(scene);
  std::string recipe = LAPILLI_VERSION + formatScene(terrainPart(scene), data_.root());
  for (const fs::path& file : files) recipe += fmt::format("{} {}\n", data_.relative(file), stampOf(file));
  return digestOf(recipe);
}

std::optional<Terrain> Bakery::find(const std::string& id) {
  const std::lock_guard lock(mutex_);
  const auto found = held_.find(id);
  if (found == held_.end()) return {};
  found->second.used = Clock::now();
  return found->second.terrain;
}

Terrain Bakery::terrainOf(const Scene& scene) { return terrainOf(scene, idOf(scene)); }

Terrain Bakery::terrainOf(const Scene& scene, const std::string& id) {
  if (std::optional<Terrain> terrain = find(id)) return *terrain;
  std::packaged_task<Terrain()> load([&] {
    Terrain terrain = readOrBake(scene, id);
    hold(id, terrain);
    return terrain;
  });
  std::unique_lock lock(mutex_);
  const auto [entry, isFirst] = underWay_.try_emplace(id, load.get_future());
  const std::shared_future<Terrain> result = entry->second;
  lock.unlock();
  if (isFirst) {
    load();
    lock.lock();
    underWay_.erase(id);
    lock.unlock();
  }
  return result.get();
}

Terrain Bakery::readOrBake(const Scene& scene, const std::string& id) {
  const fs::path folder = data_.bakes() / id;
  if (fs::exists(folder)) {
    try {
      return readLayers(folder, scene.terrain.size());
    } catch (const Error& damage) {
      log_.note(fmt::format("Baking again. {}", damage.what()));
      fs::remove_all(folder);
    }
  }
  const DraftFolder draft(data_.drafts());
  run(Job::kBake, terrainPart(scene), draft.path());
  ++bakes_;
  Terrain terrain = readLayers(draft.path(), scene.terrain.size());
  keep(draft, id);
  return terrain;
}

Bytes Bakery::fileOf(const Scene& scene, std::size_t layer) {
  const std::string id = idOf(scene);
  const fs::path file = layerFile(data_.bakes() / id, layer);
  if (!fs::exists(file)) {
    {
      const std::lock_guard lock(mutex_);
      held_.erase(id);
    }
    std::ignore = terrainOf(scene, id);
  }
  return mapFile(file);
}

void Bakery::pinOrigin(Scene& scene) {
  // A bake about the pinned origin rounds differently, so this one cannot stand in for it.
  if (originFollowsEmitter(scene)) scene.origin = terrainOf(scene).frame().origin();
}

void Bakery::checkUpload(const fs::path& file) {
  run(Job::kCheck, {.terrain = {DemSource{{file}}}}, file.parent_path());
}

Terrain Bakery::bakeOnTrial(const Scene& scene) {
  const DraftFolder draft(data_.drafts());
  run(Job::kBake, terrainPart(scene), draft.path());
  return readLayers(draft.path(), scene.terrain.size());
}

void Bakery::run(Job job, const Scene& scene, const fs::path& output) {
  freeWorkers_.acquire();
  const std::shared_ptr<void> turn(nullptr, [this](void*) { freeWorkers_.release(); });
  for (const std::string& note : runWorker(job, scene, data_, output, limits_.bakeSeconds, stop_.get_token()))
    log_.note(data_.relative(note));
}

void Bakery::keep(const DraftFolder& draft, const std::string& id) const {
  try {
    moveDurably(draft.path(), data_.bakes() / id);
  } catch (const Error&) {
    // Another service on the same folder may have been quicker.
    if (!fs::exists(data_.bakes() / id)) throw;
  }
}

void Bakery::hold(const std::string& id, const Terrain& terrain) {
  const std::lock_guard lock(mutex_);
  held_.insert_or_assign(id, Held{terrain, Clock::now()});
  std::int64_t cells = 0;
  for (const auto& entry : held_) cells += cellsOf(entry.second.terrain);
  while (cells > kMostCellsHeld) {
    const auto oldest =
        std::ranges::min_element(held_, {}, [](const auto& entry) { return entry.second.used; });
    cells -= cellsOf(oldest->second.terrain);
    held_.erase(oldest);
  }
}

void Bakery::sweep(const std::set<std::string>& idsInUse) {
  {
    const std::lock_guard lock(mutex_);
    std::erase_if(held_, [&](const auto& entry) { return Clock::now() - entry.second.used > kKeepUnused; });
  }
  removeStale(data_.bakes(), kKeepUnused, idsInUse);
  removeStale(data_.drafts(), kKeepUnused + std::chrono::duration<double>(limits_.bakeSeconds), {});
}

}  // namespace lapilli::service
