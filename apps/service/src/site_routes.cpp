#include <algorithm>

#include "digest.hpp"
#include "routes.hpp"

namespace lapilli::service {
namespace {

// Cesium compiles code, and makes its workers and pictures from blobs.
constexpr std::string_view kPagePolicy =
    "default-src 'self' blob: data:; script-src 'self' 'unsafe-eval' blob:; style-src 'self' "
    "'unsafe-inline'; "
    "base-uri 'none'; frame-ancestors 'none'";

struct Package {
  std::string_view name;
  std::string_view served;  ///< The one folder of it that pages may load from.
  std::string_view proof;
};

constexpr std::array kPackages{Package{"lapilli", "dist", "service_page.js"},
                               Package{"cesium", "Build/Cesium", "Cesium.js"}};

std::string_view typeOf(const fs::path& file) {
  static const std::map<std::string, std::string_view> types{
      {".css", "text/css"},       {".gif", "image/gif"},      {".html", "text/html; charset=utf-8"},
      {".jpg", "image/jpeg"},     {".js", "text/javascript"}, {".json", "application/json"},
      {".png", "image/png"},      {".svg", "image/svg+xml"},  {".wasm", "application/wasm"},
      {".xml", "application/xml"}};
  const auto found = types.find(file.extension());
  return found == types.end() ? "application/octet-stream" : found->second;
}

Response embedded(const std::string& name) {
  static const std::map<std::string, std::string_view> files{
#include "embedded/service_files.inc"
  };
  return {200, typeOf(name), {files.at(name)}};
}

std::optional<fs::path> folderOf(const Package& package, const Options& options) {
  std::error_code unreadable;
  for (const fs::path& project : options.webFolders) {
    // The project may be the package itself.
    for (const fs::path& folder : {project / "node_modules" / package.name, project}) {
      if (fs::exists(folder / package.served / package.proof, unreadable)) return folder / package.served;
    }
  }
  return {};
}

}  // namespace

Outcome getPage(const Call& call) {
  return call.services.later(call.services.files, 0, [&options = call.services.options](const std::string&) {
    const bool installed = std::ranges::all_of(
        kPackages, [&](const Package& package) { return folderOf(package, options).has_value(); });
    return embedded(installed ? "globe.html" : "no_globe.html")
        .with("Content-Security-Policy", kPagePolicy)
        .with("Referrer-Policy", "no-referrer");
  });
}

Outcome getPackageFile(const Call& call) {
  const auto get = [&options = call.services.options, segments = call.target.segments,
                    condition = call.condition()](const std::string&) {
    const auto* package = std::ranges::find(kPackages, segments[1], &Package::name);
    std::optional<fs::path> file = package != kPackages.end() ? folderOf(*package, options) : std::nullopt;
    if (file && std::all_of(segments.begin() + 2, segments.end(), isName)) {
      std::for_each(segments.begin() + 2, segments.end(),
                    [&](const std::string& segment) { *file /= segment; });
      if (std::error_code unreadable; fs::is_regular_file(*file, unreadable)) {
        // Pages need no token, so their files are mapped once for all of them, not copied for each.
        const Bytes bytes = fs::is_empty(*file) ? Bytes() : mapFile(*file);
        return Call::tagged({200, typeOf(*file), bytes}, '"' + digestOf(stampOf(*file)) + '"', condition);
      }
    }
    throw Refusal(404, {.cause = "The page has no such file."});
  };
  return call.services.later(call.services.files, 0, get);
}

Outcome getDocument(const Call& call) { return embedded(call.segment(0)); }

Outcome getHealth(const Call& /*call*/) {
  return Response{200, "application/json", {"{\"status\":\"ok\"}\n"}};
}

Outcome getMetrics(const Call& call) {
  const Services& services = call.services;
  const auto reading = [](std::string_view name, std::string_view help, auto value) {
    return Reading{name, help, static_cast<double>(value)};
  };
  const std::array readings{
      reading("lapilli_connections", "Open sockets.", services.transport.connections()),
      reading("lapilli_live_clients", "Open WebSockets.", call.live.clients()),
      reading("lapilli_scenes", "Scenes that are served.", services.store.all().size()),
      reading("lapilli_bakes_total", "Terrains baked, and not taken from the cache.",
              services.bakery.bakes()),
      reading("lapilli_pictures_total", "Pictures drawn.", services.renderer.pictures())};
  return Response{200, "text/plain; version=0.0.4", Bytes::of(call.metrics.text(readings))};
}

}  // namespace lapilli::service
