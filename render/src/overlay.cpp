#include <bit>
#include <lapilli/core/error.hpp>
#include <lapilli/core/scene_check.hpp>
#include <lapilli/render/overlay.hpp>

#include "choice.hpp"
#include "detail.hpp"
#include "gl/state_guard.hpp"
#include "pacer.hpp"
#include "painter.hpp"
#include "particles/gl_simulation.hpp"
#include "picture_queue.hpp"

namespace lapilli {

using namespace engine;
using namespace particles;

namespace {

/// A view that has been asked for this many times in a row stands still.
constexpr int kStillFrames = 3;

Pacer::Prices pricesOf(Backend backend, const gl::Capabilities* gl) {
  if (backend == Backend::kCpu) return {};
  // On a GPU, issuing a pass is what takes the time, unless one dispatch takes many steps.
  return {.step = gl->software ? 6 : 1.0 / 32, .pass = backend == Backend::kCompute ? 200.0 : 20'000.0};
}

bool sameView(const HostFrame& a, const HostFrame& b) {
  return std::tie(a.time, a.width, a.height, a.worldToClip, a.localToWorld) ==
         std::tie(b.time, b.width, b.height, b.worldToClip, b.localToWorld);
}

std::shared_ptr<const Plan> planOf(const Scene& scene, const Terrain& terrain, Shard shard,
                                   const Plan* earlier) {
  checkScene(scene, earlier != nullptr ? &earlier->scene() : nullptr);
  return std::make_shared<Plan>(scene, terrain, shard, earlier);
}

}  // namespace

class Overlay::Impl {
 public:
  Impl(const Scene& scene, const Terrain& terrain, GlLoader loader, const OverlayOptions& wanted)
      : capabilities_(loader != nullptr ? std::optional(gl::load(loader)) : std::nullopt),
        loader_(loader),
        wanted_(wanted),
        options_(choose(wanted, scene, gl())),
        workers_(wanted.threads),
        painter_(gl(), options_, wanted.draw, workers_, timer_) {
    auto plan = planOf(scene, terrain, options_.shard, nullptr);
    const auto guard = guardGlPasses(plan->hasShapes());
    painter_.setPlan(*plan, nullptr);
    simulation_ = makeSimulation(options_.backend, std::move(plan));
    pacer_.emplace(*simulation_, pricesOf(options_.backend, gl()), options_.shard);
    pacer_->setLead(shapes::Trails::leadOf(simulation_->plan()));
    placeSubsets(simulation_->plan());
    setStepBudget(options_.stepBudget);
    setFrameBudget(options_.frameBudget);
  }

  [[nodiscard]] const OverlayOptions& options() const { return options_; }
  [[nodiscard]] int thinning() const { return shown_.thinning * widestStride_; }
  [[nodiscard]] const OverlayStats& stats() const { return stats_; }

  void setTarget(const HostTarget& target) { target_ = target; }

  void draw(const HostFrame& frame, std::span<const HostDepth> depths) {
    requireGl();
    HostView view = beginFrame(frame, true);
    if (!activeAt(frame.time)) {
      shown_ = {.thinning = 1};
      widestStride_ = 1;
      return;
    }
    auto guard = guardGlPasses(!depths.empty());
    // Reading the host's state may wait for its drawing, which can go on while the splatter works.
    if (!guard) glFlush();
    const std::optional<Picture> picture = prepare(frame, view, depths);
    if (!picture) return;
    if (!guard) guard = std::make_unique<gl::StateGuard>(*capabilities_, gl::StateGuard::Use::kPicture);
    picturePass().blendOver(destination_, *picture);
    endFrame();
  }

  GLuint drawToTexture(const HostFrame& frame, std::span<const HostDepth> depths) {
    requireGl();
    HostView view = beginFrame(frame, true);
    const gl::StateGuard guard(*capabilities_);
    const Picture picture = prepare(frame, view, depths).value_or(Picture{});
    const GLuint texture = picturePass().keep(destination_.size, picture).texture;
    endFrame();
    return texture;
  }

  const Image& render(const HostFrame& frame, std::span<const HostDepth> depths) {
    const Image* image = &readBack_;
    drawAlone(
        frame, depths, [&](const Image& onCpu) { image = &onCpu; },
        [&](GLuint framebuffer) { gl::readImage(framebuffer, frame.width, frame.height, readBack_); });
    return *image;
  }

  void submit(const HostFrame& frame, std::span<const HostDepth> depths) {
    submitted_.requireRoom();
    drawAlone(
        frame, depths, [&](const Image& onCpu) { submitted_.add(onCpu); },
        [&](GLuint framebuffer) { submitted_.add(framebuffer, frame.width, frame.height); });
  }

  const Image& collect() {
    std::optional<gl::StateGuard> guard;
    if (submitted_.nextIsOnGpu()) guard.emplace(*capabilities_, gl::StateGuard::Use::kPicture);
    return submitted_.collect();
  }

  void particlesAt(double time, const ParticleSink& sink) {
    const auto guard = guardGlPasses();
    pacer_->chooseWhole(simulation_->plan().instantOf(time).tick).simulation->particlesAt(time, sink);
  }

  std::int64_t alive() {
    if (shown_.simulation == nullptr) return 0;
    std::int64_t count = 0;
    const auto add = [&](std::span<const Particle> batch) { count += std::ssize(batch); };
    if (shown_.thinning > 1) {
      const auto guard = guardGlPasses();
      shown_.simulation->particlesAt(lastFrame_.time, add);
    } else {
      particlesAt(lastFrame_.time, add);
    }
    return count * shown_.thinning;
  }

  [[nodiscard]] bool activeAt(double time) const {
    const Plan& plan = simulation_->plan();
    const Window window = plan.restWindow(plan.instantOf(time));
    std::vector<Span> spans;
    return std::ranges::any_of(plan.emitters(), [&](const EmitterPlan& emitter) {
      if (const Interval alive = emitter.aliveAt(window.to); !alive.empty())
        emitter.addSpans(alive, window, spans);
      return !spans.empty();
    });
  }

  /// An overlay to take this one's place, if its back end cannot run a scene and `kAuto` has another.
  [[nodiscard]] std::unique_ptr<Impl> successorFor(const Scene& scene) const {
    if (options_.backend != Backend::kCpu || !stepsThroughGl(scene)) return nullptr;
    auto successor = std::make_unique<Impl>(scene, simulation_->plan().terrain(), loader_, wanted_);
    successor->setTarget(target_);
    return successor;
  }

  void takePictures(Impl& other) {
    other.submitted_.detach();
    submitted_ = std::move(other.submitted_);
  }

  void setScene(const Scene& scene) {
    const Plan& earlier = simulation_->plan();
    auto plan = planOf(scene, earlier.terrain(), options_.shard, &earlier);
    const auto guard = guardGlPasses(plan->hasShapes());
    painter_.setPlan(*plan, &earlier);
    // A failure may cost the pacer its subsets.
    const Pacer::Choice shown = std::exchange(shown_, {});
    const bool moved = placeSubsets(*plan);
    pacer_->setPlan(std::move(plan));
    if (!moved) shown_ = shown;
    pacer_->setLead(shapes::Trails::leadOf(simulation_->plan()));
  }

  void setStepBudget(std::int64_t steps) {
    if (steps < 0) throw badInput({.cause = "A step budget cannot be negative.", .remedy = "0 is no limit."});
    pacer_->setBudget(steps);
    wanted_.stepBudget = steps;
  }

  void setFrameBudget(double milliseconds) {
    detail_.setBudget(milliseconds);
    wanted_.frameBudget = milliseconds;
  }

  bool catchUp(double time) {
    const auto guard = guardGlPasses();
    wholeAt_ = time;
    return pacer_->catchUp(simulation_->plan().instantOf(time).tick);
  }

 private:
  [[nodiscard]] const gl::Capabilities* gl() const { return capabilities_ ? &*capabilities_ : nullptr; }

  std::unique_ptr<Simulation> makeSimulation(Backend backend, std::shared_ptr<const Plan> plan) {
    if (backend == Backend::kCpu) return std::make_unique<cpu::CpuSimulation>(std::move(plan), workers_);
    return std::make_unique<GlSimulation>(std::move(plan), backend, painter_.inputs());
  }

  /// Where each step is a draw call, a subset catches up sooner on the CPU, if that can run the scene. Says
  /// whether they have moved.
  bool placeSubsets(const Plan& plan) {
    const Backend backend =
        options_.backend == Backend::kCompute || !splicesOf(plan).empty() ? options_.backend : Backend::kCpu;
    if (std::exchange(subsetBackend_, backend) == backend) return false;
    pacer_->setSubsets([this, backend](auto subset) { return makeSimulation(backend, std::move(subset)); },
                       pricesOf(backend, gl()));
    return true;
  }

  void requireGl() const {
    if (!capabilities_)
      throw badInput({.cause = "An overlay with no GL loader cannot draw.", .remedy = "Call render."});
  }

  /// Sets `destination_`, which `inContext` may read from the host's state, so no guard may be up yet.
  HostView beginFrame(const HostFrame& frame, bool inContext) {
    destination_ = destinationOf(target_, frame, inContext && capabilities_ ? &*capabilities_ : nullptr);
    return {inOpenGlClipSpace(frame, target_.clipDepth), simulation_->plan().terrain().frame()};
  }

  /// Draws a frame by itself, and hands it over as an image or as a framebuffer.
  void drawAlone(const HostFrame& frame, std::span<const HostDepth> depths, const auto& useImage,
                 const auto& useFramebuffer) {
    HostView view = beginFrame(frame, !depths.empty());
    const auto guard = guardGlPasses(!depths.empty());
    const std::optional<Picture> picture = prepare(frame, view, depths);
    if (!picture) {
      readBack_ = {frame.width, frame.height,
                   std::vector<std::uint8_t>(std::size_t{4} * frame.width * frame.height)};
      useImage(readBack_);
    } else if (picture->image != nullptr) {
      useImage(*picture->image);
    } else {
      useFramebuffer(picturePass().keep(destination_.size, *picture).framebuffer);
    }
    endFrame();
  }

  PicturePass& picturePass() { return picturePass_ ? *picturePass_ : picturePass_.emplace(*capabilities_); }

  /// Splatting on the CPU touches no GL until its picture is shown, unless it is to read a host's depth.
  [[nodiscard]] std::unique_ptr<gl::StateGuard> guardGlPasses(bool readsDepth = false) const {
    const bool touchesGl = capabilities_ && (painter_.usesGl() || readsDepth);
    return touchesGl ? std::make_unique<gl::StateGuard>(*capabilities_) : nullptr;
  }

  /// Sets `shown_`, and thins `view` to match.
  void chooseParticles(const HostFrame& frame, Instant instant, HostView& view) {
    repeats_ = sameView(std::exchange(lastFrame_, frame), frame) ? std::min(repeats_ + 1, kStillFrames) : 1;
    const bool whole = !detail_.on() || repeats_ == kStillFrames || std::exchange(wholeAt_, {}) == frame.time;
    pacer_->setLeastThinning(subsetBackend_ == options_.backend ? detail_.stepThinning() : 1);
    shown_ = {};
    widestStride_ = 1;
    shown_ = pacer_->choose(instant.tick, whole);
    timedLevel_ = whole || !shown_.onPace ? std::nullopt : std::optional(detail_.level());
    if (whole || shown_.simulation == nullptr) return;
    std::vector<int> strides =
        detail_.stridesFor(shown_.simulation->plan(), frame.time, view, shown_.thinning);
    for (const int stride : strides) widestStride_ = std::max(widestStride_, stride);
    view.setStrides(std::move(strides));
  }

  /// Steps and draws. Nothing if the step budget allows no particle to be shown.
  std::optional<Picture> prepare(const HostFrame& frame, HostView& view, std::span<const HostDepth> depths) {
    const Instant instant = simulation_->plan().instantOf(frame.time);
    submitted_.detach();
    gl::counters = {};
    timer_.start(painter_.usesGl() ? gl() : nullptr);
    if (!depths.empty()) {
      hostDistances_.update(depths, view, destination_, gl(), workers_);
      timer_.lap("host depth");
    }
    chooseParticles(frame, instant, view);
    if (!shown_.onPace) timer_.lap("catch up");
    if (shown_.simulation == nullptr) return {};
    return painter_.paint(*shown_.simulation, shown_.thinning, frame.time, view,
                          depths.empty() ? nullptr : &hostDistances_);
  }

  /// After `prepare`, and inside the same guard.
  void endFrame() {
    timer_.lap("present");
    for (FrameTimer::Frame& frame : timer_.finish(timedLevel_)) {
      if (frame.level) detail_.record(*frame.level, frame.milliseconds());
      stats_.passes = std::move(frame.passes);
    }
    stats_.drawCalls = gl::counters.draws;
    stats_.textures = std::popcount(gl::counters.units);
    stats_.gpuBytes = gl::heldBytes;
  }

  std::optional<gl::Capabilities> capabilities_;
  GlLoader loader_;
  OverlayOptions wanted_;
  OverlayOptions options_;
  Workers workers_;
  FrameTimer timer_;
  Painter painter_;

  std::unique_ptr<Simulation> simulation_;
  std::optional<Pacer> pacer_;
  Backend subsetBackend_ = Backend::kAuto;
  Pacer::Choice shown_;

  Detail detail_;
  HostFrame lastFrame_;
  int repeats_ = 0;
  std::optional<double> wholeAt_;  ///< A time that the host has caught up with, for the next frame.
  int widestStride_ = 1;
  std::optional<int> timedLevel_;
  OverlayStats stats_;

  HostTarget target_;
  Destination destination_;
  HostDistances hostDistances_;
  std::optional<PicturePass> picturePass_;
  Image readBack_;
  PictureQueue submitted_;
};

Overlay::Overlay(const Scene& scene, const Terrain& terrain, GlLoader loader, const OverlayOptions& options)
    : impl_(std::make_unique<Impl>(scene, terrain, loader, options)) {}

Overlay::Overlay(Overlay&&) noexcept = default;
Overlay& Overlay::operator=(Overlay&&) noexcept = default;
Overlay::~Overlay() = default;

void Overlay::draw(const HostFrame& frame, std::span<const HostDepth> depths) { impl_->draw(frame, depths); }
unsigned Overlay::drawToTexture(const HostFrame& frame, std::span<const HostDepth> depths) {
  return impl_->drawToTexture(frame, depths);
}
const Image& Overlay::render(const HostFrame& frame, std::span<const HostDepth> depths) {
  return impl_->render(frame, depths);
}
void Overlay::submit(const HostFrame& frame, std::span<const HostDepth> depths) {
  impl_->submit(frame, depths);
}
const Image& Overlay::collect() { return impl_->collect(); }
void Overlay::particlesAt(double time, const ParticleSink& sink) { impl_->particlesAt(time, sink); }
void Overlay::setScene(const Scene& scene) {
  if (auto successor = impl_->successorFor(scene)) {
    successor->takePictures(*impl_);
    impl_ = std::move(successor);
  } else {
    impl_->setScene(scene);
  }
}
void Overlay::setTarget(const HostTarget& target) { impl_->setTarget(target); }
void Overlay::setStepBudget(std::int64_t steps) { impl_->setStepBudget(steps); }
void Overlay::setFrameBudget(double milliseconds) { impl_->setFrameBudget(milliseconds); }
bool Overlay::catchUp(double time) { return impl_->catchUp(time); }
int Overlay::thinning() const { return impl_->thinning(); }
std::int64_t Overlay::alive() { return impl_->alive(); }
bool Overlay::activeAt(double time) const { return impl_->activeAt(time); }
OverlayStats Overlay::stats() const { return impl_->stats(); }
Backend Overlay::backend() const { return impl_->options().backend; }
DrawMode Overlay::drawMode() const { return impl_->options().draw; }

}  // namespace lapilli
