/* A whole host in C99, with no GL. */
#include <lapilli/lapilli.h>

/* The opacity, from 0 to 255, at the middle of a picture of a fountain on level ground. -1 on failure. */
int fountainOpacity(const double world_to_clip[16]) {
  const float heights[4] = {0, 0, 0, 0};
  const lapilli_heightfield ground = {.origin = {.lon = 15, .lat = 37.75, .height = 0},
                                      .grid = {.west_edge = -200,
                                               .north_edge = 200,
                                               .cell_east = 200,
                                               .cell_north = 200,
                                               .columns = 2,
                                               .rows = 2},
                                      .heights = heights};
  const char* json =
      "{\"emitters\": [{\"name\": \"jet\", \"preset\": \"fountain\", \"position\": {\"enu\": [0, 0, 0]}}]}";
  const lapilli_frame frame = {.time = 2, .width = 64, .height = 64, .world_to_clip = world_to_clip};

  lapilli_scene* scene = NULL;
  lapilli_terrain* terrain = NULL;
  lapilli_overlay* overlay = NULL;
  const uint8_t* rgba = NULL;
  const int failed = lapilli_scene_parse(json, "fountain", &scene) ||
                     lapilli_terrain_create(&ground, 1, NULL, &terrain) ||
                     lapilli_overlay_create(scene, terrain, NULL, NULL, &overlay) ||
                     lapilli_overlay_render(overlay, &frame, &rgba);
  const int opacity = failed ? -1 : rgba[4 * (32 * 64 + 32) + 3];

  lapilli_overlay_free(overlay);
  lapilli_terrain_free(terrain);
  lapilli_scene_free(scene);
  return opacity;
}
