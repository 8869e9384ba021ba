#pragma once

#include "routes.hpp"

namespace lapilli::service {

/// Takes each request through the guard to its route, and accounts for the response.
class Router : public Handler {
 public:
  Router(const Services& services, const Guard& guard, LiveScenes& live)
      : services_(services), guard_(guard), live_(live) {}

  Outcome receive(Request& request) override;
  Response explain(const std::exception& error) override { return services_.responseOf(error); }
  void finish(const Request& request, Response& response, double seconds) override;

 private:
  Outcome route(Request& request);

  const Services& services_;
  const Guard& guard_;
  LiveScenes& live_;
  Metrics metrics_;
};

}  // namespace lapilli::service
