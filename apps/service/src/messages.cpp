#include "messages.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <lapilli/core/host_frame_file.hpp>

#include "json.hpp"
#include "target.hpp"

namespace lapilli::service {
namespace {

Json headOf(const char* type, const Version& version) {
  Json terrain;
  if (!version.scene.terrain.empty())
    terrain = {{"id", version.terrainId}, {"layers", version.scene.terrain.size()}};
  return {{"type", type}, {"etag", version.etag}, {"terrain", terrain}};
}

std::vector<std::string_view> linesOf(std::string_view text) {
  std::vector<std::string_view> lines;
  for (std::size_t end = 0; (end = text.find('\n')) != text.npos; text.remove_prefix(end + 1))
    lines.push_back(text.substr(0, end));
  return lines;
}

Json jsonOf(const Complaint& complaint) {
  Json json{{"status", complaint.status}, {"title", complaint.title}, {"detail", complaint.detail}};
  if (!complaint.place.empty()) json["place"] = complaint.place;
  return json;
}

}  // namespace

ClientMessage parseClientMessage(std::string_view text) {
  const Json json = parseJson(text, "");
  if (!json.contains("type")) return parseHostFrame(text, "");
  const Json sent = json.value("sent", Json(0));
  if (json["type"] == "clock" && sent.is_number()) return ClockQuestion{sent};
  if (json["type"] == "hide") return WindowRequest::kHide;
  if (json["type"] == "quit") return WindowRequest::kQuit;
  throw badInput({.cause = "The message is of no known type.",
                  .remedy = R"(Send a host frame, or {"type": "clock", "sent": NUMBER}.)"});
}

std::optional<std::int64_t> idOfMessage(std::string_view text) {
  const Json json = Json::parse(text, nullptr, false);
  if (!json.contains("id") || !json["id"].is_number_integer()) return {};
  return json["id"].get<std::int64_t>();
}

std::string clockMessage(ClockQuestion question, double now, const Version* version) {
  return textOf({{"type", "clock"},
                 {"sent", question.sent},
                 {"now", now},
                 {"time", version != nullptr ? Json(now - version->epoch) : Json()}});
}

std::string sceneMessage(const Version& version) {
  std::string message = textOf(headOf("scene", version));
  message.pop_back();
  return message.append(",\"scene\":").append(version.text).append("}");
}

std::string editMessage(const Version* base, const Version& version) {
  const std::vector<std::string_view> old = linesOf(base != nullptr ? std::string_view(base->text) : "");
  const std::vector<std::string_view> lines = linesOf(version.text);
  const auto same = std::ranges::mismatch(old, lines).in1 - old.begin();
  const auto sameAtEnd =
      std::mismatch(old.rbegin(), old.rend() - same, lines.rbegin(), lines.rend() - same).first -
      old.rbegin();
  Json json = headOf("edit", version);
  json["keep_first"] = same;
  json["keep_last"] = sameAtEnd;
  json["lines"] = std::vector(lines.begin() + same, lines.end() - sameAtEnd);
  return textOf(json);
}

std::string deletedMessage() { return textOf({{"type", "deleted"}}); }

std::string pictureMessage(const Picture& picture) {
  const HostFrame& frame = picture.frame;
  const std::string header = textOf({{"id", frame.id ? Json(*frame.id) : Json()},
                                     {"time", frame.time},
                                     {"viewport", {frame.width, frame.height}},
                                     {"rect", picture.rect},
                                     {"alive", std::llround(picture.alive)},
                                     {"thinning", picture.thinning},
                                     {"etag", picture.etag}});
  std::string message;
  for (int shift = 0; shift < 32; shift += 8) message += static_cast<char>(header.size() >> shift);
  return message.append(header).append(picture.png);
}

std::string shownMessage(std::int64_t frameId, const Display::Shown& shown) {
  const Geodetic& origin = shown.origin;
  return textOf({{"type", "shown"},
                 {"id", frameId},
                 {"thinning", shown.thinning},
                 {"origin", {{"lon", origin.lon}, {"lat", origin.lat}, {"height", origin.height}}}});
}

std::string problemText(const Complaint& complaint) {
  Json json = jsonOf(complaint);
  json["type"] = "about:blank";
  return textOf(json) + "\n";
}

std::string errorMessage(const Complaint& complaint, std::optional<std::int64_t> frameId) {
  Json json = jsonOf(complaint);
  json["type"] = "error";
  if (frameId) json["id"] = *frameId;
  return textOf(json);
}

std::string listText(const std::vector<VersionPtr>& versions) {
  Json scenes = Json::array();
  for (const VersionPtr& version : versions) {
    scenes.push_back({{"name", version->name},
                      {"url", pathOfScene(version->name)},
                      {"etag", version->etag},
                      {"epoch", version->scene.epoch.value_or("")}});
  }
  return textOf({{"scenes", scenes}}) + "\n";
}

}  // namespace lapilli::service
