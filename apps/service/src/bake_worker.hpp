#pragma once

#include <stop_token>

#include "data_folder.hpp"

/// GDAL reads clients' files only in a confined process, whose crash, greed or slowness harms nothing.
namespace lapilli::service {

enum class Job {
  kCheck,  ///< Only sees that the terrain's files may be read.
  kBake,   ///< Also writes its layers, as `layerFile` names them.
};

[[nodiscard]] fs::path layerFile(const fs::path& folder, std::size_t layer);

/// Runs a worker on a scene's terrain, with `output` as the one folder that it may write to. Returns the
/// bake's notes, or throws what the worker threw. A stop kills it.
std::vector<std::string> runWorker(Job job, const Scene& scene, const DataFolder& data,
                                   const fs::path& output, double mostSeconds, const std::stop_token& stop);

}  // namespace lapilli::service
