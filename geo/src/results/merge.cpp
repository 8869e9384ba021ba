#include <fmt/format.h>

#include <fstream>
#include <lapilli/core/scene_path.hpp>
#include <lapilli/geo/output_names.hpp>
#include <lapilli/geo/results.hpp>
#include <queue>

#include "checksum.hpp"
#include "results/deposit_files.hpp"
#include "results/part.hpp"
#include "results/zones.hpp"
#include "text.hpp"

namespace lapilli {

using namespace geo;
namespace fs = std::filesystem;

namespace {

struct Part {
  fs::path path;
  PartRecord record;
};

bool isRaster(const fs::path& path) { return extensionOf(path) == ".tif" || extensionOf(path) == ".tiff"; }

Part partAt(const fs::path& path) {
  if (!fs::is_regular_file(path))
    throw badInput(
        {path.string(), "", "There is no such file.", "Check the path, and that its shard has run."});
  std::string text;
  if (isRaster(path)) {
    const GdalScope gdal;
    text = metadataOf(openRaster(path).get(), kRecordKey);
  } else {
    std::getline(std::ifstream(fs::path(path) += kRecordSuffix), text);
  }
  if (text.empty()) {
    throw badInput({path.string(), "", "It is not the output of a shard.",
                    fmt::format("Write parts with simulate --shard, and keep each table's {} file beside it.",
                                kRecordSuffix)});
  }
  Part part{path, PartRecord::parse(text, path)};
  if (!isRaster(path) &&
      (part.record.heading.listing == nullptr || Checksum::ofFile(path) != part.record.content))
    throw badInput({path.string(), "", "It has changed since its shard wrote it.", "Run its shard again."});
  return part;
}

void requireOneRun(const Part& first, const Part& other) {
  const auto differs = [&](const std::string& what) {
    return badInput({other.path.string(), "",
                     fmt::format("It is from another {} than {}.", what, first.path.string()),
                     "Merge the parts of one run."});
  };
  if (other.record.heading.listing != first.record.heading.listing) throw differs("kind of output");
  for (const auto& aspect : first.record.run) {
    if (std::ranges::find(other.record.run, aspect) == other.record.run.end()) throw differs(aspect.first);
  }
  if (other.record.shard.count != first.record.shard.count) throw differs("number of shards");
}

/// `parts` are in order of index.
void requireEachOnce(std::span<const Part> parts) {
  constexpr std::size_t kMostNamed = 20;
  const auto indexOf = [](const Part& part) { return part.record.shard.index; };
  const int count = parts[0].record.shard.count;
  if (const auto twin = std::ranges::adjacent_find(parts, {}, indexOf); twin != parts.end()) {
    throw badInput({twin[1].path.string(), "",
                    fmt::format("Shard {}/{} is repeated: {} is the same one.", indexOf(*twin), count,
                                twin->path.string()),
                    "Give each part once."});
  }
  if (std::ssize(parts) == count) return;
  std::vector<std::string> missing;
  for (int index = 0; index < count && missing.size() <= kMostNamed; ++index) {
    if (!std::ranges::binary_search(parts, index, {}, indexOf))
      missing.push_back(missing.size() < kMostNamed ? std::to_string(index) : "...");
  }
  throw badInput({.cause = fmt::format("The set is incomplete. Of {} shards, these are missing: {}.", count,
                                       joined(missing, ",")),
                  .remedy = "Run them, then merge again."});
}

std::vector<Part> partsOf(const Merge& merge) {
  std::vector<Part> parts;
  for (const fs::path& path : merge.parts) {
    // A pattern such as part* also finds the records.
    if (path.extension() == kRecordSuffix) continue;
    for (const fs::path& output : {merge.output, merge.zoneTable}) {
      std::error_code absent;
      if (fs::equivalent(path, output, absent))
        throw badInput({path.string(), "", "The output is also given as a part.", "Choose another name."});
    }
    parts.push_back(partAt(path));
    requireOneRun(parts.front(), parts.back());
  }
  if (parts.empty())
    throw badInput({.cause = "No part is given.", .remedy = "Name the shards' outputs, not their records."});
  std::ranges::stable_sort(parts, {}, [](const Part& part) { return part.record.shard.index; });
  requireEachOnce(parts);
  return parts;
}

void mergeTables(std::span<const Part> parts, const fs::path& output) {
  constexpr std::size_t kBatchRows = 1024;
  const TableHeading& heading = parts[0].record.heading;
  OutputFile file(output);
  const std::unique_ptr<TableWriter> writer = writeTable(heading, file);

  std::vector<std::unique_ptr<TableReader>> readers;
  std::vector<Row> heads(parts.size());
  const auto later = [&](std::size_t a, std::size_t b) {
    return std::pair(heads[a].emitter, heads[a].id) > std::pair(heads[b].emitter, heads[b].id);
  };
  std::priority_queue<std::size_t, std::vector<std::size_t>, decltype(later)> queue(later);
  for (std::size_t i = 0; i < parts.size(); ++i) {
    if (readers.emplace_back(readTable(heading, parts[i].path))->next(heads[i])) queue.push(i);
  }
  std::vector<Row> rows;
  while (!queue.empty()) {
    const std::size_t part = queue.top();
    queue.pop();
    rows.push_back(heads[part]);
    if (readers[part]->next(heads[part])) queue.push(part);
    if (rows.size() < kBatchRows && !queue.empty()) continue;
    writer->add(rows);
    rows.clear();
  }
  writer->close();
  file.commit();
}

void mergeDeposits(std::span<const Part> parts, const Merge& merge) {
  const PartRecord& record = parts[0].record;
  if (!merge.map.empty()) {
    const std::pair<std::string, std::string> aspect(
        kTerrainAspect, merge.terrain ? Checksum().add(*merge.terrain).text() : "");
    if (std::ranges::find(record.run, aspect) == record.run.end())
      throw badInput({merge.map.string(), "", "The map needs the terrain that the parts ran on.",
                      "Name their scene with --scene."});
  }
  DepositFiles files(merge.output, merge.map);
  std::optional<Deposit> deposit;
  for (const Part& part : parts) {
    const GdalScope gdal;
    const Dataset raster = openRaster(part.path);
    if (!deposit) deposit.emplace(MapGrid::of(raster.get()));
    deposit->addPart(raster.get(), part.path);
  }
  files.write(*deposit, record.heading.until, "", merge.terrain ? &*merge.terrain : nullptr);
  files.commit();
}

}  // namespace

Summary mergeParts(const Merge& merge) {
  requireDistinct({merge.output, merge.zoneTable, merge.map});
  const std::vector<Part> parts = partsOf(merge);
  Summary summary = parts[0].record.summary;
  for (const Part& part : std::span(parts).subspan(1)) summary.add(part.record.summary);
  std::optional<OutputFile> zoneTable;
  if (!merge.zoneTable.empty()) {
    requireExtension(merge.zoneTable, {".csv"});
    if (summary.zones.empty())
      throw badInput({merge.zoneTable.string(), "", "The parts counted no zones.", "Run them with --zones."});
    writeZoneTable(summary.zones, zoneTable.emplace(merge.zoneTable));
  }
  if (isRaster(parts[0].path)) {
    mergeDeposits(parts, merge);
  } else if (merge.map.empty()) {
    mergeTables(parts, merge.output);
  } else {
    throw badInput({merge.map.string(), "", "A map is drawn from deposits, and these parts are tables."});
  }
  if (zoneTable) zoneTable->commit();
  return summary;
}

}  // namespace lapilli
