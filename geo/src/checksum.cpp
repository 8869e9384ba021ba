#include "checksum.hpp"

#include <fmt/format.h>

#include <bit>
#include <cstring>
#include <fstream>
#include <lapilli/core/error.hpp>

namespace lapilli::geo {

Checksum& Checksum::add(std::string_view bytes) {
  const auto mix = [&](std::uint64_t word) { state_ = std::rotl((state_ ^ word) * 0x9e3779b97f4a7c15U, 29); };
  mix(bytes.size());
  for (std::size_t at = 0; at < bytes.size(); at += sizeof state_) {
    std::uint64_t word = 0;
    std::memcpy(&word, &bytes[at], std::min(sizeof word, bytes.size() - at));
    mix(word);
  }
  return *this;
}

Checksum& Checksum::add(const Terrain& terrain) {
  for (const Heightfield& layer : terrain.layers()) {
    const Geodetic& origin = layer.origin();
    const Grid& grid = layer.grid();
    add(fmt::format("{} {} {} {} {} {} {} {} {}", origin.lon, origin.lat, origin.height,
                    layer.geoidHeight().value_or(0), grid.columns, grid.westEdge, grid.northEdge,
                    grid.cellEast, grid.cellNorth));
    add({reinterpret_cast<const char*>(layer.heights().data()), layer.heights().size_bytes()});
  }
  return *this;
}

std::string Checksum::text() const { return fmt::format("{:016x}", state_); }

std::string Checksum::ofFile(const std::filesystem::path& path) {
  std::ifstream file(path, std::ios::binary);
  std::string block(1 << 18, '\0');
  Checksum sum;
  while (file.read(block.data(), std::ssize(block)).gcount() > 0)
    sum.add({block.data(), static_cast<std::size_t>(file.gcount())});
  if (!file.eof()) {
    throw failure({path.string(), "",
                   fmt::format("The file cannot be read: {}.", std::generic_category().message(errno))});
  }
  return sum.text();
}

}  // namespace lapilli::geo
