#pragma once

#include <lapilli/core/scene.hpp>

namespace lapilli::cli {

struct StarterRequest {
  std::filesystem::path terrain;
  std::filesystem::path output;
  std::string preset = "eruption";
  std::optional<AboveGround> at;  ///< By default the summit, or for a fall the steepest slope.
  BakeOptions bake;
};

struct Starter {
  std::string text;
  AboveGround place;
};

/// What `lapilli init` writes.
[[nodiscard]] Starter starterOf(const StarterRequest& request);

}  // namespace lapilli::cli
