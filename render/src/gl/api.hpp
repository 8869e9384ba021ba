#pragma once

#include <lapilli_glad/gl.h>

#include <cstdint>
#include <lapilli/render/gl_loader.hpp>
#include <string>

namespace lapilli::gl {

/// What a context can do.
struct Capabilities {
  bool es = false;
  int version = 0;  ///< Ten times the major version plus the minor, such as 33.
  std::string renderer;
  bool software = false;              ///< The driver runs on the CPU.
  bool compatibilityProfile = false;  ///< Fixed-function state exists.
  bool floatTargets = false;          ///< 16- and 32-bit float textures can be drawn into.
  bool float32Blending = false;
  int maxTextureSize = 0;
  float maxPointSize = 0;  ///< Pixels.

  /// Transform feedback can write this many floats of a vertex to one buffer, or a vec4 to this many buffers.
  int interleavedFloats = 0;
  int separateBuffers = 0;

  /// How many storage buffers both a compute and a vertex shader can use. 0 before OpenGL 4.3.
  int storageBlocks = 0;
  std::int64_t maxStorageBytes = 0;  ///< Of one.

  std::int64_t memoryBytes = 0;  ///< All that the GPU can use, or 0 if the driver does not say.

  // State that a host may set, by its version or by an extension.
  bool srgbControl = false;
  bool clipDistances = false;
  bool viewportArrays = false;
  bool blendsByBuffer = false;
  PFNGLCLIPCONTROLPROC clipControl = nullptr;
  PFNGLPIXELSTOREFPROC pixelTransfer = nullptr;  ///< `glPixelTransferf`, of the compatibility profile.

  [[nodiscard]] bool desktopAtLeast(int wanted) const { return !es && version >= wanted; }
  [[nodiscard]] bool esAtLeast(int wanted) const { return es && version >= wanted; }
};

/// What this thread has asked of GL since they were last reset.
struct Counters {
  int draws = 0;            ///< And dispatches.
  std::uint32_t units = 0;  ///< A bit for each texture unit that was bound.
};

inline thread_local Counters counters;

[[nodiscard]] GLint integerOf(GLenum name);

/// Makes the `gl` functions callable and describes the current context.
///
/// The functions are shared by the whole process, so all its contexts must come from one window system.
/// Throws if no context is current, or it is older than OpenGL 3.3 or OpenGL ES 3.0.
[[nodiscard]] Capabilities load(GlLoader loader);

}  // namespace lapilli::gl
