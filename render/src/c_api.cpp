#include <fmt/format.h>
#include <lapilli/lapilli.h>

#include <algorithm>
#include <cmath>
#include <lapilli/core/asset_files.hpp>
#include <lapilli/core/error.hpp>
#include <lapilli/core/ground_grids.hpp>
#include <lapilli/core/history.hpp>
#include <lapilli/core/placement.hpp>
#include <lapilli/core/reframe.hpp>
#include <lapilli/core/scene_edit.hpp>
#include <lapilli/core/scene_file.hpp>
#include <lapilli/render/overlay.hpp>

using namespace lapilli;

struct lapilli_scene {
  Scene scene;
  AssetFiles files;  ///< Given, and not yet loaded.
  std::string text;  ///< What was last handed out.
};

struct lapilli_terrain {
  Terrain terrain;
};

struct lapilli_overlay {
  Overlay overlay;
};

static_assert(LAPILLI_MAX_LAYERS == Terrain::kMaxLayers);
static_assert(LAPILLI_DEPTH_OF_FRAMEBUFFER == HostDepth::kOfFramebuffer);

namespace {

/// Fixed in size, so that reporting a lack of memory needs none.
thread_local std::array<char, 2048> lastError;

lapilli_status fail(lapilli_status status, std::string_view message) noexcept {
  lastError[message.copy(lastError.data(), lastError.size() - 1)] = '\0';
  return status;
}

template <class Work>
lapilli_status guarded(Work work) noexcept {
  try {
    work();
    return LAPILLI_OK;
  } catch (const Error& error) {
    return fail(error.kind() == Error::Kind::kBadInput ? LAPILLI_BAD_INPUT : LAPILLI_FAILURE, error.what());
  } catch (const std::bad_alloc&) {
    return fail(LAPILLI_FAILURE,
                "Memory ran out. Ask for fewer particles, a smaller picture or a coarser terrain.");
  } catch (const std::exception& error) {
    return fail(LAPILLI_FAILURE, error.what());
  } catch (...) {
    return fail(LAPILLI_FAILURE, "The GL loader or driver threw an exception.");
  }
}

template <class Value>
Value* given(Value* pointer, const char* name) {
  if (pointer == nullptr) throw badInput({.cause = fmt::format("The argument {} is null.", name)});
  return pointer;
}

#define GIVEN(pointer) given(pointer, #pointer)

template <class Value>
std::span<Value> spanOf(Value* first, std::size_t count, const char* name) {
  return {count == 0 ? first : given(first, name), count};
}

template <class Enum>
Enum named(const char* name, std::span<const char* const> names, const char* place) {
  const auto found = std::ranges::find(names, std::string_view(name != nullptr ? name : names.front()));
  if (found != names.end()) return static_cast<Enum>(found - names.begin());
  std::string known;
  for (const char* each : names) known.append(known.empty() ? "" : ", ").append(each);
  throw badInput(
      {"", place, fmt::format("There is no \"{}\".", name), fmt::format("Choose from {}.", known)});
}

template <class Enum>
Enum numbered(std::int32_t number, Enum last, const char* what) {
  if (number < 0 || number > static_cast<std::int32_t>(last))
    throw badInput({.cause = fmt::format("There is no {} {}.", what, number)});
  return static_cast<Enum>(number);
}

Geodetic geodeticOf(const lapilli_place& place) {
  if (!(std::abs(place.lon) <= 360 && std::abs(place.lat) <= 90 && std::isfinite(place.height))) {
    throw badInput({.cause = fmt::format("There is no place at lon {}, lat {}, height {}.", place.lon,
                                         place.lat, place.height),
                    .remedy = "Give degrees, longitude first."});
  }
  return {place.lon, place.lat, place.height};
}

Grid gridOf(const lapilli_grid& grid) {
  return {grid.columns, grid.rows, grid.west_edge, grid.north_edge, grid.cell_east, grid.cell_north};
}

Matrix4 matrixOf(const double* numbers) {
  Matrix4 matrix{};
  std::copy_n(numbers, matrix.size(), matrix.begin());
  return matrix;
}

HostFrame frameOf(const lapilli_frame& frame) {
  return {frame.time, frame.width, frame.height, matrixOf(given(frame.world_to_clip, "world_to_clip")),
          frame.local_to_world != nullptr ? std::optional(matrixOf(frame.local_to_world)) : std::nullopt};
}

std::vector<HostDepth> depthsOf(const lapilli_frame& frame) {
  std::vector<HostDepth> depths;
  for (const lapilli_depth& depth : spanOf(frame.depths, frame.depth_count, "depths")) {
    depths.push_back({numbered(depth.form, HostDepth::Form::kLogarithmic, "depth form"), depth.near_plane,
                      depth.far_plane, depth.range == 0 ? 1 : depth.range, depth.texture, depth.packed != 0,
                      spanOf(depth.values, depth.value_count, "values")});
  }
  return depths;
}

HostTarget targetOf(const lapilli_target& target) {
  const HostTarget::Placement placement{target.x, target.y, target.upper_left != 0};
  // A place that is given is meant, with or without the flag.
  const bool placed = target.placed != 0 || placement.x != 0 || placement.y != 0 || placement.upperLeft;
  return {placed ? std::optional(placement) : std::nullopt,
          numbered(target.clip_depth, HostTarget::ClipDepth::kOneToZero, "clip depth"),
          numbered(target.depth_cover, HostTarget::DepthCover::kFramebuffer, "depth cover"),
          target.linear != 0};
}

template <class Convert>
lapilli_status convertPoints(const lapilli_place* origin, double* points, std::size_t count,
                             Convert convert) {
  return guarded([&] {
    const EnuFrame frame(geodeticOf(*GIVEN(origin)));
    for (auto rest = spanOf(points, 3 * count, "points"); !rest.empty(); rest = rest.subspan(3))
      std::ranges::copy(convert(frame, rest[0], rest[1], rest[2]), rest.begin());
  });
}

}  // namespace

const char* lapilli_last_error() { return lastError.data(); }

lapilli_status lapilli_enu_to_geodetic(const lapilli_place* origin, double* points, size_t count) {
  return convertPoints(origin, points, count,
                       [](const EnuFrame& frame, double east, double north, double up) {
                         const Geodetic place = frame.toGeodetic({east, north, up});
                         return std::array{place.lon, place.lat, place.height};
                       });
}

lapilli_status lapilli_geodetic_to_enu(const lapilli_place* origin, double* points, size_t count) {
  return convertPoints(origin, points, count,
                       [](const EnuFrame& frame, double lon, double lat, double height) {
                         const Enu point = frame.toEnu({lon, lat, height});
                         return std::array{point.east, point.north, point.up};
                       });
}

lapilli_status lapilli_scene_parse(const char* json, const char* name, lapilli_scene** scene) {
  return guarded([&] {
    lapilli_scene*& result = *GIVEN(scene);
    result = new lapilli_scene{parseScene(GIVEN(json), {}, name != nullptr ? name : "")};
  });
}

lapilli_status lapilli_scene_copy(const lapilli_scene* original, lapilli_scene** scene) {
  return guarded([&] {
    lapilli_scene*& result = *GIVEN(scene);
    result = new lapilli_scene{GIVEN(original)->scene, original->files};
  });
}

void lapilli_scene_free(lapilli_scene* scene) { delete scene; }

lapilli_status lapilli_scene_format(lapilli_scene* scene, const char** json) {
  return guarded([&] {
    GIVEN(scene)->text = formatScene(GIVEN(scene)->scene, {});
    *GIVEN(json) = scene->text.c_str();
  });
}

lapilli_status lapilli_scene_heightfield(lapilli_scene* scene, size_t layer, const char** path) {
  return guarded([&] {
    const std::vector<TerrainSource>& terrain = GIVEN(scene)->scene.terrain;
    const auto* source = layer < terrain.size() ? std::get_if<HeightfieldSource>(&terrain[layer]) : nullptr;
    if (source != nullptr) scene->text = source->path.string();
    *GIVEN(path) = source != nullptr ? scene->text.c_str() : nullptr;
  });
}

lapilli_status lapilli_scene_load_files(lapilli_scene* scene, const char** missing) {
  return guarded([&] {
    const char*& result = *GIVEN(missing);
    const auto path = loadAssetsFrom(GIVEN(scene)->scene, GIVEN(scene)->files);
    if (!path) scene->files.clear();
    scene->text = path.value_or("").string();
    result = path ? scene->text.c_str() : nullptr;
  });
}

lapilli_status lapilli_scene_add_file(lapilli_scene* scene, const char* path, const void* bytes,
                                      size_t size) {
  return guarded([&] {
    checkAssetSize(GIVEN(path), size);
    const std::span content = spanOf(static_cast<const char*>(bytes), size, "bytes");
    GIVEN(scene)->files[path] = std::make_shared<const std::string>(content.begin(), content.end());
  });
}

lapilli_status lapilli_scene_share_files(lapilli_scene* scene, const lapilli_scene* other) {
  return guarded([&] { GIVEN(scene)->files.merge(loadedFilesOf(GIVEN(other)->scene)); });
}

lapilli_status lapilli_scene_add_emitter(lapilli_scene* scene, double time, const char* json) {
  return guarded([&] { addEmitter(GIVEN(scene)->scene, time, GIVEN(json)); });
}

lapilli_status lapilli_scene_revise(lapilli_scene* scene, const char* emitter, double time,
                                    const char* json) {
  return guarded([&] { reviseEmitter(GIVEN(scene)->scene, GIVEN(emitter), time, GIVEN(json)); });
}

lapilli_status lapilli_scene_burst(lapilli_scene* scene, const char* emitter, double time, int64_t count) {
  return guarded([&] { addBurst(GIVEN(scene)->scene, GIVEN(emitter), time, count); });
}

lapilli_status lapilli_scene_emit(lapilli_scene* scene, const char* emitter, double time, const char* json) {
  return guarded([&] { emitParticles(GIVEN(scene)->scene, GIVEN(emitter), time, GIVEN(json)); });
}

lapilli_status lapilli_scene_remove_emitter(lapilli_scene* scene, const char* emitter) {
  return guarded([&] { removeEmitter(GIVEN(scene)->scene, GIVEN(emitter)); });
}

lapilli_status lapilli_scene_prune_history(lapilli_scene* scene, double time) {
  return guarded([&] { pruneHistory(GIVEN(scene)->scene, time); });
}

lapilli_status lapilli_scene_grids(const lapilli_scene* scene, const lapilli_place* origin,
                                   lapilli_grid* grids, size_t* count) {
  return guarded([&] {
    std::vector<Grid> sampled;
    for (const lapilli_grid& grid :
         std::span(GIVEN(grids), std::min<size_t>(*GIVEN(count), LAPILLI_MAX_LAYERS)))
      sampled.push_back(gridOf(grid));
    const std::vector<Grid> wanted =
        groundGrids(GIVEN(scene)->scene, EnuFrame(geodeticOf(*GIVEN(origin))), sampled);
    *count = 0;
    for (const Grid& grid : wanted)
      grids[(*count)++] = {grid.westEdge,  grid.northEdge, grid.cellEast,
                           grid.cellNorth, grid.columns,   grid.rows};
  });
}

lapilli_status lapilli_terrain_create(const lapilli_heightfield* layers, size_t count,
                                      const lapilli_place* origin, lapilli_terrain** terrain) {
  return guarded([&] {
    lapilli_terrain*& result = *GIVEN(terrain);
    std::vector<Heightfield> fields;
    for (const lapilli_heightfield& layer : spanOf(layers, count, "layers")) {
      const auto cells =
          static_cast<std::size_t>(std::max(layer.grid.columns, 0)) * std::max(layer.grid.rows, 0);
      const std::span<const float> heights = spanOf(layer.heights, cells, "heights");
      fields.push_back(
          reframe({geodeticOf(layer.origin), gridOf(layer.grid), {heights.begin(), heights.end()}},
                  geodeticOf(origin != nullptr ? *origin : layers->origin)));
    }
    result = new lapilli_terrain{Terrain(std::move(fields))};
  });
}

void lapilli_terrain_free(lapilli_terrain* terrain) { delete terrain; }

lapilli_status lapilli_terrain_ground_at(const lapilli_terrain* terrain, double lon, double lat,
                                         double* height) {
  return guarded([&] {
    const Geodetic place = geodeticOf({lon, lat, 0});
    *GIVEN(height) = groundHeightAt(GIVEN(terrain)->terrain, place.lon, place.lat).value_or(NAN);
  });
}

lapilli_status lapilli_overlay_create(const lapilli_scene* scene, const lapilli_terrain* terrain,
                                      lapilli_gl_loader loader, const lapilli_options* options,
                                      lapilli_overlay** overlay) {
  return guarded([&] {
    lapilli_overlay*& result = *GIVEN(overlay);
    const lapilli_options asked = options != nullptr ? *options : lapilli_options{};
    result = new lapilli_overlay{Overlay(GIVEN(scene)->scene, GIVEN(terrain)->terrain, loader,
                                         {.backend = named<Backend>(asked.backend, kBackendNames, "backend"),
                                          .draw = named<DrawMode>(asked.draw, kDrawModeNames, "draw"),
                                          .threads = asked.threads})};
  });
}

void lapilli_overlay_free(lapilli_overlay* overlay) { delete overlay; }

lapilli_status lapilli_overlay_set_scene(lapilli_overlay* overlay, const lapilli_scene* scene) {
  return guarded([&] { GIVEN(overlay)->overlay.setScene(GIVEN(scene)->scene); });
}

lapilli_status lapilli_overlay_set_target(lapilli_overlay* overlay, const lapilli_target* target) {
  return guarded([&] { GIVEN(overlay)->overlay.setTarget(targetOf(*GIVEN(target))); });
}

lapilli_status lapilli_overlay_draw(lapilli_overlay* overlay, const lapilli_frame* frame) {
  return guarded([&] { GIVEN(overlay)->overlay.draw(frameOf(*GIVEN(frame)), depthsOf(*GIVEN(frame))); });
}

lapilli_status lapilli_overlay_draw_to_texture(lapilli_overlay* overlay, const lapilli_frame* frame,
                                               uint32_t* texture) {
  return guarded([&] {
    uint32_t& result = *GIVEN(texture);
    result = GIVEN(overlay)->overlay.drawToTexture(frameOf(*GIVEN(frame)), depthsOf(*GIVEN(frame)));
  });
}

lapilli_status lapilli_overlay_render(lapilli_overlay* overlay, const lapilli_frame* frame,
                                      const uint8_t** pixels) {
  return guarded([&] {
    const uint8_t*& result = *GIVEN(pixels);
    result = GIVEN(overlay)->overlay.render(frameOf(*GIVEN(frame)), depthsOf(*GIVEN(frame))).rgba.data();
  });
}

lapilli_status lapilli_overlay_submit(lapilli_overlay* overlay, const lapilli_frame* frame) {
  return guarded([&] { GIVEN(overlay)->overlay.submit(frameOf(*GIVEN(frame)), depthsOf(*GIVEN(frame))); });
}

lapilli_status lapilli_overlay_collect(lapilli_overlay* overlay, const uint8_t** pixels) {
  return guarded([&] {
    const uint8_t*& result = *GIVEN(pixels);
    result = GIVEN(overlay)->overlay.collect().rgba.data();
  });
}

lapilli_status lapilli_overlay_set_frame_budget(lapilli_overlay* overlay, double milliseconds) {
  return guarded([&] { GIVEN(overlay)->overlay.setFrameBudget(milliseconds); });
}

lapilli_status lapilli_overlay_set_step_budget(lapilli_overlay* overlay, int64_t steps) {
  return guarded([&] { GIVEN(overlay)->overlay.setStepBudget(steps); });
}

lapilli_status lapilli_overlay_catch_up(lapilli_overlay* overlay, double time, int32_t* done) {
  return guarded([&] { *GIVEN(done) = GIVEN(overlay)->overlay.catchUp(time) ? 1 : 0; });
}

lapilli_status lapilli_overlay_active_at(const lapilli_overlay* overlay, double time, int32_t* active) {
  return guarded([&] { *GIVEN(active) = GIVEN(overlay)->overlay.activeAt(time) ? 1 : 0; });
}

lapilli_status lapilli_overlay_alive(lapilli_overlay* overlay, int64_t* alive) {
  return guarded([&] { *GIVEN(alive) = GIVEN(overlay)->overlay.alive(); });
}

lapilli_status lapilli_overlay_state(const lapilli_overlay* overlay, lapilli_state* state) {
  return guarded([&] {
    const Overlay& own = GIVEN(overlay)->overlay;
    *GIVEN(state) = {nameOf(own.backend()), nameOf(own.drawMode()), own.thinning()};
  });
}

lapilli_status lapilli_overlay_particles(lapilli_overlay* overlay, double time, lapilli_particle* particles,
                                         size_t room, size_t* count) {
  return guarded([&] {
    size_t& result = *GIVEN(count);
    const std::span<lapilli_particle> out = spanOf(particles, room, "particles");
    size_t seen = 0;
    GIVEN(overlay)->overlay.particlesAt(time, [&](std::span<const Particle> batch) {
      for (const Particle& one : batch) {
        if (seen++ >= room) continue;
        out[seen - 1] = {{one.position.east, one.position.north, one.position.up},
                         {one.velocity.east, one.velocity.north, one.velocity.up},
                         one.age,
                         one.id,
                         one.emitter,
                         static_cast<int32_t>(one.contact)};
      }
    });
    result = seen;
  });
}
