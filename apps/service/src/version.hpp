#pragma once

#include <lapilli/core/scene.hpp>
#include <memory>

namespace lapilli::service {

/// One state of a stored scene. Immutable, so threads may share it.
struct Version {
  std::string name;
  Scene scene;
  std::string text;       ///< Plain JSON, ending in a line break.
  std::string etag;       ///< With its quotes.
  std::string terrainId;  ///< Empty if it has no terrain, or none that may be read.
  double epoch = 0;       ///< Seconds since 1970.
};

using VersionPtr = std::shared_ptr<const Version>;

}  // namespace lapilli::service
