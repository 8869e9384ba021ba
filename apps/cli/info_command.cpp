#include <fmt/format.h>
#include <fmt/ranges.h>

#include <lapilli/core/camera.hpp>
#include <lapilli/core/framing.hpp>
#include <lapilli/core/placement.hpp>
#include <lapilli/core/scene_file.hpp>
#include <lapilli/geo/describe.hpp>
#include <nlohmann/json.hpp>

#include "bake_options.hpp"
#include "commands.hpp"
#include "console.hpp"
#include "engine.hpp"
#include "option_values.hpp"

namespace lapilli::cli {
namespace {

using Report = nlohmann::ordered_json;

struct InfoRequest {
  std::optional<std::string> file;
  bool json = false;
  BakeOptions bake;
};

Report reportOf(const Geodetic& place) {
  return {{"lon", place.lon}, {"lat", place.lat}, {"height", place.height}};
}

Report reportOf(const Enu& point) { return {point.east, point.north, point.up}; }

Report reportOf(const Grid& grid) {
  return {{"columns", grid.columns},
          {"rows", grid.rows},
          {"resolution", {grid.cellEast, grid.cellNorth}},
          {"size", {grid.columns * grid.cellEast, grid.rows * grid.cellNorth}}};
}

Report reportOnDem(const DemSource& source) {
  const DemDescription dem = describeDem(source);
  for (const std::string& text : dem.notes) note(text);
  return {{"kind", "dem"},
          {"format", dem.format},
          {"files", dem.provenance.files.size()},
          {"crs", dem.provenance.crs},
          {"columns", dem.columns},
          {"rows", dem.rows},
          {"resolution", dem.resolution},
          {"center", {{"lon", dem.lon}, {"lat", dem.lat}}},
          {"bounds", {{"west", dem.west}, {"south", dem.south}, {"east", dem.east}, {"north", dem.north}}},
          {"height_unit", dem.provenance.heightUnit},
          {"declared_datum", dem.provenance.declaredDatum},
          {"applied_datum", dem.provenance.appliedDatum},
          {"lowest", dem.lowest},
          {"highest", dem.highest},
          {"nodata_share", dem.nodataShare},
          {"summit", reportOf(dem.summit)}};
}

Report reportOnHeightfield(const std::string& file) {
  const HeightfieldDescription field = describeHeightfield(file);
  Report report{{"kind", "heightfield"}, {"origin", reportOf(field.origin)}};
  report.update(reportOf(field.grid));
  report.update({{"lowest", field.lowest},
                 {"highest", field.highest},
                 {"no_ground_share", field.noGroundShare},
                 {"summit", reportOf(field.summit)}});
  if (field.geoidHeight) report["geoid_height"] = *field.geoidHeight;
  if (!field.source.empty()) report["source"] = field.source;
  if (!field.declaredDatum.empty()) report["declared_datum"] = field.declaredDatum;
  if (!field.appliedDatum.empty()) report["applied_datum"] = field.appliedDatum;
  return report;
}

/// Refuses whatever a run would refuse.
void tryToRun(const Scene& scene, const Terrain& terrain) {
  if (!stepsThroughGl(scene)) std::ignore = Overlay(scene, terrain, nullptr);
  if (!stepsThroughGl(scene) && !drawsThroughGl(scene)) return;
  try {
    std::ignore =
        Engine(scene, terrain, {}).overlay().render(frameOf({{0, -1, 0}, {}}, terrain.frame(), 0, 1, 1));
  } catch (const Error& error) {
    if (error.kind() == Error::Kind::kBadInput || stepsThroughGl(scene)) throw;
    // It may still be simulated here.
    note(error.what());
  }
}

Report reportOnScene(const std::string& file) {
  const Scene scene = readScene(file);
  const Terrain terrain = terrainOf(scene);
  tryToRun(scene, terrain);
  Report layers = Report::array();
  for (const Heightfield& layer : terrain.layers()) layers.push_back(reportOf(layer.grid()));
  Report emitters = Report::array();
  for (const Emitter& emitter : scene.emitters) {
    const Enu vent = placeEmitter(startOf(emitter.settings), terrain, file, emitter.name);
    Report entry{{"name", emitter.name}, {"enu", reportOf(vent)}};
    entry.update(reportOf(terrain.frame().toGeodetic(vent)));
    entry.update({{"rate", emitter.settings.rate}, {"bursts", emitter.bursts.size()}});
    emitters.push_back(std::move(entry));
  }
  const double time = fullSwingTime(scene);
  const Camera camera = cameraOf(scene, terrain, 16.0 / 9, 0);
  return {
      {"kind", "scene"},
      {"origin", reportOf(terrain.frame().origin())},
      {"terrain", std::move(layers)},
      {"emitters", std::move(emitters)},
      {"default_time", time},
      {"about_alive_then", std::llround(expectedAlive(scene, time))},
      {"camera",
       {{"enu", reportOf(camera.eye)}, {"look_at", reportOf(camera.lookAt)}, {"fov", camera.fovDegrees}}}};
}

Report reportOnMachine() {
  const Terrain anyGround(Heightfield({}, Grid::centred(2, 1), std::vector<float>(4)));
  std::array<bool, kBackendNames.size()> runs{};
  runs[static_cast<std::size_t>(Backend::kCpu)] = true;
  Report drawModes = Report::array({nameOf(DrawMode::kSplat)});
  Report devices = Report::array();
  for (const GlDevice& device : glDevices()) {
    Report entry{{"device", devices.size()}, {"name", device.name}, {"software", device.software}};
    try {
      const HeadlessContext context({.device = static_cast<int>(devices.size())});
      entry.update({{"renderer", context.renderer()}, {"version", context.version()}});
      // The first that works is the one that commands take.
      const bool first = drawModes.size() == 1;
      for (const Backend backend : {Backend::kMrt, Backend::kFeedback, Backend::kCompute}) {
        const std::optional<std::string> obstacle = obstacleTo(backend, context.loader());
        if (obstacle) entry["cannot_run"][std::string(nameOf(backend))] = *obstacle;
        if (!obstacle) entry["backends"].push_back(nameOf(backend));
        if (first) runs[static_cast<std::size_t>(backend)] = !obstacle;
      }
      if (first) drawModes = std::vector<std::string>(kDrawModeNames.begin() + 1, kDrawModeNames.end());
    } catch (const Error& error) {
      entry["error"] = error.what();
    }
    devices.push_back(std::move(entry));
  }
  Report backends = Report::array();
  for (std::size_t number = 0; number < runs.size(); ++number) {
    if (runs[number]) backends.push_back(kBackendNames[number]);
  }
  Engine automatic({}, anyGround, {});
  return {{"kind", "machine"},
          {"version", LAPILLI_VERSION},
          {"backends", std::move(backends)},
          {"draw_modes", std::move(drawModes)},
          {"auto",
           {{"backend", nameOf(automatic.overlay().backend())},
            {"draw", nameOf(automatic.overlay().drawMode())}}},
          {"gl_devices", std::move(devices)}};
}

Report reportOn(const InfoRequest& request) {
  if (!request.file) return reportOnMachine();
  if (looksLikeScene(*request.file)) return reportOnScene(*request.file);
  if (rasterKind(*request.file) == RasterKind::kHeightfield) return reportOnHeightfield(*request.file);
  return reportOnDem({{*request.file}, request.bake});
}

std::string asJson(const Report& value, int indent = -1) {
  return value.dump(indent, ' ', false, Report::error_handler_t::replace);
}

/// Still JSON, so that it can be pasted into a scene, but with short numbers.
std::string onOneLine(const Report& value) {
  if (value.is_number_float())
    return fmt::format("{:.10g}", std::round(value.get<double>() * 1e6) / 1e6 + 0.0);
  if (!value.is_structured()) return asJson(value);
  std::vector<std::string> parts;
  for (const auto& member : value.items()) {
    parts.push_back((value.is_object() ? asJson(member.key()) + ": " : "") + onOneLine(member.value()));
  }
  return fmt::format(fmt::runtime(value.is_object() ? "{{{}}}" : "[{}]"), fmt::join(parts, ", "));
}

std::string asText(const Report& report) {
  std::string text;
  for (const auto& member : report.items()) {
    const Report& value = member.value();
    const bool isTable = value.is_array() && !value.empty() && value[0].is_object();
    std::string label = member.key();
    for (const Report& row : isTable ? value : Report::array({value})) {
      const std::string line = onOneLine(row);
      text += fmt::format("{:<18}{}\n", std::exchange(label, ""),
                          row.is_string() ? line.substr(1, line.size() - 2) : line);
    }
  }
  return text;
}

}  // namespace

void addInfoCommand(CommandLine& commandLine) {
  const auto request = std::make_shared<InfoRequest>();
  InfoRequest& r = *request;
  Command& command =
      commandLine.add("info", "Describe and check a DEM, a heightfield, a scene or this machine");
  command.option("FILE", "FILE", "Without one, this machine's back ends",
                 [&r](const std::string& text) { r.file = text; });
  command.flag("--json", "Print JSON", r.json);
  addDemReadingOptions(command, r.bake);
  command.action([request] {
    const Report report = reportOn(*request);
    writeResult(request->json ? asJson(report, 2) + "\n" : asText(report));
    return ExitStatus::kDone;
  });
}

}  // namespace lapilli::cli
