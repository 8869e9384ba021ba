#include "results/table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <lapilli/core/error.hpp>
#include <lapilli/core/scene_path.hpp>

#include "text.hpp"

namespace lapilli::geo {
namespace {

using Kind = Column::Kind;

constexpr Column kLon{"lon", Kind::kFixed, 1e10};
constexpr Column kLat{"lat", Kind::kFixed, 1e10};
constexpr Column kTime{"time", Kind::kFixed, 1e6};

constexpr std::array<Column, 11> kParticleColumns{{{"east"},
                                                   {"north"},
                                                   {"up"},
                                                   {"v_east"},
                                                   {"v_north"},
                                                   {"v_up"},
                                                   {"age", Kind::kFixed, 1e6},
                                                   {"state", Kind::kState},
                                                   kLon,
                                                   kLat,
                                                   {"height"}}};
constexpr std::array<Column, 9> kImpactColumns{
    {kTime, {"east"}, {"north"}, {"up"}, kLon, kLat, {"height"}, {"speed"}, {"energy", Kind::kSignificant}}};
constexpr std::array<Column, 7> kRestColumns{
    {{"east"}, {"north"}, {"up"}, kLon, kLat, {"height"}, {"mass", Kind::kSignificant}}};
constexpr std::array<Column, 7> kTrackColumns{{kTime, {"east"}, {"north"}, {"up"}, kLon, kLat, {"height"}}};

}  // namespace

const Listing kParticles{"particles", kParticleColumns};
const Listing kImpacts{"impacts", kImpactColumns};
const Listing kRests{"rests", kRestColumns};
const Listing kTracks{"tracks", kTrackColumns};

double Column::rounded(double value) const {
  // Adding 0 turns -0 into 0.
  if (kind != Kind::kSignificant) return std::round(value * unitsInOne) / unitsInOne + 0.0;
  std::array<char, 32> text{};
  std::from_chars(text.data(), std::to_chars(text.begin(), text.end(), static_cast<float>(value)).ptr, value);
  return value;
}

std::size_t Listing::placeColumn() const {
  return std::ranges::find(columns, std::string_view("lon"), &Column::name) - columns.begin();
}

void requireExtension(const std::filesystem::path& path, const std::vector<std::string>& extensions) {
  if (std::ranges::find(extensions, extensionOf(path)) != extensions.end()) return;
  throw badInput({path.string(), "", "The name does not tell a format that Lapilli writes this in.",
                  fmt::format("End it in {}.", joined(extensions, " or "))});
}

std::unique_ptr<TableWriter> writeTable(const TableHeading& heading, OutputFile& file) {
  std::vector<std::string> formats{".csv", ".gpkg", ".geojson"};
  if (heading.listing == &kTracks) formats.emplace_back(".czml");
  requireExtension(file.target(), formats);
  const std::string format = extensionOf(file.target());
  if (format == ".csv") return writeCsv(heading, [&file](std::string_view text) { file.write(text); });
  return format == ".czml" ? writeCzml(heading, file) : writeFeatures(heading, file);
}

std::unique_ptr<TableReader> readTable(const TableHeading& heading, const std::filesystem::path& path) {
  return extensionOf(path) == ".csv" ? readCsv(heading, path) : readFeatures(heading, path);
}

void TrackGatherer::add(std::span<const Row> rows) {
  for (const Row& row : rows) {
    if (!points_.empty() && (row.id != points_[0].id || row.emitter != points_[0].emitter)) {
      addTrack(points_);
      points_.clear();
    }
    points_.push_back(row);
  }
}

void TrackGatherer::close() {
  if (!points_.empty()) addTrack(points_);
  finish();
}

}  // namespace lapilli::geo
