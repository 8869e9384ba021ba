#include "looks/model.hpp"

#include "fuzzer.hpp"

using namespace lapilli;

// GL is given a model's indices and parts unchecked.
void tryInput(std::string_view input) {
  Mesh mesh;
  mesh.file = {"model.gltf", std::make_shared<std::string>(input)};
  for (const std::string& name : looks::filesNamedBy(mesh)) mesh.companions[name] = mesh.file;
  const looks::Model model = looks::modelOf(mesh);
  for (const std::uint32_t index : model.indices) require(index < model.vertices.size());
  for (const looks::ModelPart& part : model.parts) {
    require(part.firstIndex + part.indexCount <= model.indices.size());
    require(!part.image || *part.image < model.images.size());
  }
}
