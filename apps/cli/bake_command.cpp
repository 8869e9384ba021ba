#include <fmt/format.h>

#include <algorithm>
#include <lapilli/core/scene_path.hpp>
#include <lapilli/geo/batch.hpp>
#include <set>

#include "bake_options.hpp"
#include "commands.hpp"
#include "console.hpp"
#include "option_values.hpp"

namespace lapilli::cli {
namespace {

struct BakeRequest {
  DemSource source;
  std::filesystem::path output;
  std::optional<BakeFormat> format;
  std::optional<std::filesystem::path> sites;
  std::optional<Shard> shard;
  bool each = false;
  bool preview = false;
  bool json = false;
};

BakeOrigin parseOrigin(const std::string& text) {
  const std::vector<std::string_view> parts = split(text, ',');
  if (parts.size() != 2 && parts.size() != 3) {
    throw badInput({.cause = fmt::format("\"{}\" is not LON,LAT or LON,LAT,HEIGHT.", text),
                    .remedy = "Give degrees with a decimal point, such as 14.9934,37.751."});
  }
  BakeOrigin origin{parseNumber(parts[0]), parseNumber(parts[1])};
  if (parts.size() == 3) origin.height = parseNumber(parts[2]);
  return origin;
}

double parseMetres(const std::string& text) {
  const double metres = parseNumber(text);
  if (metres <= 0) throw badInput({.cause = fmt::format("{} is not a positive number of metres.", text)});
  return metres;
}

std::filesystem::path parseOutput(const std::string& text) {
  if (text != "-") return text;
  throw badInput({.cause = "A bake cannot go to standard output.", .remedy = "Name a file or a folder."});
}

BakeFormat formatOf(const BakeRequest& request) {
  if (request.format) return *request.format;
  const std::string extension = extensionOf(request.output.string());
  for (const BakeFormat format : {BakeFormat::kF32, BakeFormat::kR16, BakeFormat::kPng16}) {
    if (extension == lapilli::extensionOf(format)) return format;
  }
  if (extension == ".tif" || extension == ".tiff" || extension.empty()) return BakeFormat::kTif;
  throw badInput({.file = request.output.string(),
                  .cause = "The name does not tell the format.",
                  .remedy = "End it in .tif, .f32, .r16 or .png, or use --format."});
}

std::string summaryOf(const Bake& bake, const BakeOutput& output) {
  const Grid& grid = bake.heightfield.grid();
  const Geodetic& origin = bake.heightfield.origin();
  const DemProvenance& source = bake.provenance;
  const auto percent = [](double share) { return fmt::format("{:.3g} %", 100 * share); };
  std::string text = fmt::format("{}: {} x {} cells of {:.6g} m, {}\n", output.path.string(), grid.columns,
                                 grid.rows, grid.cellEast, bake.averaged ? "averaged" : "bilinear");
  text += fmt::format("  origin   lon {:.7f}, lat {:.7f}, {:.2f} m above the ellipsoid\n", origin.lon,
                      origin.lat, origin.height);
  text += fmt::format(
      "  source   {}, in {}\n",
      source.files.size() == 1 ? source.files.front() : fmt::format("{} files", source.files.size()),
      source.crs);
  text += fmt::format("  heights  unit {}; datum declared: {}; {}: {}\n", source.heightUnit,
                      source.declaredDatum, source.datumAssumed ? "assumed" : "applied", source.appliedDatum);
  text += fmt::format(
      "  holes    {} filled, {}\n", percent(bake.filledShare),
      bake.seaShare > 0 ? percent(bake.seaShare) + " sea" : percent(bake.noGroundShare) + " no ground");
  if (output.format != BakeFormat::kTif)
    text += fmt::format("  sidecar  {}\n", output.sidecarPath().string());
  if (output.preview) text += fmt::format("  preview  {}\n", output.previewPath().string());
  return text;
}

ExitStatus bakeOne(const BakeRequest& request) {
  if (request.shard)
    throw badInput({.cause = "--shard divides a batch.", .remedy = "Add --sites or --each."});
  const BakeOutput output{request.output, formatOf(request), request.preview};
  const ProgressBar progress("Baking");
  const Bake bake = bakeToFile(Dem(request.source), request.source.options, output);
  for (const std::string& text : bake.notes) note(text);
  writeResult(request.json ? bakeAsJson(bake, output) : summaryOf(bake, output));
  return ExitStatus::kDone;
}

BatchResult runWithProgress(const Batch& batch) {
  ProgressBar bar("Baking");
  std::set<std::string> said;
  return runBatch(batch, [&](const BatchItem& item, std::size_t done, std::size_t total) {
    if (item.status == BatchItem::Status::kFailed) {
      note(item.error.starts_with(item.name + ":") ? item.error
                                                   : fmt::format("{}: {}", item.name, item.error));
    }
    // The same note about each of many files is said once; the manifest has them all.
    constexpr std::size_t kMostNotes = 10;
    for (const std::string& text : item.notes) {
      if (said.size() < kMostNotes && said.insert(text.substr(text.find(": ") + 1)).second) note(text);
    }
    bar.update(static_cast<double>(done) / static_cast<double>(total));
  });
}

ExitStatus bakeMany(const BakeRequest& request) {
  if (request.sites && request.each) throw badInput({.cause = "Use --sites or --each, not both."});
  const Shard shard = request.shard.value_or(Shard());
  const BatchResult result =
      runWithProgress({request.source, request.sites, request.output,
                       request.format.value_or(BakeFormat::kTif), request.preview, shard.index, shard.count});
  const auto count = [&](BatchItem::Status status) {
    return std::ranges::count(result.items, status, &BatchItem::status);
  };
  writeResult(request.json
                  ? result.manifest
                  : fmt::format("{} baked, {} up to date, {} failed. See {}\n",
                                count(BatchItem::Status::kBaked), count(BatchItem::Status::kUpToDate),
                                count(BatchItem::Status::kFailed), result.manifestPath.string()));
  return count(BatchItem::Status::kFailed) > 0 ? ExitStatus::kSomeItemsFailed : ExitStatus::kDone;
}

}  // namespace

void addBakeCommand(CommandLine& commandLine) {
  Command& command =
      commandLine.add("bake", "Turn DEMs into a heightfield, or into one for each site or file");
  const auto owner = std::make_shared<BakeRequest>();
  BakeRequest& request = *owner;
  BakeOptions& options = request.source.options;
  command.option(
      "DEM", "PATH", "Rasters, zip archives or folders; where they overlap the finest wins",
      [&request](const std::string& text) { request.source.paths.emplace_back(text); },
      Command::Times::kAtLeastOnce);
  command.option(
      "-o,--output", "PATH", "The heightfield, or a batch's folder",
      [&request](const std::string& text) { request.output = parseOutput(text); }, Command::Times::kOnce);
  command.option("--origin", "LON,LAT[,HEIGHT]", "The centre (default: the DEM's centre, on the ground)",
                 [&options](const std::string& text) { options.origin = parseOrigin(text); });
  command.option("--size", "M",
                 fmt::format("Metres a side (default: the whole DEM, up to {:g} km)", kMaxDefaultSize / 1000),
                 [&options](const std::string& text) { options.size = parseMetres(text); });
  command.option("--resolution", "M",
                 fmt::format("Metres a cell (default: the DEM's, up to {} cells a side)", kMaxDefaultCells),
                 [&options](const std::string& text) { options.resolution = parseMetres(text); });
  addDemReadingOptions(command, options);
  command.option("--format", "tif|f32|r16|png16",
                 "Default: by the output's extension. All but tif get a JSON sidecar",
                 [&request](const std::string& text) {
                   request.format = parseChoice<BakeFormat>(text, {{"tif", BakeFormat::kTif},
                                                                   {"f32", BakeFormat::kF32},
                                                                   {"r16", BakeFormat::kR16},
                                                                   {"png16", BakeFormat::kPng16}});
                 });
  command.flag("--preview", "Also write a hillshade, NAME.preview.png", request.preview);
  command.option("--sites", "FILE",
                 "Bake each site of a CSV (name,lon,lat[,size,resolution]) or a point layer",
                 [&request](const std::string& text) { request.sites = text; });
  command.flag("--each", "Bake each DEM file by itself", request.each);
  command.option("--shard", "I/N", "Do only part I of N of a batch, counting from 0",
                 [&request](const std::string& text) { request.shard = parseShard(text); });
  command.flag("--json", "Print the result as JSON", request.json);
  command.action([owner] { return owner->sites || owner->each ? bakeMany(*owner) : bakeOne(*owner); });
}

}  // namespace lapilli::cli
