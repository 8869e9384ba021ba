#pragma once

namespace lapilli {

using GlFunction = void (*)();

/// Finds a function of the current OpenGL 3.3 or OpenGL ES 3.0 context, as `glfwGetProcAddress` and
/// `eglGetProcAddress` do.
using GlLoader = GlFunction (*)(const char* name);

}  // namespace lapilli
