#include <fmt/format.h>

#include <cmath>
#include <lapilli/core/history.hpp>
#include <lapilli/core/host_frame_file.hpp>
#include <lapilli/core/scene_file.hpp>

#include "edits.hpp"
#include "routes.hpp"
#include "scene_checks.hpp"

namespace lapilli::service {
namespace {

Response responseOf(int status, const VersionPtr& version) {
  return {status, "application/json", {version->text, version}};
}

}  // namespace

Outcome listScenes(const Call& call) { return jsonResponse(200, listText(call.services.store.all())); }

Outcome getScene(const Call& call) {
  const VersionPtr version = call.services.store.require(call.name());
  return Call::tagged(responseOf(200, version), version->etag, call.condition());
}

Outcome putScene(const Call& call) {
  const auto put = [&services = call.services, name = call.name(),
                    condition = call.condition()](const std::string& body) {
    Scene scene = parseScene(body, services.data.root(), name);
    const VersionPtr stored = services.store.find(name);
    checkShaders(services, stored ? stored->scene : Scene(), scene);
    services.store.checkLimits(scene);
    // A scene that cannot run must not replace one that does, on every globe, so the bake comes first.
    if (!scene.terrain.empty()) {
      services.data.findUploads(scene);
      services.bakery.pinOrigin(scene);
      checkPlacement(scene, services.bakery.terrainOf(scene));
    }
    bool created = false;
    const VersionPtr version = services.store.put(name, condition, std::move(scene), created);
    Response response = responseOf(created ? 201 : 200, version);
    if (created) response.with("Location", pathOfScene(name));
    return response.with("ETag", version->etag);
  };
  return call.services.later(call.services.slow, kMaxSceneBytes, put);
}

Outcome deleteScene(const Call& call) {
  const auto remove = [&store = call.services.store, name = call.name(),
                       condition = call.condition()](const std::string&) {
    store.remove(name, condition);
    return Response{.status = 204};
  };
  return call.services.later(call.services.files, kMaxMessageBytes, remove);
}

Outcome editEmitter(const Call& call, Edit edit) {
  const auto apply = [&services = call.services, name = call.name(), emitter = call.segment(4),
                      condition = call.condition(), edit](const std::string& body) {
    double time = 0;
    bool added = false;
    const VersionPtr version = services.store.edit(name, condition, [&](const Version& current) {
      Scene scene = current.scene;
      // An emitter can be stopped even if its terrain is lost.
      if (edit != stopEmitter && edit != clearEmitter) services.bakery.pinOrigin(scene);
      const double now = services.presentOf(current);
      time = edit(scene, emitter, body, std::ceil((now + services.options.leadSeconds) * 1000) / 1000);
      added = scene.emitters.size() > current.scene.emitters.size();
      checkShaders(services, current.scene, scene);
      checkMoves(services, current.scene, scene, emitter);
      pruneHistory(scene, now - services.options.historySeconds);
      return scene;
    });
    Response response = edit == removeEmitter
                            ? Response{.status = 204}
                            : jsonResponse(added || edit == addBurst || edit == addParticles ? 201 : 200,
                                           fmt::format("{{\"time\":{}}}\n", time));
    return response.with("ETag", version->etag);
  };
  return call.services.later(call.services.files, kMaxSceneBytes, apply);
}

Outcome renderScene(const Call& call) {
  const auto render = [&services = call.services, name = call.name()](const std::string& body,
                                                                      const Reply& reply) {
    const auto refuse = [&services, reply](const std::exception& error) {
      reply(services.responseOf(error));
    };
    const auto send = [reply](Picture picture) {
      Response response{200, "image/png", Bytes::of(std::move(picture.png))};
      if (picture.frame.id) response.with("Lapilli-Frame-Id", std::to_string(*picture.frame.id));
      reply(response.with("Lapilli-Scene-ETag", picture.etag));
    };
    try {
      services.renderer.submit({.version = services.store.require(name),
                                .frame = parseHostFrame(body, ""),
                                .done = send,
                                .failed = refuse});
    } catch (const std::exception& error) {
      refuse(error);
    }
  };
  return Pending{.mostBytes = kMaxMessageBytes, .answer = render};
}

Outcome joinScene(const Call& call) {
  const VersionPtr version = call.services.store.require(call.name());
  if (call.request.wantsWebSocket)
    return call.live.join(version->name, call.target.query.contains("edits"),
                          call.target.query.contains("thin"));
  return call.services
      .responseOf(
          Refusal(426, {.cause = "This route is a WebSocket.", .remedy = "Open it with ws:// or wss://."}))
      .with("Upgrade", "websocket");
}

}  // namespace lapilli::service
