#include <fmt/format.h>

#include <lapilli/core/scene_file.hpp>
#include <lapilli/core/scene_path.hpp>
#include <lapilli/geo/output_names.hpp>
#include <lapilli/geo/results.hpp>
#include <list>
#include <numeric>

#include "checksum.hpp"
#include "results/deposit_files.hpp"
#include "results/part.hpp"
#include "results/zones.hpp"

namespace lapilli {

using namespace geo;
namespace fs = std::filesystem;

namespace {

void requireMergeable(const ResultFiles& files) {
  if (!files.map.empty() || !files.zoneTable.empty()) {
    throw badInput({.cause = "A map or a zone table of one shard cannot be merged.",
                    .remedy = "Write a deposit, and ask merge for them."});
  }
  if (!files.tracks.empty() && files.tracks != "-" && extensionOf(files.tracks) != ".csv") {
    throw badInput({files.tracks.string(), "", "A shard writes tracks only as CSV.",
                    "End it in .csv; merge turns the parts into any format."});
  }
}

/// The scene's text, less what differs between machines that run the same scene.
std::string checksumOf(Scene scene) {
  scene.terrain.clear();
  scene.camera.reset();
  forEachAsset(scene, [](Asset& asset) {
    if (asset.bytes) asset.path = Checksum().add(*asset.bytes).text() + asset.path.extension().string();
  });
  return Checksum().add(formatScene(scene, {})).text();
}

/// A table on its way to a file or to the stream.
struct Table {
  TableHeading heading;
  std::optional<OutputFile> file;
  std::optional<OutputFile> record;
  std::unique_ptr<TableWriter> writer;
  std::vector<Row> rows;
};

}  // namespace

struct Results::Impl {
  Terrain terrain;
  RunSettings settings;
  PartRecord record;
  std::vector<std::size_t> ranks;  ///< Each emitter's place in the order of names.
  std::list<Table> tables;
  Table* particles = nullptr;
  Table* impacts = nullptr;
  Table* rests = nullptr;
  Table* tracks = nullptr;
  std::optional<Zones> zones;
  std::optional<OutputFile> zoneTable;
  std::optional<Deposit> deposit;
  std::optional<DepositFiles> depositFiles;

  Table* open(const Listing& listing, const fs::path& path, const ResultFiles& files) {
    if (path.empty()) return nullptr;
    Table& table = tables.emplace_back();
    table.heading = record.heading;
    table.heading.listing = &listing;
    if (path == "-") {
      table.writer = writeCsv(table.heading, files.stream);
      return &table;
    }
    table.writer = writeTable(table.heading, table.file.emplace(path));
    if (settings.shard && fs::is_regular_file(table.file->path()))
      table.record.emplace(fs::path(path) += kRecordSuffix);
    return &table;
  }

  void addImpacts(std::span<const Fate> fates) {
    std::vector<Point> lonLats;
    std::vector<double> energies;
    std::vector<double> times;
    for (const Fate& fate : fates) {
      if (!fate.impact) continue;
      const auto& [time, at, speed, energy] = *fate.impact;
      const Geodetic place = terrain.frame().toGeodetic(at);
      lonLats.push_back({place.lon, place.lat});
      energies.push_back(energy);
      times.push_back(time);
      if (impacts != nullptr)
        impacts->rows.push_back(
            {ranks[fate.emitter],
             fate.id,
             {time, at.east, at.north, at.up, place.lon, place.lat, place.height, speed, energy}});
    }
    record.summary.impacts = record.summary.impacts.value_or(0) + std::ssize(times);
    if (zones) zones->count(lonLats, energies, record.summary.zones);
    if (deposit) deposit->addImpacts(std::move(lonLats), energies, times);
  }

  void addRests(std::span<const Fate> fates) {
    std::vector<Point> lonLats;
    std::vector<double> masses;
    for (const Fate& fate : fates) {
      if (!fate.stopped) continue;
      const Enu& at = fate.position;
      const Geodetic place = terrain.frame().toGeodetic(at);
      lonLats.push_back({place.lon, place.lat});
      masses.push_back(fate.mass);
      if (rests != nullptr)
        rests->rows.push_back({ranks[fate.emitter],
                               fate.id,
                               {at.east, at.north, at.up, place.lon, place.lat, place.height, fate.mass}});
    }
    if (deposit) deposit->addRests(std::move(lonLats), masses);
  }

  void addParticles(std::span<const Fate> fates) {
    for (const Fate& fate : fates) {
      if (!fate.alive()) continue;
      const Enu& at = fate.position;
      const Enu& velocity = fate.velocity;
      const Geodetic place = terrain.frame().toGeodetic(at);
      particles->rows.push_back({ranks[fate.emitter],
                                 fate.id,
                                 {at.east, at.north, at.up, velocity.east, velocity.north, velocity.up,
                                  std::max(settings.until - fate.birth, 0.0), static_cast<double>(fate.state),
                                  place.lon, place.lat, place.height}});
    }
  }

  void writeRows() {
    for (Table& table : tables) {
      table.writer->add(table.rows);
      table.rows.clear();
    }
  }
};

Results::Results(const Scene& scene, const Terrain& terrain, const RunSettings& settings,
                 const ResultFiles& files)
    : impl_(new Impl{terrain, settings}) {
  std::vector paths{files.particles, files.impacts, files.rests,    files.tracks,
                    files.deposit,   files.map,     files.zoneTable};
  requireNotInputsOf(scene, paths);
  paths.push_back(settings.zones);
  requireDistinct(paths);
  if (settings.shard) requireMergeable(files);
  Impl& self = *impl_;
  PartRecord& record = self.record;
  std::vector<std::string>& names = record.heading.emitters;
  for (const Emitter& emitter : scene.emitters) names.push_back(emitter.name);
  std::ranges::sort(names);
  for (const Emitter& emitter : scene.emitters)
    self.ranks.push_back(std::ranges::lower_bound(names, emitter.name) - names.begin());
  record.heading.epoch = scene.epoch.value_or("");
  record.heading.until = record.summary.time = settings.until;

  if (!settings.zones.empty()) record.summary.zones = self.zones.emplace(settings.zones).tallies();
  if (!files.zoneTable.empty()) {
    if (!self.zones)
      throw badInput({files.zoneTable.string(), "", "A zone table needs zones.", "Name a file of polygons."});
    requireExtension(files.zoneTable, {".csv"});
    self.zoneTable.emplace(files.zoneTable);
  }
  if (!files.deposit.empty() || !files.map.empty()) {
    self.depositFiles.emplace(files.deposit, files.map);
    self.deposit.emplace(MapGrid::covering(terrain, settings.depositCell));
  }
  self.particles = self.open(kParticles, files.particles, files);
  self.impacts = self.open(kImpacts, files.impacts, files);
  self.rests = self.open(kRests, files.rests, files);
  self.tracks = self.open(kTracks, files.tracks, files);
  if (needImpacts()) record.summary.impacts = 0;

  if (!settings.shard) return;
  record.shard = *settings.shard;
  record.run = {{"version of Lapilli", LAPILLI_VERSION},
                {"scene", checksumOf(scene)},
                {kTerrainAspect, Checksum().add(terrain).text()},
                {"end time", fmt::format("{}", settings.until)},
                {"back end", settings.backend},
                {"cell size", fmt::format("{}", settings.depositCell.value_or(0))},
                {"number of tracks", fmt::format("{}", settings.trackCount)},
                {"set of zones", self.zones ? self.zones->checksum() : ""}};
}

Results::~Results() = default;

bool Results::needImpacts() const { return impl_->impacts != nullptr || impl_->deposit || impl_->zones; }

void Results::add(std::span<const Fate> fates) {
  Impl& self = *impl_;
  for (const Fate& fate : fates) ++self.record.summary.byState[static_cast<std::size_t>(fate.state)];
  if (needImpacts()) self.addImpacts(fates);
  if (self.rests != nullptr || self.deposit) self.addRests(fates);
  if (self.particles != nullptr) self.addParticles(fates);
  self.writeRows();
}

void Results::add(std::span<const Track> tracks) {
  Impl& self = *impl_;
  if (self.tracks == nullptr) return;
  for (const Track& track : tracks) {
    for (const auto& [time, at] : track.points) {
      const Geodetic place = self.terrain.frame().toGeodetic(at);
      self.tracks->rows.push_back({self.ranks[track.emitter],
                                   track.id,
                                   {time, at.east, at.north, at.up, place.lon, place.lat, place.height}});
    }
    self.writeRows();
  }
}

Summary Results::finish(std::int64_t born) {
  Impl& self = *impl_;
  Summary& summary = self.record.summary;
  summary.born = born;
  summary.pastIsKnown =
      std::accumulate(summary.byState.begin(), summary.byState.end(), std::int64_t{0}) == born;
  for (Table& table : self.tables) {
    table.writer->close();
    if (!table.record) continue;
    PartRecord record = self.record;
    record.heading = table.heading;
    record.content = Checksum::ofFile(table.file->path());
    table.record->write(record.text() + '\n');
  }
  if (self.deposit)
    self.depositFiles->write(*self.deposit, summary.time, self.settings.shard ? self.record.text() : "",
                             &self.terrain);
  if (self.zoneTable) writeZoneTable(summary.zones, *self.zoneTable);

  for (Table& table : self.tables) {
    if (table.file) table.file->commit();
    if (table.record) table.record->commit();
  }
  if (self.depositFiles) self.depositFiles->commit();
  if (self.zoneTable) self.zoneTable->commit();
  return summary;
}

}  // namespace lapilli
