#pragma once

#include "guard.hpp"
#include "live.hpp"
#include "metrics.hpp"

namespace lapilli::service {

/// A request that has matched a route and passed the guard.
struct Call {
  const Services& services;
  LiveScenes& live;
  const Metrics& metrics;
  const Request& request;
  const Target& target;

  [[nodiscard]] const std::string& segment(std::size_t index) const { return target.segments.at(index); }

  /// Of the scene or the upload. Throws if it is not one that a file may have.
  [[nodiscard]] const std::string& name() const {
    checkName(segment(2));
    return segment(2);
  }

  [[nodiscard]] Condition condition() const { return {request.ifMatch, request.ifNoneMatch}; }

  /// Adds the ETag, and drops the body if the client has it already.
  [[nodiscard]] static Response tagged(Response response, const std::string& etag,
                                       const Condition& condition);
};

using Edit = double (*)(Scene&, const std::string& name, std::string_view body, double now);

// scene_routes.cpp
Outcome listScenes(const Call& call);
Outcome getScene(const Call& call);
Outcome putScene(const Call& call);
Outcome deleteScene(const Call& call);
Outcome editEmitter(const Call& call, Edit edit);
Outcome renderScene(const Call& call);
Outcome joinScene(const Call& call);

// terrain_routes.cpp
Outcome getHeightfield(const Call& call);
Outcome putDem(const Call& call);
Outcome deleteDem(const Call& call);

// asset_routes.cpp
Outcome getAsset(const Call& call);
Outcome putAsset(const Call& call);
Outcome deleteAsset(const Call& call);

// site_routes.cpp
Outcome getPage(const Call& call);
Outcome getPackageFile(const Call& call);
Outcome getDocument(const Call& call);
Outcome getHealth(const Call& call);
Outcome getMetrics(const Call& call);

}  // namespace lapilli::service
