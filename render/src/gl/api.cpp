#include "gl/api.hpp"

#define LAPILLI_GLAD_GL_IMPLEMENTATION
#include <fmt/format.h>
#include <lapilli_glad/gl.h>

#include <algorithm>
#include <array>
#include <lapilli/core/error.hpp>
#include <mutex>
#include <string_view>

namespace lapilli::gl {
namespace {

constexpr GLenum kUnmaskedRenderer = 0x9246;
constexpr GLenum kTotalKibibytes = 0x9048;

constexpr std::array kSoftwareRenderers{"llvmpipe", "softpipe", "SwiftShader", "Software Renderer",
                                        "Basic Render Driver"};

std::string_view text(const GLubyte* characters) {
  return characters != nullptr ? reinterpret_cast<const char*>(characters) : "";
}

bool hasExtension(std::string_view name) {
  for (GLint index = 0, count = integerOf(GL_NUM_EXTENSIONS); index < count; ++index) {
    if (text(glGetStringi(GL_EXTENSIONS, index)) == name) return true;
  }
  return false;
}

/// Makes a function count its calls, wherever they are made.
template <auto& kFunction, class... Arguments>
void countDraws(void(GLAD_API_PTR* loaded)(Arguments...)) {
  static decltype(loaded) real = nullptr;
  const decltype(loaded) counting = [](Arguments... arguments) {
    ++counters.draws;
    real(arguments...);
  };
  if (loaded == nullptr || loaded == counting) return;
  real = loaded;
  kFunction = counting;
}

int loadFunctions(GlLoader loader, bool es) {
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);
  const int version = es ? lapilliGladLoadGLES2(loader) : lapilliGladLoadGL(loader);
  countDraws<glDrawArrays>(glDrawArrays);
  countDraws<glDrawArraysInstanced>(glDrawArraysInstanced);
  countDraws<glDrawElements>(glDrawElements);
  countDraws<glDrawElementsInstanced>(glDrawElementsInstanced);
  countDraws<glDispatchCompute>(glDispatchCompute);
  return 10 * GLAD_VERSION_MAJOR(version) + GLAD_VERSION_MINOR(version);
}

// A context may be exactly the version that its host asked for, and have all later state as extensions.
void findOptionalState(GlLoader loader, Capabilities& can) {
  const auto find = [&]<class Function>(Function& function, const char* name) {
    function = reinterpret_cast<Function>(loader(name));
  };
#ifdef __EMSCRIPTEN__
  // WebGL lists extensions that are not switched on, and Emscripten has no functions for them.
  return;
#endif
  can.srgbControl = !can.es || hasExtension("GL_EXT_sRGB_write_control");
  can.clipDistances = !can.es || hasExtension("GL_EXT_clip_cull_distance");
  if (can.desktopAtLeast(45) || hasExtension("GL_ARB_clip_control")) find(can.clipControl, "glClipControl");
  if (hasExtension("GL_EXT_clip_control")) find(can.clipControl, "glClipControlEXT");
  if (can.compatibilityProfile) find(can.pixelTransfer, "glPixelTransferf");
  can.blendsByBuffer =
      can.desktopAtLeast(40) || can.esAtLeast(32) || hasExtension("GL_ARB_draw_buffers_blend");
  if (can.blendsByBuffer && glBlendFuncSeparatei == nullptr) {
    find(glBlendFuncSeparatei, "glBlendFuncSeparateiARB");
    find(glBlendEquationi, "glBlendEquationiARB");
    find(glBlendEquationSeparatei, "glBlendEquationSeparateiARB");
  }
  can.viewportArrays = can.desktopAtLeast(41) || hasExtension("GL_ARB_viewport_array");
  if (!can.viewportArrays || glViewportIndexedfv != nullptr) return;
  find(glGetFloati_v, "glGetFloati_v");
  find(glGetDoublei_v, "glGetDoublei_v");
  find(glDepthRangeIndexed, "glDepthRangeIndexed");
  find(glScissorIndexedv, "glScissorIndexedv");
  find(glViewportIndexedfv, "glViewportIndexedfv");
}

}  // namespace

GLint integerOf(GLenum name) {
  GLint value = 0;
  glGetIntegerv(name, &value);
  return value;
}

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
  can.compatibilityProfile =
      !can.es && (integerOf(GL_CONTEXT_PROFILE_MASK) & GL_CONTEXT_COMPATIBILITY_PROFILE_BIT) != 0;
  can.floatTargets = !can.es || can.version >= 32 || hasExtension("GL_EXT_color_buffer_float");
  can.float32Blending = !can.es || (can.floatTargets && hasExtension("GL_EXT_float_blend"));
  can.maxTextureSize = integerOf(GL_MAX_TEXTURE_SIZE);
  std::array<GLfloat, 2> pointSizes{};
  glGetFloatv(can.es ? GL_ALIASED_POINT_SIZE_RANGE : GL_POINT_SIZE_RANGE, pointSizes.data());
  can.maxPointSize = pointSizes[1];
  can.interleavedFloats = integerOf(GL_MAX_TRANSFORM_FEEDBACK_INTERLEAVED_COMPONENTS);
  can.separateBuffers = integerOf(GL_MAX_TRANSFORM_FEEDBACK_SEPARATE_ATTRIBS);
  if (can.desktopAtLeast(43)) {
    can.storageBlocks = std::min({integerOf(GL_MAX_COMPUTE_SHADER_STORAGE_BLOCKS),
                                  integerOf(GL_MAX_VERTEX_SHADER_STORAGE_BLOCKS),
                                  integerOf(GL_MAX_SHADER_STORAGE_BUFFER_BINDINGS)});
    glGetInteger64v(GL_MAX_SHADER_STORAGE_BLOCK_SIZE, &can.maxStorageBytes);
  }
  if (!can.software && hasExtension("GL_NVX_gpu_memory_info"))
    can.memoryBytes = std::int64_t{1024} * integerOf(kTotalKibibytes);
  findOptionalState(loader, can);
  return can;
}

}  // namespace lapilli::gl
