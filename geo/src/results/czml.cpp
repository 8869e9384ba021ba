// Tracks as CZML, which Cesium plays.
#include <cpl_time.h>
#include <fmt/chrono.h>

#include <cmath>
#include <regex>

#include "json_text.hpp"
#include "results/table.hpp"

namespace lapilli::geo {
namespace {

/// Microseconds since 1970, of an epoch that has passed the scene's schema.
std::int64_t microsecondsOf(const std::string& epoch) {
  std::smatch parts;
  std::regex_match(
      epoch, parts,
      std::regex(R"((\d+)-(\d+)-(\d+)(?:T(\d+):(\d+)(?::(\d+)(?:\.(\d+))?)?(?:Z|([+-])(\d\d):?(\d\d)?))?)"));
  const auto number = [&](int part) { return parts[part].matched ? std::stoi(parts[part]) : 0; };
  const std::tm time{.tm_sec = number(6),
                     .tm_min = number(5),
                     .tm_hour = number(4),
                     .tm_mday = number(3),
                     .tm_mon = number(2) - 1,
                     .tm_year = number(1) - 1900};
  const int zone = (parts[8] == "-" ? -60 : 60) * (60 * number(9) + number(10));
  return (CPLYMDHMSToUnixTime(&time) - zone) * 1'000'000 +
         std::stoi((parts[7].str() + "000000").substr(0, 6));
}

class CzmlWriter final : public TrackGatherer {
 public:
  CzmlWriter(TableHeading heading, OutputFile& file)
      : heading_(std::move(heading)),
        file_(file),
        epoch_(microsecondsOf(heading_.epoch.empty() ? "2000-01-01" : heading_.epoch)) {
    const Json clock{{"interval", intervalOf(0, heading_.until)},
                     {"currentTime", timeOf(0)},
                     {"multiplier", 1},
                     {"range", "LOOP_STOP"}};
    file_.write(
        "[" +
        Json{{"id", "document"}, {"name", "Lapilli tracks"}, {"version", "1.0"}, {"clock", clock}}.dump());
  }

 private:
  [[nodiscard]] std::string timeOf(double seconds) const {
    const std::int64_t microseconds = epoch_ + std::llround(seconds * 1e6);
    const std::int64_t fraction = (microseconds % 1'000'000 + 1'000'000) % 1'000'000;
    return fmt::format("{:%Y-%m-%dT%H:%M:%S}.{:06}Z",
                       fmt::gmtime(static_cast<std::time_t>((microseconds - fraction) / 1'000'000)),
                       fraction);
  }

  [[nodiscard]] std::string intervalOf(double from, double to) const {
    return timeOf(from) + "/" + timeOf(to);
  }

  void addTrack(std::span<const Row> points) override {
    const std::size_t place = kTracks.placeColumn();
    std::vector<double> samples;
    for (const Row& point : points) {
      for (const std::size_t column : {std::size_t{0}, place, place + 1, place + 2})
        samples.push_back(kTracks.columns[column].rounded(point.values[column]));
    }
    const std::string name = fmt::format("{}/{}", heading_.emitters[points[0].emitter], points[0].id);
    const Json color{{"rgba", {255, 140, 50, 255}}};
    const Json packet{{"id", name},
                      {"name", name},
                      // The whole path stays on show once its particle has ended.
                      {"availability", intervalOf(samples[0], heading_.until)},
                      {"position", {{"epoch", timeOf(0)}, {"cartographicDegrees", samples}}},
                      {"point", {{"pixelSize", 6}, {"color", color}}},
                      {"path",
                       {{"width", 1.5},
                        {"leadTime", 0},
                        {"trailTime", heading_.until},
                        {"material", {{"solidColor", {{"color", color}}}}}}}};
    file_.write(",\n" + packet.dump(-1, ' ', false, Json::error_handler_t::replace));
  }

  void finish() override { file_.write("]\n"); }

  TableHeading heading_;
  OutputFile& file_;
  std::int64_t epoch_;
};

}  // namespace

std::unique_ptr<TableWriter> writeCzml(const TableHeading& heading, OutputFile& file) {
  return std::make_unique<CzmlWriter>(heading, file);
}

}  // namespace lapilli::geo
