#include "shapes/shape_pass.hpp"

#include <glm/trigonometric.hpp>
#include <set>

#include "engine/vectors.hpp"

namespace lapilli::shapes {

using namespace engine;
using Job = RecordWriter::Job;
using Kind = RecordWriter::Kind;

namespace {

/// As many as 16-bit indices can name, but for the one that restarts a strip.
constexpr int kQuadsPerDraw = 16383;

/// In the order of `Blend`.
constexpr std::array kLayerNames{"smoke", "light", "sorted"};
constexpr std::array kLayerDefines{"SMOKE", "LIGHT", "SORTED"};

gl::Buffer makeQuadIndices() {
  std::vector<std::uint16_t> indices;
  for (int quad = 0; quad < kQuadsPerDraw; ++quad) {
    for (const int corner : {0, 1, 2, 2, 1, 3}) indices.push_back(4 * quad + corner);
  }
  return gl::makeBuffer(GL_ELEMENT_ARRAY_BUFFER, indices.size() * sizeof indices[0], indices.data(),
                        GL_STATIC_DRAW);
}

Shape turningOf(const Rotation& rotation) {
  const auto radians = [](const Range& degrees) {
    return glm::radians(vec2(degrees.low, degrees.high - degrees.low));
  };
  const std::optional<Enu>& axis = rotation.axis;
  return {.angle = radians(rotation.angle),
          .spin = radians(rotation.spin),
          .axis = axis ? glm::normalize(vectorOf(*axis)) : glm::dvec3(0),
          .roll = static_cast<float>(rotation.roll)};
}

void addTexture(const Texture& texture, const Atlas::Entry& entry, Shape& shape) {
  // The built-in sheet is of different billows, of which each particle keeps one.
  const bool builtin = texture.file.path.empty();
  shape.sides = entry.sides;
  shape.firstCell = entry.firstCell;
  shape.frames = texture.frames.value_or(entry.frames);
  shape.fps = static_cast<float>(texture.fps.value_or(builtin ? 0 : -1));
  shape.randomStart = texture.randomStart || builtin ? 1 : 0;
  shape.fadesFrames = texture.smooth ? 1 : 0;
}

}  // namespace

ShapePass::ShapePass(particles::KernelInputs& inputs, const Workers* workers)
    : inputs_(inputs),
      writer_(inputs),
      records_(inputs),
      sort_(inputs),
      meshes_(inputs),
      roundLayer_(inputs.capabilities()),
      quads_(gl::makeVertexArray()),
      quadIndices_(makeQuadIndices()) {
  if (workers != nullptr) joiner_.emplace(*workers);
}

void ShapePass::setPlan(const Plan& plan, const Plan* earlier) {
  std::vector<const Texture*> textures;
  std::vector<const Mesh*> meshes;
  std::set<std::string> features;
  std::set<std::string_view> hooks{""};
  for (std::size_t number = 0; number < plan.emitters().size(); ++number) {
    const EmitterPlan& emitter = plan.emitters()[number];
    for (const Style& style : emitter.styles()) {
      const EmitterSettings& settings = emitter.settingsFor(style);
      if (hooks.insert(settings.colorGlsl.text).second)
        writer_.use(plan, number, settings, settings.mesh ? Kind::kMesh : Kind::kCard);
      if (settings.mesh) meshes.push_back(&*settings.mesh);
      if (settings.trail) features.insert("TRAILS");
      if (!settings.texture) continue;
      textures.push_back(&*settings.texture);
      features.insert("TEXTURES");
      if (settings.texture->smooth) features.insert("FADING_FRAMES");
      if (settings.lit) features.insert("LIT");
    }
  }
  atlas_.hold(textures);
  meshes_.hold(meshes);
  cardFeatures_.assign(features.begin(), features.end());
  if (earlier != nullptr) trails_.setPlan(plan, *earlier);
}

bool ShapePass::isStreak(const Job& job) const {
  return joiner_ && job.kind == Kind::kCard && !job.settings->texture &&
         job.settings->blend != Blend::kSorted;
}

std::span<const ShapeRecord> ShapePass::readBack(Interval records) const {
  return std::span(readBack_).subspan(records.begin, records.size());
}

std::vector<Job> ShapePass::jobsOf(const Frame& frame) const {
  std::vector<Job> jobs;
  forEachShapedSpan(frame.plan, frame.instant,
                    [&](std::size_t emitter, const Span& span, const EmitterSettings& settings) {
                      Job job{Kind::kTrail, emitter, span, &settings, turningOf(settings.rotation)};
                      job.shape.time = static_cast<float>(frame.plan.restWindow(frame.instant).to);
                      job.shape.stretch = static_cast<float>(settings.stretch);
                      job.shape.additive = settings.blend == Blend::kAdditive ? 1 : 0;
                      if (settings.trail) trails_.describe(frame, jobs.emplace_back(job));
                      job.kind = settings.mesh ? Kind::kMesh : Kind::kCard;
                      if (settings.mesh) job.shape.sides.y = meshes_.heightOf(*settings.mesh);
                      if (settings.texture)
                        addTexture(*settings.texture, atlas_.entryOf(*settings.texture), job.shape);
                      jobs.push_back(job);
                    });
  // Those to be sorted are numbered from 0.
  std::ranges::stable_sort(jobs, {}, [&](const Job& job) {
    return std::pair(job.kind == Kind::kMesh ? 1 : -static_cast<int>(job.settings->blend), isStreak(job));
  });
  return jobs;
}

bool ShapePass::start(const Frame& frame, Slots slots, particles::HostDistances* hiding) {
  std::vector<Job> jobs = jobsOf(frame);
  hasMeshes_ = !jobs.empty() && jobs.back().kind == Kind::kMesh;
  if (jobs.empty()) return false;

  for (Layer& layer : layers_) layer.records = layer.streaks = {};
  std::int64_t count = 0;
  for (Job& job : jobs) {
    job.shape.firstRecord = count;
    count += job.records();
    if (job.kind == Kind::kMesh) continue;
    Layer& layer = layers_[static_cast<int>(job.settings->blend)];
    Interval& records = isStreak(job) ? layer.streaks : layer.records;
    records = {records.empty() ? job.shape.firstRecord : records.begin, count};
  }
  records_.begin(frame, count);
  writer_.write(frame, slots, jobs, records_.size().x);

  if (joiner_) readBack_ = records_.read(count);
  hiding_ = hiding;
  if (!hasMeshes_) return true;

  const std::span meshes(std::ranges::find(jobs, Kind::kMesh, &Job::kind), jobs.end());
  meshRegion_ = joiner_ ? Region::ofMeshes(records_.stage(), readBack({meshes[0].shape.firstRecord, count}))
                        : Region(frame.view);
  const GLuint hostDistances = hiding != nullptr ? hiding->texture() : 0;
  meshes_.draw(frame, records_, meshes, meshRegion_, hostDistances);
  if (meshes.size() < jobs.size() || frame.plan.hasRound())
    hiding_ = &meshes_.joinDistances(frame, meshRegion_, hostDistances);
  return true;
}

void ShapePass::drawCards(const Frame& frame, Blend blend) {
  Layer& layer = layers_[static_cast<int>(blend)];
  const bool sorted = blend == Blend::kSorted;
  const GLuint distances = hiding_ != nullptr ? hiding_->texture() : 0;
  const GLuint order = !sorted   ? 0
                       : joiner_ ? sort_.orderOf(records_, readBack(layer.records))
                                 : sort_.orderOf(frame.plan, records_, static_cast<int>(layer.records.end));
  layer.sums.bind(inputs_.capabilities().float32Blending ? gl::kRgba32f : gl::kRgba16f, frame.view.width(),
                  frame.view.height());
  layer.region = joiner_ ? Region::ofCards(records_.stage(), readBack(layer.records)) : Region(frame.view);
  layer.region.confine([] { glClear(GL_COLOR_BUFFER_BIT); });
  std::vector<std::string> defines = cardFeatures_;
  defines.emplace_back(kLayerDefines[static_cast<int>(blend)]);
  const GLuint program = records_.use(frame.plan, "card.vert.glsl", "card.frag.glsl", defines, distances);
  if (sorted) bindSampler(program, "order", kOrderUnit, order);
  bindSampler(program, "atlas", kAtlasUnit, atlas_.texture());
  glBindVertexArray(quads_);
  glEnable(GL_BLEND);
  glBlendFunc(GL_ONE, sorted ? GL_ONE_MINUS_SRC_ALPHA : GL_ONE);
  for (std::int64_t first = layer.records.begin; first < layer.records.end; first += kQuadsPerDraw) {
    gl::setUniform(program, "firstRecord", static_cast<int>(first));
    const Interval quads = layer.records.within({first, first + kQuadsPerDraw});
    glDrawElements(GL_TRIANGLES, static_cast<GLsizei>(6 * quads.size()), GL_UNSIGNED_SHORT, nullptr);
  }
}

particles::Picture ShapePass::finish(const Frame& frame, const particles::Picture& round) {
  return joiner_ ? joinOnCpu(frame, round) : joinInGl(frame, round);
}

particles::Picture ShapePass::joinOnCpu(const Frame& frame, const particles::Picture& round) {
  cpu::Layers layers{.stage = records_.stage(),
                     .slopes = frame.shadows.slopes().data(),
                     .smokeCards = readBack(layers_[static_cast<int>(Blend::kAlpha)].streaks),
                     .lightCards = readBack(layers_[static_cast<int>(Blend::kAdditive)].streaks)};
  for (std::size_t blend = 0; blend < layers_.size(); ++blend) {
    Layer& layer = layers_[blend];
    if (layer.records.empty()) continue;
    drawCards(frame, static_cast<Blend>(blend));
    layer.reader.read(layer.sums.framebuffer, layer.region, static_cast<cpu::Patch::Kind>(blend),
                      layers.patches);
  }
  if (hasMeshes_)
    meshReader_.read(meshes_.picture().framebuffer, meshRegion_, cpu::Patch::Kind::kMeshes, layers.patches);
  if (hiding_ != nullptr && !(layers.smokeCards.empty() && layers.lightCards.empty())) {
    layers.stage.hasDistances = 1;
    layers.distances = hiding_->values();
  }
  const Image& image = joiner_->join(layers, round.image, round.painted);
  return {&image, joiner_->painted()};
}

particles::Picture ShapePass::joinInGl(const Frame& frame, const particles::Picture& round) {
  const bool anyRound = round.resolve || round.image != nullptr;
  round_ = anyRound ? GLuint{roundLayer_.keep({frame.view.width(), frame.view.height()}, round).texture} : 0;
  gl::ProgramSource source{.vertex = {"fullscreen.vert.glsl"},
                           .fragment = {"lanes.glsl", "resolve.glsl", "layers.glsl", "layers.frag.glsl"}};
  for (std::size_t blend = 0; blend < layers_.size(); ++blend) {
    if (layers_[blend].records.empty()) continue;
    drawCards(frame, static_cast<Blend>(blend));
    source.defines.emplace_back(kLayerDefines[blend]);
  }
  if (hasMeshes_) source.defines.emplace_back("MESHES");
  if (anyRound) source.defines.emplace_back("ROUND");
  resolveProgram_ = inputs_.use(frame.plan, source);
  return {.resolve = [this] { resolve(); }};
}

void ShapePass::resolve() const {
  glUseProgram(resolveProgram_);
  int unit = 0;
  for (const Layer& layer : layers_) {
    bindSampler(resolveProgram_, kLayerNames[unit], unit, layer.sums.texture);
    ++unit;
  }
  bindSampler(resolveProgram_, "meshes", unit, meshes_.picture().texture);
  bindSampler(resolveProgram_, "roundLayer", unit + 1, round_);
  glBindVertexArray(quads_);
  gl::drawFullscreen();
}

}  // namespace lapilli::shapes
