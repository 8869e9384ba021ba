#include "store.hpp"

#include <fcntl.h>
#include <fmt/format.h>

#include <lapilli/core/cost.hpp>
#include <lapilli/core/scene_file.hpp>

#include "digest.hpp"
#include "scene_clock.hpp"
#include "target.hpp"

namespace lapilli::service {
namespace {

/// The same in every process.
std::uint32_t slotOf(const std::string& name) { return std::stoul(digestOf(name).substr(0, 7), nullptr, 16); }

Refusal unreadable(const Problem& fault) {
  Problem problem = fault;
  problem.cause = "The stored file is not a scene that can be served. " + problem.cause;
  problem.remedy += problem.remedy.empty() ? "Mend or replace it." : " Or replace it.";
  return {409, problem};
}

Refusal missing(const std::string& name) {
  return {404,
          {.cause = fmt::format("There is no scene \"{}\".", name), .remedy = "GET /v1/scenes lists them."}};
}

/// A file that does not parse has no tag, so a writer who states a condition cannot have seen it.
void checkSeen(const Condition& condition, const std::optional<Problem>& fault) {
  if (!fault || (!condition.match && !condition.noneMatch)) return;
  throw Refusal(412, {.place = condition.match ? "If-Match" : "If-None-Match",
                      .cause = "Someone has written a file of that name which cannot be served.",
                      .remedy = "Mend it, or leave the header out to overwrite it."});
}

}  // namespace

void Condition::check(const Version* current) const {
  if (match && (current == nullptr || !listsEtag(*match, current->etag))) {
    throw Refusal(412, {.place = "If-Match",
                        .cause = "The scene has changed since that version.",
                        .remedy = "Read it again, and make the change on what is there now."});
  }
  if (noneMatch && current != nullptr && listsEtag(*noneMatch, current->etag))
    throw Refusal(412, {.place = "If-None-Match", .cause = "The scene is there already."});
}

/// Keeps other threads, and other services on the same folder, from writing one scene.
class SceneStore::WriteLock {
 public:
  WriteLock(SceneStore& store, const std::string& name)
      : threads_(store.mutexOf(name)), file_(openLocks(store.data_)) {
    const flock byte{.l_type = F_WRLCK, .l_whence = SEEK_SET, .l_start = slotOf(name), .l_len = 1};
    if (fcntl(file_.number(), F_OFD_SETLKW, &byte) != 0) {
      throw failure({.cause = "The data folder's file system cannot lock files.",
                     .remedy = "Choose another folder, or mount it with locking."});
    }
  }

 private:
  static Descriptor openLocks(const DataFolder& data) {
    makeFolder(data.locks().parent_path());
    return {data.locks(), O_RDWR | O_CREAT};
  }

  std::lock_guard<std::mutex> threads_;
  Descriptor file_;
};

SceneStore::SceneStore(const DataFolder& data, const Bakery& bakery, const Limits& limits, Log& log,
                       Listener listener)
    : data_(data), bakery_(bakery), limits_(limits), log_(log), listener_(std::move(listener)) {
  rescan();
}

std::mutex& SceneStore::mutexOf(const std::string& name) {
  return nameMutexes_[slotOf(name) % nameMutexes_.size()];
}

SceneStore::Entry SceneStore::entryOf(const std::string& name) const {
  const std::lock_guard lock(entriesMutex_);
  const auto found = entries_.find(name);
  return found == entries_.end() ? Entry() : found->second;
}

VersionPtr SceneStore::find(const std::string& name) const {
  const std::lock_guard lock(entriesMutex_);
  const auto found = entries_.find(name);
  return found == entries_.end() ? nullptr : found->second.version;
}

VersionPtr SceneStore::require(const std::string& name) const {
  if (VersionPtr version = find(name)) return version;
  const Entry entry = entryOf(name);
  throw entry.fault ? unreadable(*entry.fault) : missing(name);
}

std::vector<VersionPtr> SceneStore::all() const {
  const std::lock_guard lock(entriesMutex_);
  std::vector<VersionPtr> versions;
  for (const auto& [name, entry] : entries_) {
    if (entry.version) versions.push_back(entry.version);
  }
  return versions;
}

VersionPtr SceneStore::put(const std::string& name, const Condition& condition, Scene scene, bool& created) {
  const WriteLock lock(*this, name);
  const Entry entry = reload(name);
  const VersionPtr& current = entry.version;
  checkSeen(condition, entry.fault);
  condition.check(current.get());
  created = !current;
  if (created && std::ssize(all()) >= limits_.scenes) {
    throw Refusal(422, {.cause = fmt::format("The service has its limit of {} scenes.", limits_.scenes),
                        .remedy = "Delete one, or raise --max-scenes."});
  }
  if (!scene.epoch) scene.epoch = current ? current->scene.epoch : isoTime(std::chrono::system_clock::now());
  return write(name, std::move(scene));
}

VersionPtr SceneStore::edit(const std::string& name, const Condition& condition,
                            const std::function<Scene(const Version&)>& change) {
  const WriteLock lock(*this, name);
  const Entry entry = reload(name);
  // Someone is editing the file by hand, and the last good version would overwrite their work.
  if (entry.fault) throw unreadable(*entry.fault);
  if (!entry.version) throw missing(name);
  condition.check(entry.version.get());
  return write(name, change(*entry.version));
}

void SceneStore::remove(const std::string& name, const Condition& condition) {
  const WriteLock lock(*this, name);
  const Entry entry = reload(name);
  // A JSON file that never was a scene is not the service's to delete.
  if (!entry.version) throw missing(name);
  checkSeen(condition, entry.fault);
  condition.check(entry.version.get());
  removeDurably(data_.scene(name));
  if (fs::exists(data_.importRecord(name))) removeDurably(data_.importRecord(name));
  publish(name, {});
}

void SceneStore::checkLimits(const Scene& scene) const {
  const double alive = mostAlive(scene);
  if (alive <= limits_.particles) return;
  throw Refusal(422, {scene.file, "emitters",
                      fmt::format("Up to {:.0f} particles would be alive at once, and the limit is {:.0f}.",
                                  alive, limits_.particles),
                      "Lower the rate, the bursts or the lifetime, or raise --max-particles."});
}

std::string SceneStore::terrainIdOf(const Scene& scene) const {
  try {
    return scene.terrain.empty() ? "" : bakery_.idOf(scene);
  } catch (const std::runtime_error&) {
    // Whoever asks for the terrain is told why.
    return "";
  }
}

VersionPtr SceneStore::versionOf(const std::string& name, Scene scene) const {
  scene.file = name;
  data_.findUploads(scene);
  assets_.load(scene);
  Version version{.name = name, .text = formatScene(scene, data_.root())};
  checkLimits(scene);
  if (version.text.size() > kMaxSceneBytes) {
    throw Refusal(
        422, {.file = name,
              .cause = fmt::format("The stored scene would be over the limit of {} bytes.", kMaxSceneBytes),
              .remedy = "Split it into several, or start the service with a shorter --history."});
  }
  version.etag = '"' + digestOf(version.text) + '"';
  version.terrainId = terrainIdOf(scene);
  version.epoch = unixSecondsOf(scene.epoch.value());
  version.scene = std::move(scene);
  return std::make_shared<const Version>(std::move(version));
}

VersionPtr SceneStore::write(const std::string& name, Scene scene) {
  VersionPtr version = versionOf(name, std::move(scene));
  writeDurably(data_.scene(name), version->text);
  publish(name, {version, stampOf(data_.scene(name)), digestOf(version->text)});
  return version;
}

SceneStore::Entry SceneStore::reload(const std::string& name) {
  const fs::path file = data_.scene(name);
  Entry entry = entryOf(name);
  entry.stamp = stampOf(file);
  try {
    if (entry.stamp.empty()) {
      entry = {};
    } else if (!data_.holds(file) || !fs::is_regular_file(file)) {
      throw badInput({.cause = "It is not a file in the data folder."});
    } else if (const std::string text = readFile(file, kMaxSceneBytes); digestOf(text) != entry.fileDigest) {
      entry.fileDigest = digestOf(text);
      Scene scene = parseScene(text, data_.root(), name);
      // Every service that reads the file agrees on this time, and the file stays as it was typed.
      if (!scene.epoch) scene.epoch = isoTime(std::chrono::file_clock::to_sys(fs::last_write_time(file)));
      entry.version = versionOf(name, std::move(scene));
      entry.fault.reset();
    }
  } catch (const Error& error) {
    entry.fileDigest.clear();
    if (!entry.fault || entry.fault->cause != error.problem().cause)
      log_.note(fmt::format("{}.json is not served as it stands. {}", name, data_.relative(error.what())));
    entry.fault = error.problem();
  }
  publish(name, entry);
  return entry;
}

void SceneStore::publish(const std::string& name, const Entry& entry) {
  // Held to the end, so that a large scene is not freed under the lock that readers take.
  const VersionPtr before = find(name);
  {
    const std::lock_guard lock(entriesMutex_);
    if (entry.stamp.empty()) {
      entries_.erase(name);
    } else {
      entries_[name] = entry;
    }
  }
  if (entry.version != before) listener_(name);
}

void SceneStore::rescan() {
  std::set<std::string> names;
  for (const fs::path& file : fs::directory_iterator(data_.root())) {
    if (file.extension() == ".json" && isName(file.stem().string())) names.insert(file.stem());
  }
  {
    const std::lock_guard lock(entriesMutex_);
    for (const auto& entry : entries_) names.insert(entry.first);
  }
  for (const std::string& name : names) {
    if (stampOf(data_.scene(name)) == entryOf(name).stamp) continue;
    // A writer reloads for itself, and may be waiting for a bake.
    if (const std::unique_lock lock(mutexOf(name), std::try_to_lock); lock) reload(name);
  }
}

void SceneStore::retryFaults() {
  std::vector<std::string> names;
  {
    const std::lock_guard lock(entriesMutex_);
    for (const auto& [name, entry] : entries_) {
      if (entry.fault) names.push_back(name);
    }
  }
  for (const std::string& name : names) {
    const std::lock_guard lock(mutexOf(name));
    reload(name);
  }
}

void SceneStore::recheckTerrain() {
  for (const VersionPtr& version : all()) {
    if (version->scene.terrain.empty()) continue;
    Scene part = terrainPart(version->scene);
    data_.findUploads(part);
    if (terrainIdOf(part) == version->terrainId) continue;
    const std::lock_guard lock(mutexOf(version->name));
    Entry entry = entryOf(version->name);
    if (!entry.version) continue;
    entry.version = versionOf(version->name, entry.version->scene);
    publish(version->name, entry);
  }
}

}  // namespace lapilli::service
