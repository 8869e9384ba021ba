#pragma once

#include "engine/simulation.hpp"
#include "particles/state_textures.hpp"

namespace lapilli::particles {

/// State textures that a pass can draw into.
struct StateTarget {
  StateTarget() = default;
  explicit StateTarget(const SlotLayout& layout);

  /// Reads back the slots of `indices` in a ring.
  void read(const SlotLayout& layout, std::size_t ring, engine::Interval indices,
            std::span<engine::Stored> particles) const;

  StateTextures textures;
  gl::Framebuffer framebuffer;
};

/// The step as one fragment pass with two render targets: an instanced draw that covers only its spans.
class StepPass {
 public:
  explicit StepPass(KernelInputs& inputs);

  /// Builds the shader for what `plan` uses, unless it is built. With `anyEnding`, spans may also be given a
  /// drawn lifetime or an end on contact that the plan lacks.
  void prepare(const engine::Plan& plan, bool anyEnding = false);

  void bind(const engine::Plan& plan, const SlotLayout& layout, float duration);
  void add(const SlotLayout& layout, std::size_t ring, const engine::Span& span,
           const engine::Launcher& launcher);

  /// Steps what was added, and says whether that was anything.
  bool draw(const StateTarget& from, const StateTarget& to);

 private:
  /// The attributes of step.vert.glsl.
  struct Instance {
    glm::uvec4 rectangle;
    glm::uvec4 place;  ///< The first slot, and how far it lies behind the newest id.
    engine::Births births;
    engine::Launcher launcher;
  };

  KernelInputs& inputs_;
  std::vector<std::string> features_;
  gl::Program program_;
  gl::VertexArray vertexArray_;
  gl::Buffer instanceBuffer_;
  std::vector<Instance> instances_;
};

}  // namespace lapilli::particles
