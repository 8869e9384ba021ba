#include "looks/look_assets.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <lapilli/core/error.hpp>
#include <lapilli/core/scene_walk.hpp>
#include <mutex>
#include <set>

#include "looks/model.hpp"
#include "looks/picture.hpp"

namespace lapilli::looks {

namespace {

/// A small file can hold a large picture, and all of a scene's are unpacked together.
constexpr std::size_t kMaxPixels = std::size_t{16} * kMaxTextureSide * kMaxTextureSide;

/// Every live edit loads its scene again, so what a file's bytes were found to be is kept while they last.
template <class Finding>
class Findings {
 public:
  /// Calls `find` unless it has succeeded for these same bytes and numbers.
  template <class Find>
  Finding of(const std::vector<std::shared_ptr<const std::string>>& files, std::pair<int, int> numbers,
             Find find) {
    const auto same = [&](const Entry& entry) {
      return entry.numbers == numbers && std::ranges::equal(entry.files, files, {}, &Bytes::lock);
    };
    {
      const std::scoped_lock lock(mutex_);
      std::erase_if(entries_,
                    [](const Entry& entry) { return std::ranges::any_of(entry.files, &Bytes::expired); });
      if (const auto known = std::ranges::find_if(entries_, same); known != entries_.end())
        return known->finding;
    }
    Finding finding = find();
    const std::scoped_lock lock(mutex_);
    entries_.push_back({{files.begin(), files.end()}, numbers, finding});
    return finding;
  }

 private:
  using Bytes = std::weak_ptr<const std::string>;

  struct Entry {
    std::vector<Bytes> files;
    std::pair<int, int> numbers;
    Finding finding;
  };

  std::mutex mutex_;
  std::vector<Entry> entries_;
};

std::size_t pixelsOf(const Image& image) { return image.rgba.size() / 4; }

/// Returns its pixels.
std::size_t checkTexture(const Texture& texture) {
  static Findings<std::size_t> pixels;
  return pixels.of({texture.file.bytes}, {texture.columns, texture.rows},
                   [&] { return pixelsOf(sheetOf(texture).image); });
}

/// Returns the pixels of its textures.
std::size_t completeMesh(Mesh& mesh, const std::function<void(Asset&)>& load) {
  static Findings<std::vector<std::string>> names;
  static Findings<std::size_t> pixels;
  std::vector files{mesh.file.bytes};
  for (const std::string& name : names.of(files, {}, [&] { return filesNamedBy(mesh); })) {
    Asset& companion =
        mesh.companions.try_emplace(name, Asset{mesh.file.path.parent_path() / name}).first->second;
    load(companion);
    files.push_back(companion.bytes);
  }
  return pixels.of(files, {}, [&] {
    std::size_t total = 0;
    for (const Image& image : modelOf(mesh).images) total += pixelsOf(image);
    return total;
  });
}

}  // namespace

void forEachAsset(Scene& scene, const std::function<void(Asset&)>& visit) {
  forEachSettings(scene, [&](EmitterSettings& settings) {
    if (settings.texture && !settings.texture->file.path.empty()) visit(settings.texture->file);
    if (settings.mesh && !settings.mesh->file.path.empty()) visit(settings.mesh->file);
  });
}

void finishLoading(Scene& scene, const std::function<void(Asset&)>& load) {
  std::set<std::tuple<const std::string*, int, int>> counted;
  std::size_t total = 0;
  const auto count = [&](const Asset& file, int columns, int rows, std::size_t pixels) {
    if (counted.emplace(file.bytes.get(), columns, rows).second) total += pixels;
    if (total <= kMaxPixels) return;
    throw badInput({.file = scene.file,
                    .cause = fmt::format("Its textures come to more than {} pixels.", kMaxPixels),
                    .remedy = "Use fewer or smaller ones."});
  };
  forEachSettings(scene, [&](EmitterSettings& settings) {
    if (const std::optional<Texture>& texture = settings.texture; texture && texture->file.bytes)
      count(texture->file, texture->columns, texture->rows, checkTexture(*texture));
    if (settings.mesh && settings.mesh->file.bytes)
      count(settings.mesh->file, 0, 0, completeMesh(*settings.mesh, load));
  });
}

}  // namespace lapilli::looks
