#pragma once

#define EGL_EGL_PROTOTYPES 0
#define EGL_NO_X11
#include <EGL/egl.h>
#include <EGL/eglext.h>

#include <lapilli/headless/context.hpp>

namespace lapilli::egl {

/// The entry points of the machine's EGL library.
struct Library {
  PFNEGLGETPROCADDRESSPROC getProcAddress;

  template <typename Function>
  [[nodiscard]] Function find(const char* name) const {
    return reinterpret_cast<Function>(getProcAddress(name));
  }

  PFNEGLBINDAPIPROC bindApi = find<PFNEGLBINDAPIPROC>("eglBindAPI");
  PFNEGLCREATECONTEXTPROC createContext = find<PFNEGLCREATECONTEXTPROC>("eglCreateContext");
  PFNEGLDESTROYCONTEXTPROC destroyContext = find<PFNEGLDESTROYCONTEXTPROC>("eglDestroyContext");
  PFNEGLGETCURRENTCONTEXTPROC getCurrentContext = find<PFNEGLGETCURRENTCONTEXTPROC>("eglGetCurrentContext");
  PFNEGLGETERRORPROC getError = find<PFNEGLGETERRORPROC>("eglGetError");
  PFNEGLINITIALIZEPROC initialize = find<PFNEGLINITIALIZEPROC>("eglInitialize");
  PFNEGLMAKECURRENTPROC makeCurrent = find<PFNEGLMAKECURRENTPROC>("eglMakeCurrent");
  PFNEGLCHOOSECONFIGPROC chooseConfig = find<PFNEGLCHOOSECONFIGPROC>("eglChooseConfig");
  PFNEGLGETPLATFORMDISPLAYEXTPROC getPlatformDisplay =
      find<PFNEGLGETPLATFORMDISPLAYEXTPROC>("eglGetPlatformDisplayEXT");
  PFNEGLQUERYDEVICESEXTPROC queryDevices = find<PFNEGLQUERYDEVICESEXTPROC>("eglQueryDevicesEXT");
  PFNEGLQUERYDEVICESTRINGEXTPROC queryDeviceString =
      find<PFNEGLQUERYDEVICESTRINGEXTPROC>("eglQueryDeviceStringEXT");
};

/// Opens EGL on first use and keeps it open. Null if the machine has none that can list devices.
[[nodiscard]] const Library* library();

struct Device {
  EGLDeviceEXT handle;
  GlDevice description;
};

/// Hardware first.
[[nodiscard]] std::vector<Device> devices();

}  // namespace lapilli::egl
