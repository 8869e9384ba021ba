#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/case_conv.hpp>
#include <charconv>

#include "routes.hpp"
#include "scene_checks.hpp"
#include "upload.hpp"

namespace lapilli::service {
namespace {

/// Sidecars, and raw grids that mean nothing without one. They are checked when a scene names them.
bool isPartOfARaster(std::string name) {
  constexpr std::array kEndings{".prj", ".tfw", ".pgw", ".wld", ".hdr", ".aux.xml", ".bil", ".flt"};
  boost::to_lower(name);
  return std::ranges::any_of(kEndings, [&](const char* ending) { return name.ends_with(ending); });
}

void checkReadable(const Services& services, const fs::path& draft) {
  try {
    services.bakery.checkUpload(draft);
  } catch (const Refusal& refusal) {
    const Problem& problem = refusal.problem();
    throw Refusal(refusal.status(),
                  {draft.filename(), "", withoutFolder(problem.cause, draft.parent_path()), problem.remedy});
  }
}

bool runs(const Services& services, const Scene& scene) {
  try {
    checkPlacement(scene, services.bakery.terrainOf(scene));
    return true;
  } catch (const Error& error) {
    if (services.complaintOf(error).status >= 500) throw;
    return false;
  }
}

/// A file that scenes cannot run on must not replace one that they can.
void checkScenesOn(const Services& services, const fs::path& target, const fs::path& draft) {
  for (const VersionPtr& version : services.store.all()) {
    Scene scene = version->scene;
    if (!substitute(scene, target, draft)) continue;
    try {
      checkPlacement(scene, services.bakery.bakeOnTrial(scene));
    } catch (const Error& error) {
      if (services.complaintOf(error).status >= 500) throw;
      if (!runs(services, version->scene)) continue;
      throw Refusal(409, {target.filename(), "",
                          fmt::format("The scene \"{}\" could not run on it, so the old file is kept. {}",
                                      version->name, withoutFolder(error.what(), draft.parent_path())),
                          "Or upload it under another name."});
    }
  }
}

std::size_t layerOf(const Call& call, const Scene& scene) {
  const auto given = call.target.query.find("layer");
  const std::string_view text = given == call.target.query.end() ? "0" : std::string_view(given->second);
  std::size_t layer = SIZE_MAX;
  if (std::from_chars(text.begin(), text.end(), layer).ptr == text.end() && layer < scene.terrain.size())
    return layer;
  throw Refusal(404,
                {scene.file, "terrain",
                 fmt::format("The scene has {} layers of terrain, counted from 0.", scene.terrain.size())});
}

}  // namespace

Outcome getHeightfield(const Call& call) {
  const VersionPtr version = call.services.store.require(call.name());
  const auto get = [&bakery = call.services.bakery, version, layer = layerOf(call, version->scene),
                    condition = call.condition()](const std::string&) {
    const std::string etag = fmt::format("\"{}-{}\"", bakery.idOf(version->scene), layer);
    return Call::tagged({200, "image/tiff", bakery.fileOf(version->scene, layer)}, etag, condition);
  };
  // What is baked already does not queue behind what is not.
  const bool baked = call.services.bakery.find(version->terrainId).has_value();
  return call.services.later(baked ? call.services.files : call.services.slow, 0, get);
}

Outcome putDem(const Call& call) {
  const Services& services = call.services;
  const fs::path target = services.data.dems() / call.name();
  const auto check = [&services, target](const fs::path& draft) {
    if (isPartOfARaster(target.filename())) return;
    checkReadable(services, draft);
    if (fs::exists(target)) checkScenesOn(services, target, draft);
  };
  return receiveUpload(services, target, services.options.limits.uploadBytes, check,
                       [&services] { services.store.recheckTerrain(); });
}

Outcome deleteDem(const Call& call) {
  const fs::path file = call.services.data.dems() / call.name();
  return deleteUpload(call.services, file, [&data = call.services.data, file](const Version& version) {
    return !version.terrainId.empty() && std::ranges::count(data.terrainFiles(version.scene), file) != 0;
  });
}

}  // namespace lapilli::service
