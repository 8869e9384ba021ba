#include "particles/splat_pass.hpp"

#include "cpu/canvas.hpp"
#include "cpu/footprints.hpp"
#include "particles/round_spans.hpp"

namespace lapilli::particles {

using namespace engine;

namespace {

static_assert(kMostLevels == cpu::Pyramid::kMostLevels);

/// Fewer particles are drawn whole in less time than it takes to look for crowds among them.
constexpr std::int64_t kLeastCrowded = 1 << 17;

/// A picture whose sums would take more is drawn in bands.
constexpr std::int64_t kMostSumBytes = 1 << 30;

/// The sample takes the fused steps too, so a long run of them goes ahead on its own.
constexpr int kMostFusedSteps = 4;

gl::Texture makeFootprints() {
  using Table = cpu::Footprints;
  constexpr int kWidth = 16 << Table::kPhaseBits;
  const Table& table = Table::get();
  std::vector<float> texels(std::size_t{kWidth} * Table::kShapes);
  for (uint shape = 0; shape < Table::kShapes; ++shape) {
    const int taps = shape < Table::kFirstWideShape ? Table::kTaps : Table::kWideTaps;
    for (uint phase = 0; phase < 1U << Table::kPhaseBits; ++phase) {
      const uint entry = LAPILLI_FOOTPRINT_ENTRY(shape, phase);
      float* row = &texels[shape * kWidth + phase * 16];
      for (int tap = 0; tap < taps; ++tap)
        row[(Table::kWideTaps - taps) / 2 + tap] = table.weightOf(entry, tap);
      row[Table::kWideTaps] = table.concentration[entry];
    }
  }
  return gl::makeTexture(gl::kR32f, kWidth, Table::kShapes, texels.data());
}

/// Sets where the sums for some rows of the picture lie, and returns their bytes.
std::int64_t layOut(Canvases& frame, std::array<int, 2> channels, Interval rows) {
  std::int64_t cells = 0;
  for (int number = 0; number < frame.levelCount; ++number) {
    const int top = (static_cast<int>(rows.begin) >> number) / kTileSide * kTileSide;
    const auto sideOf = [&](std::int64_t end, int first) {
      return divideUp((static_cast<int>(end - 1) >> number) + 1 - first, kTileSide) * kTileSide + 2 * kBorder;
    };
    const Level level{static_cast<int>(cells), sideOf(static_cast<int>(frame.size.x), 0), top - kBorder,
                      sideOf(rows.end, top)};
    frame.levels[number] = level;
    cells += std::int64_t{level.columns} * level.rows;
  }
  std::int64_t words = 0;
  // Each starts on a cache line, so that a cell's channels lie in one.
  const auto take = [&](std::int64_t count) {
    return static_cast<int>(std::exchange(words, (words + count + 31) / 32 * 32));
  };
  for (const int canvas : {kSmoke, kLight}) {
    const std::int64_t sampled = channels[canvas] > 0 ? frame.crowded * cells : 0;
    frame.canvases[canvas] = {take(2 * cells * channels[canvas]), take(2 * sampled * channels[canvas]),
                              take(2 * sampled), take(sampled / kTileSide / kTileSide)};
  }
  return 4 * std::max<std::int64_t>(words, 1);
}

/// For workgroups of 16 by 8.
void dispatchOver(int columns, int rows, int layers = 1) {
  glDispatchCompute(divideUp(columns, 16), divideUp(rows, 8), layers);
  glMemoryBarrier(GL_SHADER_STORAGE_BARRIER_BIT | GL_BUFFER_UPDATE_BARRIER_BIT);
}

std::vector<std::string_view> sumFiles(std::initializer_list<std::string_view> rest) {
  std::vector<std::string_view> files{"lanes.glsl", "uniforms.glsl", "compute_jobs.glsl", "canvases.glsl",
                                      "sums.glsl"};
  files.insert(files.end(), rest);
  return files;
}

}  // namespace

SplatPass::SplatPass(KernelInputs& inputs)
    : inputs_(inputs),
      footprints_(makeFootprints()),
      frameBuffer_(gl::makeBuffer(GL_UNIFORM_BUFFER, sizeof(Canvases), nullptr, GL_DYNAMIC_DRAW)),
      lookBuffer_(gl::makeBuffer(GL_SHADER_STORAGE_BUFFER, sizeof(Appearance), nullptr, GL_DYNAMIC_DRAW)),
      copyProgram_(gl::makeProgram(inputs.capabilities(),
                                   {.vertex = {"fullscreen.vert.glsl"}, .fragment = {"picture.frag.glsl"}})),
      vertexArray_(gl::makeVertexArray()) {}

std::int64_t SplatPass::listShown(const Plan& plan, Instant instant, ComputePool& pool, const HostView& view,
                                  const Shadows& shadows) {
  looks_.clear();
  const Appearance* appearance = nullptr;
  std::int64_t count = 0;
  forEachRoundSpan(
      plan, instant, view, shadows, [&](std::size_t number, const Span& span, const View& seen, int stride) {
        if (std::exchange(appearance, span.style->appearance.get()) != span.style->appearance.get())
          looks_.push_back(*appearance);
        const Showing showing{seen, static_cast<uint>(looks_.size() - 1),
                              span.style->blend == Blend::kAdditive ? kLight : kSmoke,
                              static_cast<uint>(stride)};
        pool.forEachStretch(number, span, span.style->launcher,
                            [&](const Stretch& stretch) { pool.jobs().addShowing(stretch, showing); });
        count += span.indices.size() / stride;
      });
  return count;
}

void SplatPass::accumulate(const Plan& plan, Instant instant, ComputePool& pool, const HostView& view,
                           const Shadows& shadows, GLuint hostDistances) {
  hostDistances_ = hostDistances;
  if (pool.jobs().steps() > kMostFusedSteps) pool.flush();
  const cpu::Pyramid pyramid(view.width(), view.height());
  Canvases frame{.fan = shadows.horizon(),
                 .smokeColor = plan.onlySmokeColor().value_or(vec3(0)),
                 .levelCount = pyramid.levels,
                 .size = {view.width(), view.height()},
                 .mostVariance = pyramid.mostVariance(),
                 .crowded = listShown(plan, instant, pool, view, shadows) >= kLeastCrowded ? 1 : 0};

  if (!pool.jobs().fusable()) {
    pool.jobs().dispatch(pool.use(plan), kStepTask);
    pool.jobs().clearSteps();
  }

  // A band that starts within a tile takes up to two more rows of them.
  const std::int64_t room = std::min(inputs_.capabilities().maxStorageBytes, kMostSumBytes);
  int rows = view.height();
  while (rows > 1 && layOut(frame, channelsOf(plan), {0, rows + 2 * kTileSide}) > room - room / 8)
    rows = divideUp(rows, 2);
  picture_.bind(gl::kRgba8, view.width(), view.height());
  for (int top = 0; top < view.height(); top += rows)
    drawBand(plan, pool, frame, {top, std::min(top + rows, view.height())});
  pool.jobs().clear();
}

void SplatPass::drawBand(const Plan& plan, ComputePool& pool, Canvases frame, Interval rows) {
  const std::int64_t bytes = layOut(frame, channelsOf(plan), rows);
  if (bytes > sumBytes_) {
    sumBytes_ = 0;
    sums_ = {};
    sums_ = gl::makeStorage(bytes);
    sumBytes_ = bytes;
  }
  gl::clearStorage(sums_, bytes);
  glBindBuffer(GL_UNIFORM_BUFFER, frameBuffer_);
  glBufferData(GL_UNIFORM_BUFFER, sizeof frame, &frame, GL_DYNAMIC_DRAW);
  uploadStorage(kLooksSlot, lookBuffer_, looks_);

  const auto run = [&](int task) {
    const GLuint program = pool.use(plan);
    gl::bindTexture(kFootprintsUnit, footprints_);
    gl::bindTexture(kHostDistancesUnit, hostDistances_);
    glBindBufferBase(GL_UNIFORM_BUFFER, kAppearanceSlot, frameBuffer_);
    glBindBufferBase(GL_SHADER_STORAGE_BUFFER, kLooksSlot, lookBuffer_);
    glBindBufferBase(GL_SHADER_STORAGE_BUFFER, kSumsSlot, sums_);
    pool.jobs().dispatch(program, task);
  };
  const std::vector<std::string> defines = channelDefinesOf(plan);
  if (frame.crowded != 0) {
    run(kSampleTask);
    inputs_.use(plan, {.defines = defines, .compute = sumFiles({"crowds.comp.glsl"})});
    dispatchOver(frame.levels[0].columns / kTileSide, frame.levels[0].rows / kTileSide, frame.levelCount);
  }
  run(kSplatTask);
  pool.jobs().clearSteps();

  const GLuint fold =
      inputs_.use(plan, {.defines = defines, .compute = sumFiles({"fold.glsl", "fold.comp.glsl"})});
  for (int number = frame.levelCount - 1; number > 0; --number) {
    gl::setUniform(fold, "number", number);
    dispatchOver(frame.levels[number].columns, frame.levels[number].rows);
  }
  const GLuint pixels = inputs_.use(
      plan, {.defines = defines, .compute = sumFiles({"fold.glsl", "resolve.glsl", "pixels.comp.glsl"})});
  gl::setUniform(pixels, "band", glm::ivec2(rows.begin, rows.end));
  glBindImageTexture(0, picture_.texture, 0, GL_FALSE, 0, GL_WRITE_ONLY, GL_RGBA8);
  // Draws that read the last picture must end before it is written over.
  glMemoryBarrier(GL_SHADER_IMAGE_ACCESS_BARRIER_BIT);
  dispatchOver(picture_.width, static_cast<int>(rows.size()));
  glMemoryBarrier(GL_TEXTURE_FETCH_BARRIER_BIT);
  // A drawing program comes next. See `KernelInputs::use`.
  glUseProgram(0);
}

void SplatPass::resolve() const {
  glUseProgram(copyProgram_);
  gl::bindTexture(0, picture_.texture);
  glBindVertexArray(vertexArray_);
  gl::drawFullscreen();
}

}  // namespace lapilli::particles
