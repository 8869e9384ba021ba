#include "egl.hpp"

#include <dlfcn.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>

namespace lapilli {
namespace egl {
namespace {

// Mesa prints a warning for each device that it cannot open, and another if its shader cache has no home, as
// in many containers. The user's own settings are kept.
void quietenMesa() {
  setenv("EGL_LOG_LEVEL", "fatal", 0);
  const char* home = std::getenv("HOME");
  const bool cacheNamed = std::getenv("MESA_SHADER_CACHE_DIR") || std::getenv("XDG_CACHE_HOME");
  if (!cacheNamed && (home == nullptr || access(home, W_OK) != 0))
    setenv("MESA_SHADER_CACHE_DISABLE", "true", 0);
}

std::optional<Library> open() {
  quietenMesa();
  void* file = dlopen("libEGL.so.1", RTLD_LAZY | RTLD_LOCAL);
  void* getProcAddress = file != nullptr ? dlsym(file, "eglGetProcAddress") : nullptr;
  if (getProcAddress == nullptr) return std::nullopt;
  const Library egl{reinterpret_cast<PFNEGLGETPROCADDRESSPROC>(getProcAddress)};
  if (!egl.queryDevices || !egl.queryDeviceString || !egl.getPlatformDisplay) return std::nullopt;
  return egl;
}

GlDevice describe(const Library& egl, EGLDeviceEXT device) {
  const auto text = [&](EGLint name) {
    const char* characters = egl.queryDeviceString(device, name);
    return std::string(characters != nullptr ? characters : "");
  };
  const std::string extensions = text(EGL_EXTENSIONS);
  const auto has = [&](const char* name) { return extensions.find(name) != std::string::npos; };
  if (has("EGL_MESA_device_software")) return {.name = "software", .software = true};
  std::string name;
  if (has("EGL_EXT_device_query_name")) name = text(EGL_RENDERER_EXT);
  if (name.empty() && has("EGL_EXT_device_drm_render_node")) name = text(EGL_DRM_RENDER_NODE_FILE_EXT);
  if (name.empty() && has("EGL_EXT_device_drm")) name = text(EGL_DRM_DEVICE_FILE_EXT);
  return {.name = name.empty() ? "GPU" : name};
}

}  // namespace

const Library* library() {
  static const std::optional<Library> egl = open();
  return egl ? &*egl : nullptr;
}

std::vector<Device> devices() {
  const Library* egl = library();
  EGLint count = 0;
  if (egl == nullptr || egl->queryDevices(0, nullptr, &count) == EGL_FALSE || count == 0) return {};
  std::vector<EGLDeviceEXT> handles(count);
  if (egl->queryDevices(count, handles.data(), &count) == EGL_FALSE) return {};
  handles.resize(count);
  std::vector<Device> found;
  found.reserve(handles.size());
  for (EGLDeviceEXT handle : handles) found.push_back({handle, describe(*egl, handle)});
  std::stable_partition(found.begin(), found.end(),
                        [](const Device& device) { return !device.description.software; });
  return found;
}

}  // namespace egl

std::vector<GlDevice> glDevices() {
  std::vector<GlDevice> descriptions;
  for (const egl::Device& device : egl::devices()) descriptions.push_back(device.description);
  return descriptions;
}

bool hasHardwareGl() { return !std::ranges::all_of(glDevices(), &GlDevice::software); }

}  // namespace lapilli
