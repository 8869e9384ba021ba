#pragma once

#include "particles/picture_pass.hpp"
#include "shapes/atlas.hpp"
#include "shapes/depth_sort.hpp"
#include "shapes/layer_reader.hpp"
#include "shapes/mesh_pass.hpp"
#include "shapes/trails.hpp"

namespace lapilli::shapes {

/// Draws the particles that are not round: textured, stretched, sorted or hooked ones, trails and meshes.
///
/// The kernel runs once for each, into `Records`. Drawing then knows nothing of emitters, so all cards of one
/// blend take one draw, in any order. A frame is `sampleTrails`, `start`, the round particles, and `finish`.
class ShapePass {
 public:
  /// `workers` are for a driver that is software, beside the CPU's splatter, and otherwise null. They then
  /// draw the plain Gaussians and join the layers, and GL draws the rest only where there is any.
  ShapePass(particles::KernelInputs& inputs, const engine::Workers* workers);

  /// Uploads the plan's textures and models and compiles its GLSL, so that a fault in them shows now.
  void setPlan(const engine::Plan& plan, const engine::Plan* earlier);

  /// Seeks to the ticks that the frame's trails lack. `thinning` tells the subsets of a plan apart.
  void sampleTrails(const Frame& frame, int thinning, const SlotsAt& slotsAt) {
    trails_.update(frame, thinning, slotsAt, writer_);
  }

  /// Makes the records and draws the meshes. `hiding` may be null. False if none of these particles is alive.
  bool start(const Frame& frame, Slots slots, particles::HostDistances* hiding);

  /// What is to hide round particles: the host's surfaces and the meshes, if there are any.
  [[nodiscard]] particles::HostDistances* hiding() const { return hiding_; }

  /// Draws the cards, and joins them to the picture of the round particles, which may be nothing.
  [[nodiscard]] particles::Picture finish(const Frame& frame, const particles::Picture& round);

 private:
  /// The cards of one blend.
  struct Layer {
    engine::Interval records;  ///< That GL draws.
    engine::Interval streaks;  ///< That the CPU draws.
    particles::Surface sums;
    Region region;
    LayerReader reader;
  };

  [[nodiscard]] std::vector<RecordWriter::Job> jobsOf(const Frame& frame) const;
  [[nodiscard]] bool isStreak(const RecordWriter::Job& job) const;
  [[nodiscard]] std::span<const engine::ShapeRecord> readBack(engine::Interval records) const;
  [[nodiscard]] particles::Picture joinOnCpu(const Frame& frame, const particles::Picture& round);
  [[nodiscard]] particles::Picture joinInGl(const Frame& frame, const particles::Picture& round);
  void drawCards(const Frame& frame, Blend blend);
  void resolve() const;

  particles::KernelInputs& inputs_;
  RecordWriter writer_;
  Records records_;
  Trails trails_;
  Atlas atlas_;
  DepthSort sort_;
  MeshPass meshes_;
  particles::PicturePass roundLayer_;
  std::optional<cpu::LayerJoiner> joiner_;
  LayerReader meshReader_;
  gl::VertexArray quads_;
  gl::Buffer quadIndices_;
  std::vector<std::string> cardFeatures_;

  // Of the frame.
  std::array<Layer, 3> layers_;  ///< By `Blend`.
  std::vector<engine::ShapeRecord> readBack_;
  Region meshRegion_;
  bool hasMeshes_ = false;
  particles::HostDistances* hiding_ = nullptr;
  GLuint round_ = 0;
  GLuint resolveProgram_ = 0;
};

}  // namespace lapilli::shapes
