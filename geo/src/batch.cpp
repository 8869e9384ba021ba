#include <fmt/format.h>
#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include <lapilli/core/error.hpp>
#include <lapilli/core/output_file.hpp>
#include <lapilli/core/scene_path.hpp>
#include <lapilli/geo/batch.hpp>
#include <lapilli/geo/sites.hpp>
#include <map>
#include <mutex>
#include <set>

#include "gdal_access.hpp"
#include "json_text.hpp"
#include "mosaic.hpp"
#include "reference.hpp"
#include "text.hpp"

namespace lapilli {
namespace {

namespace fs = std::filesystem;
using Status = BatchItem::Status;

struct Task {
  BatchItem item;
  BakeOptions options;
  std::string place;  ///< In the sites file, for messages.
};

/// A name that stays in its folder and is no hidden file or option, on any common file system.
std::string safeName(std::string name) {
  for (char& letter : name) {
    const bool control = static_cast<unsigned char>(letter) < ' ' || letter == '\x7f';
    if (control || std::string_view("/\\:*?\"<>|").find(letter) != std::string_view::npos) letter = '_';
  }
  for (std::size_t i = 0; i < name.size() && (name[i] == '.' || name[i] == '-'); ++i) name[i] = '_';
  return name;
}

std::vector<Task> siteTasks(const Batch& batch, const fs::path& sitesPath) {
  if (batch.source.options.origin) {
    throw badInput({.cause = "Each site is its own origin.", .remedy = "Leave out --origin."});
  }
  std::vector<Task> tasks;
  for (Site& site : readSites(sitesPath)) {
    if (site.name.empty()) site.name = fmt::format("site-{}", tasks.size() + 1);
    Task task{{site.name, safeName(site.name)},
              batch.source.options,
              fmt::format("{}: {}: ", sitesPath.string(), site.place)};
    task.options.origin = {site.lon, site.lat};
    if (site.size) task.options.size = site.size;
    if (site.resolution) task.options.resolution = site.resolution;
    if (site.problem) task.item.error = task.place + site.problem->cause + " " + site.problem->remedy;
    tasks.push_back(std::move(task));
  }
  return tasks;
}

std::string stemOf(const fs::path& path) {
  const std::string extension = extensionOf(path);
  return (extension == ".zip" || extension == ".gz" ? path.stem() : path).stem().string();
}

/// An earlier batch's heightfield, or a deposit that was found in a folder.
bool isOurOutput(const std::string& file, const Batch& batch) {
  std::error_code missing;
  try {
    const geo::GdalScope gdal;
    const geo::Dataset dataset = geo::openRaster(file);
    if (geo::isDeposit(dataset.get())) return !geo::isNamedIn(batch.source, file);
    return geo::isHeightfield(dataset.get()) &&
           fs::equivalent(fs::absolute(file).parent_path(), batch.folder, missing);
  } catch (const Error&) {
    return false;
  }
}

std::vector<Task> fileTasks(const Batch& batch) {
  geo::checkReferenceOptions(batch.source.options);
  std::vector<std::string> files = listDemFiles(batch.source.paths);
  tbb::parallel_for(std::size_t{0}, files.size(), [&](std::size_t i) {
    if (isOurOutput(files[i], batch)) files[i].clear();
  });
  std::erase(files, "");
  std::map<std::string, int> namesakes;
  for (const std::string& file : files) ++namesakes[geo::lowerCase(stemOf(file))];
  std::vector<Task> tasks;
  const std::vector<BakeOptions> options = geo::optionsForEach(files, batch.source.options);
  for (const fs::path file : files) {
    std::string name = stemOf(file);
    if (namesakes[geo::lowerCase(name)] > 1) {
      name = fmt::format("{}_{}", fs::absolute(file).lexically_normal().parent_path().filename().string(),
                         file.filename().string());
      std::ranges::replace(name, '.', '_');
    }
    tasks.push_back({{file.string(), safeName(name)}, options[tasks.size()]});
  }
  return tasks;
}

BakeOutput outputOf(const Batch& batch, const BatchItem& item) {
  return {batch.folder / item.file, batch.format, batch.preview};
}

/// Every shard does this for all tasks, so that they agree on who has a name.
void claimFileNames(const Batch& batch, std::vector<Task>& tasks) {
  constexpr std::size_t kLongestName = 200;
  std::set<fs::path> sources;
  std::error_code ignored;
  for (const Task& task : tasks) {
    if (!batch.sites) sources.insert(fs::weakly_canonical(task.item.name, ignored));
  }
  std::set<std::string> taken;
  for (Task& task : tasks) {
    BatchItem& item = task.item;
    if (item.error.empty() && item.file.size() > kLongestName) {
      item.error = fmt::format("{}The name is over the limit of {} bytes.", task.place, kLongestName);
    }
    item.file += extensionOf(batch.format);
    for (const fs::path& path : outputOf(batch, item).paths()) {
      if (!item.error.empty()) break;
      // Some file systems ignore case.
      if (!taken.insert(geo::lowerCase(path.filename().string())).second) {
        item.error = fmt::format("{}An earlier item is also written to {}. Rename one.", task.place,
                                 path.filename().string());
      } else if (!sources.empty() && sources.contains(fs::weakly_canonical(path, ignored))) {
        item.error = fmt::format("{}: The output would replace a DEM. Choose another folder.", path.string());
      }
    }
  }
}

void run(Task& task, const Batch& batch, const Dem* shared) {
  BatchItem& item = task.item;
  if (!item.error.empty()) return;
  try {
    std::optional<Dem> own;
    const Dem& dem = shared != nullptr ? *shared : own.emplace(DemSource{{item.name}, task.options});
    const BakeOutput output = outputOf(batch, item);
    const bool current = isUpToDate(dem, task.options, output);
    if (!current) item.notes = bakeToFile(dem, task.options, output).notes;
    item.status = current ? Status::kUpToDate : Status::kBaked;
  } catch (const std::exception& error) {
    item.error = task.place + error.what();
  }
}

std::string manifestOf(const Batch& batch, const std::vector<BatchItem>& items) {
  constexpr std::array kStatusNames{"baked", "up_to_date", "failed"};
  geo::Json manifest;
  manifest["shard"] = fmt::format("{}/{}", batch.shardIndex, batch.shardCount);
  for (const Status status : {Status::kBaked, Status::kUpToDate, Status::kFailed}) {
    manifest[kStatusNames[static_cast<int>(status)]] = std::ranges::count(items, status, &BatchItem::status);
  }
  geo::Json& entries = manifest["items"] = geo::Json::array();
  for (const BatchItem& item : items) {
    geo::Json& entry = entries.emplace_back();
    entry["name"] = item.name;
    entry["status"] = kStatusNames[static_cast<int>(item.status)];
    entry[item.status == Status::kFailed ? "error" : "file"] =
        item.status == Status::kFailed ? item.error : item.file;
    if (!item.notes.empty()) entry["notes"] = item.notes;
  }
  return geo::textOf(manifest);
}

}  // namespace

BatchResult runBatch(const Batch& batch, const BatchProgress& progress) {
  if (batch.shardIndex < 0 || batch.shardIndex >= batch.shardCount) {
    throw badInput({.cause = fmt::format("There is no shard {} of {}.", batch.shardIndex, batch.shardCount)});
  }
  std::vector<Task> all = batch.sites ? siteTasks(batch, *batch.sites) : fileTasks(batch);
  claimFileNames(batch, all);
  std::vector<Task> tasks;
  for (std::size_t i = batch.shardIndex; i < all.size(); i += batch.shardCount)
    tasks.push_back(std::move(all[i]));
  const std::unique_ptr<Dem> shared = batch.sites ? std::make_unique<Dem>(batch.source) : nullptr;

  std::error_code error;
  fs::create_directories(batch.folder, error);
  if (error) {
    throw badInput({.file = batch.folder.string(),
                    .cause = fmt::format("The output folder cannot be made: {}.", error.message()),
                    .remedy = "Name a folder that you may write to."});
  }
  const std::string shard =
      batch.shardCount > 1 ? fmt::format("-{}-of-{}", batch.shardIndex, batch.shardCount) : "";
  OutputFile manifest(batch.folder / fmt::format("manifest{}.json", shard));

  std::mutex reporting;
  std::size_t done = 0;
  tbb::parallel_for(std::size_t{0}, tasks.size(), [&](std::size_t i) {
    // A thread that waits within one bake must not start another, or their memory would pile up.
    tbb::this_task_arena::isolate([&] { run(tasks[i], batch, shared.get()); });
    const std::lock_guard lock(reporting);
    if (progress) progress(tasks[i].item, ++done, tasks.size());
  });

  BatchResult result{.manifestPath = manifest.target()};
  for (Task& task : tasks) result.items.push_back(std::move(task.item));
  result.manifest = manifestOf(batch, result.items);
  manifest.write(result.manifest);
  manifest.commit();
  return result;
}

}  // namespace lapilli
