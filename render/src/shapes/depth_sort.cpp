#include "shapes/depth_sort.hpp"

namespace lapilli::shapes {
namespace {

constexpr gl::Format kRg32f{GL_RG32F, GL_RG, GL_FLOAT};

}  // namespace

GLuint DepthSort::orderOf(const Records& records, std::span<const engine::ShapeRecord> first) {
  const glm::ivec2 size = records.size();
  const auto rows = static_cast<int>((std::ssize(first) + size.x - 1) / size.x);
  std::vector<vec2> entries;
  for (const engine::ShapeRecord& record : first)
    entries.emplace_back(std::isnan(record.place.w) ? 0 : record.place.w, entries.size());
  std::ranges::stable_sort(entries, [](vec2 a, vec2 b) { return a.x > b.x; });
  entries.resize(static_cast<std::size_t>(rows) * size.x);
  sorted_.bind(kRg32f, size.x, size.y);
  glBindTexture(GL_TEXTURE_2D, sorted_.texture);
  glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, size.x, rows, GL_RG, GL_FLOAT, entries.data());
  return sorted_.texture;
}

GLuint DepthSort::orderOf(const engine::Plan& plan, const Records& records, int count) {
  const glm::ivec2 size = records.size();
  const int rows = (count + size.x - 1) / size.x;
  sorted_.bind(kRg32f, size.x, size.y);
  spare_.bind(kRg32f, size.x, size.y);
  const GLuint program =
      inputs_.use(plan, {.vertex = {"fullscreen.vert.glsl"}, .fragment = {"sort.frag.glsl"}});
  gl::setUniform(program, "count", count);
  glBindVertexArray(vertexArray_);
  glViewport(0, 0, size.x, rows);
  glDisable(GL_BLEND);
  for (int run = 1; run < std::max(count, 2); run *= 2) {
    // Two sorted runs are merged: one is mirrored onto the other, and then each half is halved.
    for (int gap = run; gap > 0; gap /= 2) {
      glBindFramebuffer(GL_FRAMEBUFFER, spare_.framebuffer);
      bindSampler(program, "entries", kOrderUnit, run == 1 ? records.places() : GLuint{sorted_.texture});
      gl::setUniform(program, "first", run == 1 ? 1 : 0);
      gl::setUniform(program, "partnerBits", gap == run ? 2 * run - 1 : gap);
      gl::drawFullscreen();
      std::swap(sorted_, spare_);
    }
  }
  return sorted_.texture;
}

}  // namespace lapilli::shapes
