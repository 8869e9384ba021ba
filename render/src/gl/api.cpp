#include "gl/api.hpp"

#define LAPILLI_GLAD_GL_IMPLEMENTATION
#include <fmt/core.h>
#include <lapilli_glad/gl.h>

#include <algorithm>
#include <array>
#include <lapilli/core/error.hpp>
#include <mutex>
#include <string_view>

namespace lapilli::gl {
namespace {

constexpr GLenum kUnmaskedRenderer = 0x9246;

constexpr std::array kSoftwareRenderers{"llvmpipe", "softpipe", "SwiftShader", "Software Renderer",
                                        "Basic Render Driver"};

std::string_view text(const GLubyte* characters) {
  return characters != nullptr ? reinterpret_cast<const char*>(characters) : "";
}

bool hasExtension(std::string_view name) {
  GLint count = 0;
  glGetIntegerv(GL_NUM_EXTENSIONS, &count);
  for (GLint index = 0; index < count; ++index) {
    if (text(glGetStringi(GL_EXTENSIONS, index)) == name) return true;
  }
  return false;
}

int loadFunctions(GlLoader loader, bool es) {
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);
  const int version = es ? lapilliGladLoadGLES2(loader) : lapilliGladLoadGL(loader);
  return 10 * GLAD_VERSION_MAJOR(version) + GLAD_VERSION_MINOR(version);
}

}  // namespace

Capabilities load(GlLoader loader) {
  const auto getString =
      loader != nullptr ? reinterpret_cast<PFNGLGETSTRINGPROC>(loader("glGetString")) : nullptr;
  const std::string_view version = getString != nullptr ? text(getString(GL_VERSION)) : "";
  if (version.empty()) {
    throw badInput({.cause = "No OpenGL context is current on this thread.",
                    .remedy = "Make one current, and pass the function that finds its entry points."});
  }

  Capabilities can{.es = version.starts_with("OpenGL ES")};
  can.version = loadFunctions(loader, can.es);
  if (!can.desktopAtLeast(33) && !can.esAtLeast(30)) {
    throw failure({.cause = fmt::format("The OpenGL context's version is {}.", version),
                   .remedy = "Ask for OpenGL 3.3 or OpenGL ES 3.0."});
  }
  // WebGL keeps the driver's name behind an extension.
  can.renderer =
      text(glGetString(hasExtension("GL_WEBGL_debug_renderer_info") ? kUnmaskedRenderer : GL_RENDERER));
  can.software = std::ranges::any_of(
      kSoftwareRenderers, [&](const char* name) { return can.renderer.find(name) != std::string::npos; });
  if (!can.es) {
    GLint profile = 0;
    glGetIntegerv(GL_CONTEXT_PROFILE_MASK, &profile);
    can.compatibilityProfile = (profile & GL_CONTEXT_COMPATIBILITY_PROFILE_BIT) != 0;
  }
  can.floatTargets = !can.es || can.version >= 32 || hasExtension("GL_EXT_color_buffer_float");
  can.float32Blending = !can.es || (can.floatTargets && hasExtension("GL_EXT_float_blend"));
  glGetIntegerv(GL_MAX_TEXTURE_SIZE, &can.maxTextureSize);
  std::array<GLfloat, 2> pointSizes{};
  glGetFloatv(can.es ? GL_ALIASED_POINT_SIZE_RANGE : GL_POINT_SIZE_RANGE, pointSizes.data());
  can.minPointSize = pointSizes[0];
  can.maxPointSize = pointSizes[1];
  return can;
}

}  // namespace lapilli::gl
