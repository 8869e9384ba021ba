#pragma once

#include <list>

#include "looks/model.hpp"
#include "particles/host_distances.hpp"
#include "shapes/record_writer.hpp"
#include "shapes/records.hpp"
#include "shapes/region.hpp"

namespace lapilli::shapes {

/// Draws a model for each of some records, with a depth buffer and four samples a pixel.
class MeshPass {
 public:
  explicit MeshPass(particles::KernelInputs& inputs) : inputs_(inputs) {}

  /// Uploads the models that are new, and frees those that are no longer among `meshes`.
  void hold(const std::vector<const Mesh*>& meshes);

  /// As a share of the longest side.
  [[nodiscard]] float heightOf(const Mesh& mesh) const { return 2 * modelOf(mesh).halfHeight; }

  /// The picture is good only within `region`. `hostDistances` may be 0.
  void draw(const Frame& frame, const Records& records, std::span<const RecordWriter::Job> jobs,
            const Region& region, GLuint hostDistances);

  /// Premultiplied.
  [[nodiscard]] const particles::Surface& picture() const { return picture_; }

  /// After `draw`, the nearer of the host's surfaces and the meshes. See shaders/host_distances.glsl.
  [[nodiscard]] particles::HostDistances& joinDistances(const Frame& frame, const Region& region,
                                                        GLuint hostDistances);

 private:
  struct Uploaded {
    Mesh mesh;
    gl::VertexArray vertexArray;
    gl::Buffer vertices;
    gl::Buffer indices;
    std::vector<looks::ModelPart> parts;
    std::vector<gl::Texture> images;  ///< The last is white.
    float halfHeight = 0;
  };

  [[nodiscard]] static Uploaded upload(const Mesh& mesh);
  [[nodiscard]] const Uploaded& modelOf(const Mesh& mesh) const {
    return *std::ranges::find(models_, mesh, &Uploaded::mesh);
  }
  void resize(int width, int height);
  void resolve(const Region& region, GLbitfield buffer) const;
  void drawInstances(GLuint program, const RecordWriter::Job& job) const;

  particles::KernelInputs& inputs_;
  std::list<Uploaded> models_;
  std::array<gl::Renderbuffer, 2> samples_;
  gl::Framebuffer sampled_;
  gl::Texture depth_;
  particles::Surface picture_;
  particles::HostDistances distances_;
};

}  // namespace lapilli::shapes
