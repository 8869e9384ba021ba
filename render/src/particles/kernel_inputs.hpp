#pragma once

#include "engine/plan.hpp"
#include "gl/program.hpp"

/// The particle passes on GL. Everything here runs inside a `gl::StateGuard`.
namespace lapilli::particles {

// Where the passes find their inputs.
enum TextureUnit {
  kHeightsUnit,
  kPositionsUnit,
  kVelocitiesUnit,
  kSlopesUnit,
  kHostDistancesUnit,
  kTablesUnit
};
enum BlockSlot { kWorldSlot, kSpanSlot, kAppearanceSlot };

/// An array of floats that a shader reads with `elementOf`.
class FloatArray {
 public:
  /// Allocates only if the array has grown. Throws if it is too long for the driver.
  void upload(const gl::Capabilities& capabilities, std::span<const float> values);

  [[nodiscard]] GLuint texture() const { return texture_; }

 private:
  gl::Texture texture_;
  int rows_ = 0;
};

/// A plan's world and ground on the GPU.
class KernelInputs {
 public:
  explicit KernelInputs(const gl::Capabilities& capabilities) : capabilities_(capabilities) {}

  [[nodiscard]] const gl::Capabilities& capabilities() const { return capabilities_; }

  /// Uploads whatever is new in `plan`, and binds it.
  void bind(const engine::Plan& plan);

  /// Builds a program in which one stage runs the kernel, from `kernelFiles` and its own.
  [[nodiscard]] gl::Program makeProgram(const engine::Plan& plan, gl::ProgramSource source) const;

 private:
  gl::Capabilities capabilities_;
  std::shared_ptr<const engine::PackedGround> ground_;
  FloatArray heights_;
  std::shared_ptr<const engine::Tables> tablesHeld_;
  FloatArray tables_;
  gl::Buffer worldBuffer_;
  engine::World world_{};
};

/// The start of every kernel stage, with `spanInputs` declaring its `launcher` and `births`, then `rest`.
[[nodiscard]] std::vector<std::string_view> kernelFiles(std::string_view spanInputs,
                                                        std::initializer_list<std::string_view> rest);

}  // namespace lapilli::particles
