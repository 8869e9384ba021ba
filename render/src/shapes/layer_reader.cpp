#include "shapes/layer_reader.hpp"

namespace lapilli::shapes {

void LayerReader::read(GLuint framebuffer, const Region& region, cpu::Patch::Kind kind,
                       std::vector<cpu::Patch>& patches) {
  const bool bytes = kind == cpu::Patch::Kind::kMeshes;
  const auto floatsOf = [&](const engine::Rectangle& part) {
    return std::size_t{bytes ? 1U : 4U} * part.size().x * part.size().y;
  };
  std::size_t total = std::size_t{4} * cpu::Patch::kSparePixels;
  for (const engine::Rectangle& part : region.parts()) total += floatsOf(part);
  if (pixels_.size() < total) pixels_.resize(total);

  glBindFramebuffer(GL_READ_FRAMEBUFFER, framebuffer);
  float* next = pixels_.data();
  for (const engine::Rectangle& part : region.parts()) {
    glReadPixels(part.low.x, part.low.y, part.size().x, part.size().y, GL_RGBA,
                 bytes ? GL_UNSIGNED_BYTE : GL_FLOAT, next);
    patches.push_back({kind, part, next});
    next += floatsOf(part);
  }
}

}  // namespace lapilli::shapes
