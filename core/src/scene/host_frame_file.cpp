#include <glm/gtc/type_ptr.hpp>
#include <lapilli/core/host_frame_file.hpp>

#include "scene/schema.hpp"

namespace lapilli {
namespace {

Matrix4 invertibleMatrix(const Json& json, const KeyPath& path) {
  const auto matrix = json.get<Matrix4>();
  if (glm::determinant(glm::make_mat4(matrix.data())) == 0) {
    path.refuse("The matrix has no inverse.", "Give the host's 16 numbers, column by column.");
  }
  return matrix;
}

}  // namespace

HostFrame parseHostFrame(std::string_view text, const std::string& file) {
  static const Schema schema(embeddedJson("host_frame.schema.json"));
  const Json json = parseJson(text, file);
  const KeyPath root(file);
  schema.check(json, root);
  HostFrame frame{.time = json["time"],
                  .width = json["viewport"][0],
                  .height = json["viewport"][1],
                  .worldToClip = invertibleMatrix(json["world_to_clip"], {root, "world_to_clip"})};
  if (json.contains("local_to_world")) {
    frame.localToWorld = invertibleMatrix(json["local_to_world"], {root, "local_to_world"});
  }
  if (json.contains("id")) frame.id = json["id"].get<std::int64_t>();
  if (json.contains("screen")) frame.screen = json["screen"].get<std::array<int, 4>>();
  return frame;
}

HostFrame readHostFrame(const std::filesystem::path& file) {
  return parseHostFrame(readJsonText(file), file.string());
}

std::string formatHostFrame(const HostFrame& frame) {
  Json json{
      {"time", frame.time}, {"viewport", {frame.width, frame.height}}, {"world_to_clip", frame.worldToClip}};
  if (frame.localToWorld) json["local_to_world"] = *frame.localToWorld;
  if (frame.id) json["id"] = *frame.id;
  if (frame.screen) json["screen"] = *frame.screen;
  return json.dump();
}

}  // namespace lapilli
