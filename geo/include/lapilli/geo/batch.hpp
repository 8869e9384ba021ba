#pragma once

#include <functional>
#include <lapilli/geo/bake_output.hpp>

namespace lapilli {

/// Many bakes into one folder.
struct Batch {
  DemSource source;                            ///< Its options hold wherever a site has none of its own.
  std::optional<std::filesystem::path> sites;  ///< One bake a site; if absent, one a file of `source`.
  std::filesystem::path folder;
  BakeFormat format = BakeFormat::kTif;
  bool preview = false;
  int shardIndex = 0;  ///< Only every `shardCount`th item is done, starting with this one.
  int shardCount = 1;
};

struct BatchItem {
  enum class Status { kBaked, kUpToDate, kFailed };

  std::string name;  ///< The site's, or the DEM's path.
  std::string file;  ///< Within the folder.
  Status status = Status::kFailed;
  std::string error;
  std::vector<std::string> notes;
};

struct BatchResult {
  std::vector<BatchItem> items;
  std::filesystem::path manifestPath;
  std::string manifest;  ///< Its JSON text.
};

/// Called as each item ends, on any thread, one call at a time.
using BatchProgress = std::function<void(const BatchItem& item, std::size_t done, std::size_t total)>;

/// Bakes on all cores, skips what is up to date, carries on past items that fail, and writes a manifest.
[[nodiscard]] BatchResult runBatch(const Batch& batch, const BatchProgress& progress = {});

}  // namespace lapilli
