#include <algorithm>
#include <lapilli/core/scene_path.hpp>

namespace lapilli {

namespace fs = std::filesystem;

fs::path pathFromScene(const fs::path& scene, const fs::path& file) {
  const fs::path whole = fs::absolute(file);
  const fs::path folder = fs::weakly_canonical(fs::absolute(scene).parent_path());
  const fs::path resolved = fs::weakly_canonical(whole.parent_path()) / whole.filename();
  const fs::path relative = resolved.lexically_proximate(folder);
  // Two places that share only the root are unlikely to move together.
  const bool climbsToRoot =
      std::count(relative.begin(), relative.end(), "..") + 1 == std::distance(folder.begin(), folder.end());
  return climbsToRoot ? resolved : relative;
}

std::string extensionOf(const std::filesystem::path& file) {
  std::string extension = file.extension().string();
  for (char& letter : extension) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  return extension;
}

}  // namespace lapilli
