#include "shapes/mesh_pass.hpp"

#include "shapes/atlas.hpp"

namespace lapilli::shapes {
namespace {

/// What OpenGL 3.3 and OpenGL ES 3.0 promise.
constexpr int kSamples = 4;

const void* bytesOn(std::size_t offset) {
  return reinterpret_cast<const void*>(offset);  // NOLINT(performance-no-int-to-ptr)
}

template <class Item>
gl::Buffer bufferOf(GLenum target, const std::vector<Item>& items) {
  return gl::makeBuffer(target, items.size() * sizeof(Item), items.data(), GL_STATIC_DRAW);
}

}  // namespace

MeshPass::Uploaded MeshPass::upload(const Mesh& mesh) {
  using looks::Vertex;
  looks::Model model = looks::modelOf(mesh);
  Uploaded uploaded{mesh,
                    gl::makeVertexArray(),
                    bufferOf(GL_ARRAY_BUFFER, model.vertices),
                    bufferOf(GL_ELEMENT_ARRAY_BUFFER, model.indices),
                    model.parts,
                    {},
                    model.halfHeight};
  GLuint location = 0;
  for (const auto& [size, offset] : {std::pair{3, offsetof(Vertex, position)},
                                     {3, offsetof(Vertex, normal)},
                                     {4, offsetof(Vertex, color)},
                                     {2, offsetof(Vertex, texel)}}) {
    glEnableVertexAttribArray(location);
    glVertexAttribPointer(location++, size, GL_FLOAT, GL_FALSE, sizeof(Vertex), bytesOn(offset));
  }
  model.images.push_back({1, 1, {255, 255, 255, 255}});
  for (const Image& image : model.images) {
    uploaded.images.push_back(makeSmoothTexture(image));
    for (const GLenum axis : {GL_TEXTURE_WRAP_S, GL_TEXTURE_WRAP_T})
      glTexParameteri(GL_TEXTURE_2D, axis, GL_REPEAT);
  }
  return uploaded;
}

void MeshPass::hold(const std::vector<const Mesh*>& meshes) {
  for (const Mesh* mesh : meshes) {
    if (std::ranges::count(models_, *mesh, &Uploaded::mesh) == 0) models_.push_back(upload(*mesh));
  }
  models_.remove_if([&](const Uploaded& model) {
    return std::ranges::none_of(meshes, [&](const Mesh* mesh) { return *mesh == model.mesh; });
  });
}

void MeshPass::resize(int width, int height) {
  if (sampled_ != 0 && width == picture_.width && height == picture_.height) return;
  sampled_ = {};
  depth_ = gl::makeTexture(gl::kDepth32f, width, height);
  picture_.bind(gl::kRgba8, width, height);
  glFramebufferTexture2D(GL_FRAMEBUFFER, GL_DEPTH_ATTACHMENT, GL_TEXTURE_2D, depth_, 0);
  samples_ = {gl::makeRenderbuffer(gl::kRgba8, width, height, kSamples),
              gl::makeRenderbuffer(gl::kDepth32f, width, height, kSamples)};
  sampled_ = gl::makeFramebuffer({picture_.texture});
  glFramebufferRenderbuffer(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_RENDERBUFFER, samples_[0]);
  glFramebufferRenderbuffer(GL_FRAMEBUFFER, GL_DEPTH_ATTACHMENT, GL_RENDERBUFFER, samples_[1]);
}

void MeshPass::drawInstances(GLuint program, const RecordWriter::Job& job) const {
  const Uploaded& model = modelOf(*job.settings->mesh);
  glBindVertexArray(model.vertexArray);
  gl::setUniform(program, "firstRecord", static_cast<int>(job.shape.firstRecord));
  gl::setUniform(program, "additive", job.shape.additive);
  glDepthMask(job.shape.additive != 0 ? GL_FALSE : GL_TRUE);
  for (const looks::ModelPart& part : model.parts) {
    bindSampler(program, "atlas", kAtlasUnit, model.images[part.image.value_or(model.images.size() - 1)]);
    gl::setUniform(program, "cutoff", part.cutoff);
    gl::setUniform(program, "unlit", part.unlit ? 1 : 0);
    (part.doubleSided ? glDisable : glEnable)(GL_CULL_FACE);
    glDrawElementsInstanced(GL_TRIANGLES, static_cast<GLsizei>(part.indexCount), GL_UNSIGNED_INT,
                            bytesOn(part.firstIndex * sizeof(GLuint)), static_cast<GLsizei>(job.records()));
  }
}

void MeshPass::draw(const Frame& frame, const Records& records, std::span<const RecordWriter::Job> jobs,
                    const Region& region, GLuint hostDistances) {
  const int width = frame.view.width();
  const int height = frame.view.height();
  resize(width, height);
  glBindFramebuffer(GL_FRAMEBUFFER, sampled_);
  glViewport(0, 0, width, height);
  region.confine([] { glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT); });
  glEnable(GL_DEPTH_TEST);
  glEnable(GL_BLEND);
  glBlendFunc(GL_ONE, GL_ONE_MINUS_SRC_ALPHA);
  // A host's world may be a mirror image of the scene's frame.
  const engine::View view = frame.view.from(vec3(0), 0);
  glFrontFace(glm::dot(glm::cross(vec3(view.toX), vec3(view.toY)), vec3(view.toDistance)) > 0 ? GL_CCW
                                                                                              : GL_CW);
  const GLuint program = records.use(frame.plan, "mesh.vert.glsl", "mesh.frag.glsl", {}, hostDistances);
  // What is translucent comes second, so that what is behind it is there.
  for (const int opaque : {1, 0}) {
    gl::setUniform(program, "opaque", opaque);
    for (const RecordWriter::Job& job : jobs) drawInstances(program, job);
  }
  glDepthMask(GL_TRUE);
  glFrontFace(GL_CCW);
  for (const GLenum feature : {GL_DEPTH_TEST, GL_CULL_FACE, GL_BLEND}) glDisable(feature);

  resolve(region, GL_COLOR_BUFFER_BIT);
}

void MeshPass::resolve(const Region& region, GLbitfield buffer) const {
  glBindFramebuffer(GL_READ_FRAMEBUFFER, sampled_);
  glBindFramebuffer(GL_DRAW_FRAMEBUFFER, picture_.framebuffer);
  for (const auto& [low, high] : region.parts())
    glBlitFramebuffer(low.x, low.y, high.x, high.y, low.x, low.y, high.x, high.y, buffer, GL_NEAREST);
}

particles::HostDistances& MeshPass::joinDistances(const Frame& frame, const Region& region,
                                                  GLuint hostDistances) {
  resolve(region, GL_DEPTH_BUFFER_BIT);
  distances_.bindForDrawing(picture_.width, picture_.height);
  gl::ProgramSource source{.vertex = {"fullscreen.vert.glsl"},
                           .fragment = {"uniforms.glsl", "shape_uniforms.glsl", "host_distances.glsl",
                                        "mesh_distances.frag.glsl"}};
  if (hostDistances != 0) {
    source.defines.emplace_back("HOST");
    inputs_.use(frame.plan, source);
    gl::bindTexture(particles::kHostDistancesUnit, hostDistances);
    gl::drawFullscreen();
  }
  source.defines.emplace_back("MESHES");
  bindSampler(inputs_.use(frame.plan, source), "depth", kAtlasUnit, depth_);
  if (hostDistances != 0) gl::bindTexture(particles::kHostDistancesUnit, hostDistances);
  region.confine(gl::drawFullscreen);
  return distances_;
}

}  // namespace lapilli::shapes
