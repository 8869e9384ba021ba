#include "data_folder.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/erase.hpp>
#include <lapilli/core/scene_walk.hpp>
#include <set>

namespace lapilli::service {
namespace {

bool isHidden(const fs::path& name) { return name != "." && name.string().starts_with('.'); }

bool isBelow(const fs::path& path, const fs::path& root) {
  const auto [inRoot, rest] = std::mismatch(root.begin(), root.end(), path.begin(), path.end());
  return inRoot == root.end() && std::none_of(rest, path.end(), isHidden);
}

std::vector<fs::path> sidecarsOf(const fs::path& file) {
  std::vector<fs::path> sidecars{fs::path(file) += ".aux.xml", fs::path(file) += ".ovr"};
  for (const char* extension :
       {".prj", ".PRJ", ".hdr", ".HDR", ".tfw", ".TFW", ".pgw", ".PGW", ".wld", ".WLD"})
    sidecars.push_back(fs::path(file).replace_extension(extension));
  return sidecars;
}

}  // namespace

DataFolder::DataFolder(const fs::path& root) {
  std::error_code error;
  fs::create_directories(root, error);
  if (!error) root_ = fs::canonical(root, error);
  if (error) {
    throw badInput({.file = root.string(),
                    .cause = fmt::format("It cannot be the data folder: {}.", error.message()),
                    .remedy = "Name a folder that you may write to with --data."});
  }
}

bool DataFolder::holds(const fs::path& path) const {
  // The spelling comes first, so that nothing outside is even looked at.
  std::error_code unreadable;
  return isBelow(path, root_) && isBelow(fs::weakly_canonical(path, unreadable), root_);
}

void DataFolder::requireHeld(const fs::path& path, const std::string& place, std::string_view route) const {
  if (holds(path)) return;
  throw Refusal(403,
                {"", place, fmt::format("{} is hidden, or leads out of the data folder.", relative(path)),
                 fmt::format("Name a file in the folder, or upload one to {}.", route)});
}

void DataFolder::findUpload(fs::path& path, const fs::path& folder) const {
  std::error_code unreadable;
  if (path.parent_path() != root_ || !holds(path) || fs::exists(path, unreadable)) return;
  if (fs::exists(folder / path.filename(), unreadable)) path = folder / path.filename();
}

void DataFolder::findUploads(Scene& scene) const {
  forEachTerrainPath(scene, [&](fs::path& path) { findUpload(path, dems()); });
}

std::vector<fs::path> DataFolder::terrainFiles(const Scene& scene) const {
  std::set<fs::path> files;
  std::set<fs::path> folders;
  std::error_code unreadable;
  const auto addIfFile = [&](const fs::path& path) {
    const fs::file_status status = fs::symlink_status(path, unreadable);
    if (fs::is_symlink(status)) requireHeld(path, "terrain", "/v1/dems");
    if (fs::is_regular_file(path, unreadable)) files.insert(path.lexically_normal());
  };

  forEachTerrainPath(scene, [&](const fs::path& path) {
    requireHeld(path, "terrain", "/v1/dems");
    if (fs::is_regular_file(path, unreadable)) {
      addIfFile(path);
      std::ranges::for_each(sidecarsOf(path), addIfFile);
    } else if (!fs::is_directory(path, unreadable)) {
      throw Refusal(422, {scene.file, "terrain",
                          fmt::format("There is no file {} in the data folder.", relative(path.string())),
                          "Upload it to /v1/dems first."});
    } else if (folders.insert(fs::canonical(path)).second) {
      for (fs::recursive_directory_iterator entry(path); entry != end(entry); ++entry) {
        // Scenes change all the time, and are no part of any terrain.
        if (isHidden(entry->path().filename())) {
          entry.disable_recursion_pending();
        } else if (entry->path().extension() != ".json") {
          addIfFile(entry->path());
        }
      }
    }
  });
  return {files.begin(), files.end()};
}

bool substitute(Scene& scene, const fs::path& file, const fs::path& draft) {
  bool named = false;
  forEachTerrainPath(scene, [&](fs::path& path) {
    if (path.lexically_normal() != file) return;
    path = draft;
    named = true;
  });
  if (!named) return false;
  std::error_code absent;
  for (const fs::path& sidecar : sidecarsOf(file)) {
    if (fs::is_regular_file(fs::symlink_status(sidecar, absent)))
      fs::copy_file(sidecar, draft.parent_path() / sidecar.filename(), fs::copy_options::skip_existing,
                    absent);
  }
  return true;
}

std::string withoutFolder(std::string text, const fs::path& folder) {
  boost::erase_all(text, (folder / "").string());
  return text;
}

}  // namespace lapilli::service
