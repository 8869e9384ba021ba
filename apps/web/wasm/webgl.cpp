// What the C API needs in order to be called from src/native/.
#include <lapilli/lapilli.h>

#include <cstddef>

extern "C" lapilli_gl_function emscripten_webgl_get_proc_address(const char* name);

extern "C" lapilli_gl_loader lapilli_webgl_loader() { return emscripten_webgl_get_proc_address; }

#ifdef __EMSCRIPTEN__
// src/native/structs.ts lays these out field by field.
static_assert(sizeof(lapilli_grid) == 40);
static_assert(sizeof(lapilli_heightfield) == 72 && offsetof(lapilli_heightfield, heights) == 64);
static_assert(sizeof(lapilli_options) == 12);
static_assert(sizeof(lapilli_depth) == 48 && offsetof(lapilli_depth, form) == 24);
static_assert(sizeof(lapilli_frame) == 32 && offsetof(lapilli_frame, depth_count) == 28);
static_assert(sizeof(lapilli_particle) == 72 && offsetof(lapilli_particle, emitter) == 64);
static_assert(sizeof(lapilli_state) == 12);
#endif
