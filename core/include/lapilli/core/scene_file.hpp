#pragma once

#include <filesystem>
#include <lapilli/core/scene.hpp>
#include <string>
#include <string_view>

namespace lapilli {

/// Reads a scene from JSON text, which may have comments and trailing commas. Opens no file.
///
/// Relative paths in it are resolved against `folder`, and `file` names it in messages. Throws unless it
/// follows data/scene.schema.json and passes `checkScene`.
[[nodiscard]] Scene parseScene(std::string_view text, const std::filesystem::path& folder,
                               const std::string& file);

/// Parses a file, and loads its assets.
[[nodiscard]] Scene readScene(const std::filesystem::path& file);

/// Tells a scene from a raster, by its name or its first character.
[[nodiscard]] bool looksLikeScene(const std::filesystem::path& file);

/// Text from which `parseScene` gives the same scene with the same `folder`, but for colours, which are
/// rounded to 8 bits. Presets come out expanded, and keys at their default are left out.
[[nodiscard]] std::string formatScene(const Scene& scene, const std::filesystem::path& folder);

/// The text of a new scene with a preset at `position`, and the emitters and wind that go with that preset.
/// Paths in `terrain` are written as they are.
[[nodiscard]] std::string starterScene(const TerrainSource& terrain, const Position& position,
                                       const std::string& preset, const std::optional<Camera>& camera = {});

/// Where a preset is at its best.
struct PresetSiting {
  bool onSlope = false;
  std::optional<Camera> view;  ///< From the emitter, for weather, which is seen from inside.
};

/// Throws if there is no such preset.
[[nodiscard]] PresetSiting sitingOf(const std::string& preset);

[[nodiscard]] std::vector<std::string> presetNames();

}  // namespace lapilli
