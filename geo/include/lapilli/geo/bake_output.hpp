#pragma once

#include <lapilli/geo/dem.hpp>

namespace lapilli {

enum class BakeFormat {
  kTif,    ///< The heightfield GeoTIFF.
  kF32,    ///< Raw little-endian floats, with a sidecar.
  kR16,    ///< Raw little-endian 16-bit steps, with a sidecar.
  kPng16,  ///< The same steps as a grey PNG, with a sidecar.
};

/// With its dot.
[[nodiscard]] std::string extensionOf(BakeFormat format);

/// The files that one bake writes.
struct BakeOutput {
  std::filesystem::path path;
  BakeFormat format = BakeFormat::kTif;
  bool preview = false;  ///< Also a hillshade.

  /// `path` with ".json" added, so that it cannot take the name of a scene beside it.
  [[nodiscard]] std::filesystem::path sidecarPath() const;
  [[nodiscard]] std::filesystem::path previewPath() const;

  /// `path` first.
  [[nodiscard]] std::vector<std::filesystem::path> paths() const;
};

/// Bakes and writes. Each file appears whole or not at all, and none may replace one of the DEM's own.
///
/// Throws if `options` ask for an origin on the ground where there is none.
Bake bakeToFile(const Dem& dem, const BakeOptions& options, const BakeOutput& output);

/// Whether `bakeToFile` would write what is already there.
[[nodiscard]] bool isUpToDate(const Dem& dem, const BakeOptions& options, const BakeOutput& output);

/// The JSON object that describes a written bake. Sidecars hold the same.
[[nodiscard]] std::string bakeAsJson(const Bake& bake, const BakeOutput& output);

}  // namespace lapilli
