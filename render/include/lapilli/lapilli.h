/* Lapilli in C: a scene, its terrain as arrays of heights, and an overlay with one call a frame.
 *
 * It mirrors the C++ classes of the same names, whose headers have the details. Units are metres, seconds and
 * degrees, and text is UTF-8. A call that fails changes nothing, and no exception leaves one. Use each object
 * from one thread at a time. Objects copy what they need of each other, so they may be freed in any order. */
#ifndef LAPILLI_LAPILLI_H
#define LAPILLI_LAPILLI_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum { LAPILLI_OK, LAPILLI_BAD_INPUT, LAPILLI_FAILURE } lapilli_status;

/** Why this thread's last failed call failed: the place, the cause and a remedy. */
const char* lapilli_last_error(void);

/* Places */

/** Degrees, and metres above the WGS 84 ellipsoid. */
typedef struct {
  double lon, lat, height;
} lapilli_place;

/** Converts `count` triples in place, between east, north, up about `origin` and lon, lat, height. */
lapilli_status lapilli_enu_to_geodetic(const lapilli_place* origin, double* points, size_t count);
lapilli_status lapilli_geodetic_to_enu(const lapilli_place* origin, double* points, size_t count);

/* Scenes */

typedef struct lapilli_scene lapilli_scene;

/** Reads the text of a scene file. `name` is for messages, and may be null. */
lapilli_status lapilli_scene_parse(const char* json, const char* name, lapilli_scene** scene);
lapilli_status lapilli_scene_copy(const lapilli_scene* original, lapilli_scene** scene);
void lapilli_scene_free(lapilli_scene* scene);

/** The scene as the text of a file, which lasts until the next call with this scene. */
lapilli_status lapilli_scene_format(lapilli_scene* scene, const char** json);

/** The path of one layer of terrain as it was written, lasting as long. Null if it is no baked heightfield.
 */
lapilli_status lapilli_scene_heightfield(lapilli_scene* scene, size_t layer, const char** path);

/** The library opens no file, so a host hands it the textures, models and grids that a scene names. Call this
 * after parsing and after an edit that names a new one. While `*missing` is a path and not null, pass that
 * file to `lapilli_scene_add_file` and call again. The path lasts until the next call with this scene. */
lapilli_status lapilli_scene_load_files(lapilli_scene* scene, const char** missing);
lapilli_status lapilli_scene_add_file(lapilli_scene* scene, const char* path, const void* bytes, size_t size);

/** Adds every file that `other` has loaded, without copying. */
lapilli_status lapilli_scene_share_files(lapilli_scene* scene, const lapilli_scene* other);

/** Live edits, which `lapilli_overlay_set_scene` then shows. `json` holds an emitter's keys. */
lapilli_status lapilli_scene_add_emitter(lapilli_scene* scene, double time, const char* json);
lapilli_status lapilli_scene_revise(lapilli_scene* scene, const char* emitter, double time, const char* json);
lapilli_status lapilli_scene_burst(lapilli_scene* scene, const char* emitter, double time, int64_t count);
/** `json` is a list of particles, like `[{"position": {"enu": [0, 0, 9]}, "velocity": [5, 0, 20]}]`. */
lapilli_status lapilli_scene_emit(lapilli_scene* scene, const char* emitter, double time, const char* json);
lapilli_status lapilli_scene_remove_emitter(lapilli_scene* scene, const char* emitter);

/** Drops old edits whose particles had all ended by `time`, so that a long feed of them stays quick. */
lapilli_status lapilli_scene_prune_history(lapilli_scene* scene, double time);

/* Terrain */

enum { LAPILLI_MAX_LAYERS = 8 };

/** A north-up grid in East-North-Up metres. The edges are the outer ones, and row 0 is the northernmost. */
typedef struct {
  double west_edge, north_edge, cell_east, cell_north;
  int32_t columns, rows;
} lapilli_grid;

typedef struct {
  lapilli_place origin;
  lapilli_grid grid;
  const float* heights; /**< The ground's `up` at each cell's centre, row by row. NaN is no ground. */
} lapilli_heightfield;

/** The grids on which a host should sample its own ground for a scene, finest first. `grids` has room for
 * `LAPILLI_MAX_LAYERS`, and comes in holding the `*count` that are sampled already. */
lapilli_status lapilli_scene_grids(const lapilli_scene* scene, const lapilli_place* origin,
                                   lapilli_grid* grids, size_t* count);

typedef struct lapilli_terrain lapilli_terrain;

/** Copies `layers`, finest first, into the frame of `origin`. Null stands for the first layer's. */
lapilli_status lapilli_terrain_create(const lapilli_heightfield* layers, size_t count,
                                      const lapilli_place* origin, lapilli_terrain** terrain);
void lapilli_terrain_free(lapilli_terrain* terrain);

/** The ground's height above the ellipsoid, or NaN off the terrain and over a hole. */
lapilli_status lapilli_terrain_ground_at(const lapilli_terrain* terrain, double lon, double lat,
                                         double* height);

/* Overlays */

typedef void (*lapilli_gl_function)(void);
typedef lapilli_gl_function (*lapilli_gl_loader)(const char* name);

/** Zeros are the defaults. */
typedef struct {
  const char* backend; /**< A name as on the command line, such as "cpu". */
  const char* draw;    /**< Likewise, such as "splat". */
  int32_t threads;
} lapilli_options;

typedef enum { LAPILLI_DEPTH_STANDARD, LAPILLI_DEPTH_REVERSED, LAPILLI_DEPTH_LOGARITHMIC } lapilli_depth_form;

/** As `lapilli_depth.texture`: the depth buffer of the bound draw framebuffer, of whatever kind. */
#define LAPILLI_DEPTH_OF_FRAMEBUFFER UINT32_MAX

/** A host's depth buffer, which hides what is behind it. See `lapilli::HostDepth`. */
typedef struct {
  double near_plane, far_plane;
  double range; /**< 0 stands for 1. */
  int32_t form; /**< A `lapilli_depth_form`. */
  uint32_t texture;
  int32_t packed;
  const float* values; /**< In place of a texture: one for each pixel, as `glReadPixels` gives them. */
  size_t value_count;
} lapilli_depth;

typedef struct {
  double time;
  int32_t width, height;
  const double* world_to_clip;  /**< 16 numbers, column by column, to OpenGL clip space. */
  const double* local_to_world; /**< Null where the world is ECEF. */
  const lapilli_depth* depths;  /**< One for each frustum that the host drew, or none. */
  size_t depth_count;
} lapilli_frame;

typedef enum {
  LAPILLI_CLIP_MINUS_ONE_TO_ONE,
  LAPILLI_CLIP_ZERO_TO_ONE,
  LAPILLI_CLIP_ONE_TO_ZERO
} lapilli_clip_depth;

typedef enum { LAPILLI_COVER_AUTO, LAPILLI_COVER_FRAME, LAPILLI_COVER_FRAMEBUFFER } lapilli_depth_cover;

/** How a host draws, where its context does not tell. Zeros are the defaults. See `lapilli::HostTarget`. */
typedef struct {
  int32_t placed; /**< Use the next three even if all are 0, and not the context's viewport. */
  int32_t x, y, upper_left;
  int32_t clip_depth;  /**< A `lapilli_clip_depth`. */
  int32_t depth_cover; /**< A `lapilli_depth_cover`. */
  int32_t linear;      /**< The framebuffer holds linear light. */
} lapilli_target;

typedef enum { LAPILLI_FLYING, LAPILLI_SLIDING, LAPILLI_RESTING } lapilli_contact;

typedef struct {
  double position[3]; /**< East, north and up. */
  double velocity[3];
  double age;
  int64_t id;
  int32_t emitter; /**< Its index in the scene. */
  int32_t contact; /**< A `lapilli_contact`. */
} lapilli_particle;

typedef struct {
  const char* backend; /**< What "auto" came to. */
  const char* draw;
  int32_t thinning; /**< The last frame showed one particle in this many. 0 if it could show none yet. */
} lapilli_state;

typedef struct lapilli_overlay lapilli_overlay;

/** With a `loader`, its GL context must be current in every call on the overlay. It and `options` may be
 * null. */
lapilli_status lapilli_overlay_create(const lapilli_scene* scene, const lapilli_terrain* terrain,
                                      lapilli_gl_loader loader, const lapilli_options* options,
                                      lapilli_overlay** overlay);
void lapilli_overlay_free(lapilli_overlay* overlay);

lapilli_status lapilli_overlay_set_scene(lapilli_overlay* overlay, const lapilli_scene* scene);

/** For the frames that follow. */
lapilli_status lapilli_overlay_set_target(lapilli_overlay* overlay, const lapilli_target* target);

/** Blends the frame's particles over the bound draw framebuffer. */
lapilli_status lapilli_overlay_draw(lapilli_overlay* overlay, const lapilli_frame* frame);

/** The frame's particles alone, in an RGBA8 2D texture of the overlay's: premultiplied, bottom row first,
 * lasting until the next frame. */
lapilli_status lapilli_overlay_draw_to_texture(lapilli_overlay* overlay, const lapilli_frame* frame,
                                               uint32_t* texture);

/** The frame's particles alone: premultiplied RGBA, top row first, lasting until the next call. */
lapilli_status lapilli_overlay_render(lapilli_overlay* overlay, const lapilli_frame* frame,
                                      const uint8_t** pixels);

/** `lapilli_overlay_render` in two halves, so that a picture leaves the GPU while the next is drawn. Up to 8
 * may wait, and they are collected oldest first. */
lapilli_status lapilli_overlay_submit(lapilli_overlay* overlay, const lapilli_frame* frame);
lapilli_status lapilli_overlay_collect(lapilli_overlay* overlay, const uint8_t** pixels);

/** Turns on level of detail, to keep a live view's frames to this long. 0, as at first, draws every particle.
 */
lapilli_status lapilli_overlay_set_frame_budget(lapilli_overlay* overlay, double milliseconds);

/** How many particle steps a frame may spend on catching up with the clock. 0, as at first, is no limit. */
lapilli_status lapilli_overlay_set_step_budget(lapilli_overlay* overlay, int64_t steps);

/** Spends one budget on reaching `time`, between frames. Sets `done` once a frame would show everything. */
lapilli_status lapilli_overlay_catch_up(lapilli_overlay* overlay, double time, int32_t* done);

/** Sets `active` unless the scene's births and lifetimes leave nothing alive at `time`. It steps nothing. */
lapilli_status lapilli_overlay_active_at(const lapilli_overlay* overlay, double time, int32_t* active);

/** How many particles the last frame stood for: exact if it showed them all. */
lapilli_status lapilli_overlay_alive(lapilli_overlay* overlay, int64_t* alive);

lapilli_status lapilli_overlay_state(const lapilli_overlay* overlay, lapilli_state* state);

/** Sets `count` to how many particles are alive at `time`, and fills in as many of them as there is `room`
 * for. */
lapilli_status lapilli_overlay_particles(lapilli_overlay* overlay, double time, lapilli_particle* particles,
                                         size_t room, size_t* count);

#ifdef __cplusplus
}
#endif

#endif
