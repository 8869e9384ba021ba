#pragma once

#include <lapilli_glad/gl.h>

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
  float minPointSize = 0;  ///< Pixels.
  float maxPointSize = 0;

  [[nodiscard]] bool desktopAtLeast(int wanted) const { return !es && version >= wanted; }
  [[nodiscard]] bool esAtLeast(int wanted) const { return es && version >= wanted; }
};

/// Makes the `gl` functions callable and describes the current context.
///
/// The functions are shared by the whole process, so all its contexts must come from one window system.
/// Throws if no context is current, or it is older than OpenGL 3.3 or OpenGL ES 3.0.
[[nodiscard]] Capabilities load(GlLoader loader);

}  // namespace lapilli::gl
