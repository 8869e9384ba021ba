#pragma once

#include <filesystem>
#include <lapilli/core/terrain.hpp>
#include <string>

namespace lapilli::geo {

/// Tells inputs apart. It guards against mistakes, not against forgery.
class Checksum {
 public:
  Checksum& add(std::string_view bytes);
  Checksum& add(const Terrain& terrain);
  [[nodiscard]] std::string text() const;

  [[nodiscard]] static std::string ofFile(const std::filesystem::path& path);

 private:
  std::uint64_t state_ = 0;
};

}  // namespace lapilli::geo
