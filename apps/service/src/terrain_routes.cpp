#include <fcntl.h>
#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "json.hpp"
#include "routes.hpp"

namespace lapilli::service {
namespace {

/// Sidecars, and raw grids that mean nothing without one. They are checked when a scene names them.
bool isPartOfARaster(const fs::path& name) {
  constexpr std::array kExtensions{".prj", ".tfw", ".hdr", ".bil", ".flt"};
  return std::ranges::count(kExtensions, name.extension()) != 0;
}

/// A DEM on its way in. It has its own name from the start, because some formats are known by it.
class Upload {
 public:
  Upload(const Services& services, std::string name) : services_(services), name_(std::move(name)) {}

  void append(std::string_view piece) {
    if (!file_) file_.emplace(draft_.emplace(services_.data.drafts()).path() / name_, O_WRONLY | O_CREAT);
    file_->write(piece);
  }

  Response finish() {
    if (!file_)
      throw badInput({name_, "", "The upload is empty.", "Send the file as the body, as curl -T does."});
    file_->sync();
    const fs::path draft = draft_->path() / name_;
    const fs::path target = services_.data.upload(name_);
    if (!isPartOfARaster(name_)) check(draft);
    if (!services_.data.holds(target.parent_path()))
      throw Refusal(403, {.cause = "The folder dems leads out of the data folder."});
    const bool created = !fs::exists(target);
    if (!created && !isPartOfARaster(name_)) checkScenesOn(target, draft);
    const Json stored{{"path", services_.data.relative(target)}, {"bytes", fs::file_size(draft)}};
    moveDurably(draft, target);
    services_.store.recheckTerrain();
    return jsonResponse(created ? 201 : 200, textOf(stored) + "\n");
  }

 private:
  void check(const fs::path& draft) const {
    try {
      services_.bakery.checkUpload(draft);
    } catch (const Refusal& refusal) {
      const Problem& problem = refusal.problem();
      throw Refusal(refusal.status(),
                    {name_, "", withoutFolder(problem.cause, draft_->path()), problem.remedy});
    }
  }

  /// A file that scenes cannot run on must not replace one that they can.
  void checkScenesOn(const fs::path& target, const fs::path& draft) const {
    for (const VersionPtr& version : services_.store.all()) {
      Scene scene = version->scene;
      if (!substitute(scene, target, draft)) continue;
      try {
        checkPlacement(scene, services_.bakery.bakeOnTrial(scene));
      } catch (const Error& error) {
        if (services_.complaintOf(error).status >= 500) throw;
        if (!runs(version->scene)) continue;
        throw Refusal(409, {name_, "",
                            fmt::format("The scene \"{}\" could not run on it, so the old file is kept. {}",
                                        version->name, withoutFolder(error.what(), draft_->path())),
                            "Or upload it under another name."});
      }
    }
  }

  [[nodiscard]] bool runs(const Scene& scene) const {
    try {
      checkPlacement(scene, services_.bakery.terrainOf(scene));
      return true;
    } catch (const Error& error) {
      if (services_.complaintOf(error).status >= 500) throw;
      return false;
    }
  }

  const Services& services_;
  std::string name_;
  std::optional<DraftFolder> draft_;
  std::optional<Descriptor> file_;
};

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
  const auto upload = std::make_shared<Upload>(services, call.name());
  return Pending{.mostBytes = services.options.limits.uploadBytes,
                 .spool =
                     [&services, upload](std::string_view piece, Reply reply) {
                       services.answerOn(services.files, std::move(reply), [upload, piece] {
                         if (!piece.empty()) upload->append(piece);
                         return Response{.status = 100};
                       });
                     },
                 .answer =
                     [&services, upload](const std::string&, Reply reply) {
                       services.answerOn(services.slow, std::move(reply),
                                         [upload] { return upload->finish(); });
                     }};
}

Outcome deleteDem(const Call& call) {
  const auto remove = [&services = call.services, name = call.name()](const std::string&) {
    const fs::path file = services.data.upload(name);
    if (!services.data.holds(file) || !fs::is_regular_file(file))
      throw Refusal(404, {.file = name, .cause = "There is no such upload."});
    for (const VersionPtr& version : services.store.all()) {
      if (version->terrainId.empty() ||
          std::ranges::count(services.data.terrainFiles(version->scene), file) == 0)
        continue;
      throw Refusal(409, {name, "", fmt::format("The scene \"{}\" stands on it.", version->name),
                          "Change or delete that first."});
    }
    removeDurably(file);
    return Response{.status = 204};
  };
  return call.services.later(call.services.files, kMaxMessageBytes, remove);
}

}  // namespace lapilli::service
