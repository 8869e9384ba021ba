#include "router.hpp"

#include <fmt/chrono.h>

#include "edits.hpp"

namespace lapilli::service {
namespace {

struct Route {
  std::string_view method;
  std::string_view pattern;  ///< `{name}` stands for one segment, and `{path}` for the rest.
  Right right;
  Outcome (*run)(const Call&);
};

template <Edit Change>
Outcome edit(const Call& call) {
  return editEmitter(call, Change);
}

constexpr Route kRoutes[] = {
    {"GET", "/", Right::kNone, getPage},
    {"GET", "/packages/{package}/{path}", Right::kNone, getPackageFile},
    {"GET", "/openapi.json", Right::kNone, getDocument},
    {"GET", "/scene.schema.json", Right::kNone, getDocument},
    {"GET", "/host_frame.schema.json", Right::kNone, getDocument},
    {"GET", "/healthz", Right::kNone, getHealth},
    {"GET", "/metrics", Right::kRead, getMetrics},
    {"GET", "/v1/scenes", Right::kRead, listScenes},
    {"GET", "/v1/scenes/{scene}", Right::kRead, getScene},
    {"PUT", "/v1/scenes/{scene}", Right::kWrite, putScene},
    {"DELETE", "/v1/scenes/{scene}", Right::kWrite, deleteScene},
    {"GET", "/v1/scenes/{scene}/heightfield", Right::kRead, getHeightfield},
    {"GET", "/v1/scenes/{scene}/asset", Right::kRead, getAsset},
    {"POST", "/v1/scenes/{scene}/render", Right::kRead, renderScene},
    {"GET", "/v1/scenes/{scene}/live", Right::kRead, joinScene},
    {"PUT", "/v1/scenes/{scene}/emitters/{name}", Right::kWrite, edit<putEmitter>},
    {"PATCH", "/v1/scenes/{scene}/emitters/{name}", Right::kWrite, edit<patchEmitter>},
    {"DELETE", "/v1/scenes/{scene}/emitters/{name}", Right::kWrite, edit<removeEmitter>},
    {"POST", "/v1/scenes/{scene}/emitters/{name}/bursts", Right::kWrite, edit<addBurst>},
    {"POST", "/v1/scenes/{scene}/emitters/{name}/particles", Right::kWrite, edit<addParticles>},
    {"POST", "/v1/scenes/{scene}/emitters/{name}/start", Right::kWrite, edit<startEmitter>},
    {"POST", "/v1/scenes/{scene}/emitters/{name}/stop", Right::kWrite, edit<stopEmitter>},
    {"POST", "/v1/scenes/{scene}/emitters/{name}/clear", Right::kWrite, edit<clearEmitter>},
    {"PUT", "/v1/dems/{name}", Right::kWrite, putDem},
    {"DELETE", "/v1/dems/{name}", Right::kWrite, deleteDem},
    {"PUT", "/v1/assets/{name}", Right::kWrite, putAsset},
    {"DELETE", "/v1/assets/{name}", Right::kWrite, deleteAsset},
};

bool matches(std::string_view pattern, const std::vector<std::string>& segments) {
  if (pattern == "/") return segments.empty();
  for (const std::string& segment : segments) {
    if (pattern.empty()) return false;
    const std::string_view part = pattern.substr(1, pattern.find('/', 1) - 1);
    if (part == "{path}") return true;
    if (part != segment && !part.starts_with('{')) return false;
    pattern.remove_prefix(part.size() + 1);
  }
  return pattern.empty();
}

Response preflight(const std::string& methods) {
  Response response{.status = 204};
  response.with("Allow", methods)
      .with("Access-Control-Allow-Methods", methods)
      .with("Access-Control-Allow-Headers", "Authorization, Content-Type, If-Match, If-None-Match")
      .with("Access-Control-Allow-Private-Network", "true")
      .with("Access-Control-Max-Age", "600");
  return response;
}

}  // namespace

Response Call::tagged(Response response, const std::string& etag, const Condition& condition) {
  if (condition.noneMatch && listsEtag(*condition.noneMatch, etag)) response = {.status = 304};
  response.with("ETag", etag);
  return response;
}

Outcome Router::receive(Request& request) {
  try {
    return route(request);
  } catch (const std::exception& error) {
    return explain(error);
  }
}

Outcome Router::route(Request& request) {
  guard_.checkSite(request);
  const Target target = parseTarget(request.target);
  const std::string_view method = request.method == "HEAD" ? "GET" : std::string_view(request.method);
  std::string methods;
  for (const Route& route : kRoutes) {
    if (!matches(route.pattern, target.segments)) continue;
    request.route = route.pattern;
    if (route.method == method) {
      guard_.checkToken(request, target, route.right);
      return route.run({services_, live_, metrics_, request, target});
    }
    methods.append(methods.empty() ? "" : ", ").append(route.method);
  }
  if (methods.empty())
    throw Refusal(404, {.cause = "There is no such route.", .remedy = "GET /openapi.json lists them."});
  if (method == "OPTIONS") return preflight(methods);
  return explain(Refusal(405, {.cause = fmt::format("This route takes {}.", methods)}))
      .with("Allow", methods);
}

void Router::finish(const Request& request, Response& response, double seconds) {
  response.headers +=
      "Cache-Control: private, no-cache\r\nVary: Origin\r\nX-Content-Type-Options: nosniff\r\n";
  response.with("Date", fmt::format("{:%a, %d %b %Y %T} GMT", fmt::gmtime(std::time(nullptr))));
  if (request.origin && guard_.isListed(*request.origin)) {
    response.with("Access-Control-Allow-Origin", *request.origin)
        .with("Access-Control-Expose-Headers", "ETag, Location, Lapilli-Frame-Id, Lapilli-Scene-ETag");
  }
  metrics_.count(request.route, response.status, seconds);
  if (services_.options.logRequests) services_.log.request(request, response, seconds);
}

}  // namespace lapilli::service
