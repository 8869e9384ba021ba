#include <lapilli/core/error.hpp>
#include <lapilli/core/scene_check.hpp>
#include <lapilli/render/overlay.hpp>

#include "cpu/splatter.hpp"
#include "gl/state_guard.hpp"
#include "particles/mrt_simulation.hpp"
#include "particles/picture_pass.hpp"
#include "particles/sprite_pass.hpp"
#include "particles/state_upload.hpp"

namespace lapilli {

using namespace engine;
using namespace particles;

namespace {

/// Replaces `kAuto` with the fastest that can run, and refuses a named choice that cannot.
OverlayOptions choose(OverlayOptions options, const std::optional<gl::Capabilities>& gl) {
  const bool hardware = gl && gl->floatTargets && !gl->software;
  if (options.backend == Backend::kAuto)
    options.backend = hardware && options.draw != DrawMode::kSplat ? Backend::kMrt : Backend::kCpu;
  if (options.draw == DrawMode::kAuto)
    options.draw = options.backend == Backend::kCpu ? DrawMode::kSplat : DrawMode::kSprites;

  if (options.backend != Backend::kCpu && options.draw == DrawMode::kSplat) {
    throw badInput({.cause = "Only the cpu back end draws by splat.",
                    .remedy = "Draw by sprites or points, or use the cpu back end."});
  }
  if (options.draw != DrawMode::kSplat && !(gl && gl->floatTargets)) {
    throw failure(
        {.cause = gl ? "This OpenGL driver cannot draw into float textures." : "There is no OpenGL context.",
         .remedy = "Use the cpu back end and draw by splat."});
  }
  return options;
}

std::shared_ptr<const Plan> planOf(const Scene& scene, const Terrain& terrain, Shard shard,
                                   const Plan* earlier) {
  checkScene(scene);
  return std::make_shared<Plan>(scene, terrain, shard, earlier);
}

}  // namespace

class Overlay::Impl {
 public:
  Impl(const Scene& scene, const Terrain& terrain, GlLoader loader, const OverlayOptions& wanted)
      : capabilities_(loader != nullptr ? std::optional(gl::load(loader)) : std::nullopt),
        options_(choose(wanted, capabilities_)),
        workers_(wanted.threads),
        splatter_(workers_) {
    const auto guard = guardGlPasses();
    auto plan = planOf(scene, terrain, options_.shard, nullptr);
    if (guard) inputs_.emplace(*capabilities_);
    if (options_.backend == Backend::kCpu) {
      simulation_ = &cpu_.emplace(std::move(plan), workers_);
    } else {
      simulation_ = &mrt_.emplace(std::move(plan), *inputs_);
    }
  }

  [[nodiscard]] const OverlayOptions& options() const { return options_; }

  void draw(const HostFrame& frame) {
    if (!capabilities_)
      throw badInput({.cause = "An overlay with no GL loader cannot draw.", .remedy = "Call render."});
    const gl::StateGuard guard(*capabilities_);
    const Image* picture = prepare(frame);
    glBindFramebuffer(GL_FRAMEBUFFER, guard.hostFramebuffer());
    glViewport(0, 0, frame.width, frame.height);
    glEnable(GL_BLEND);
    glBlendFunc(GL_ONE, GL_ONE_MINUS_SRC_ALPHA);
    if (picture == nullptr) return sprites_->resolve();
    if (!picturePass_) picturePass_.emplace(*capabilities_);
    picturePass_->draw(*picture);
  }

  const Image& render(const HostFrame& frame) {
    const auto guard = guardGlPasses();
    if (const Image* picture = prepare(frame)) return *picture;
    output_.bind(gl::kRgba8, frame.width, frame.height);
    glDisable(GL_BLEND);
    sprites_->resolve();
    gl::readImage(output_.framebuffer, frame.width, frame.height, readBack_);
    return readBack_;
  }

  void particlesAt(double time, const ParticleSink& sink) {
    const auto guard = guardGlPasses();
    simulation_->particlesAt(time, sink);
  }

  void setScene(const Scene& scene) {
    const auto guard = guardGlPasses();
    const Plan& earlier = simulation_->plan();
    simulation_->setPlan(planOf(scene, earlier.terrain(), options_.shard, &earlier));
    upload_.reset();
  }

 private:
  /// Splatting on the CPU touches no GL until its picture is shown.
  [[nodiscard]] std::unique_ptr<gl::StateGuard> guardGlPasses() const {
    return options_.draw == DrawMode::kSplat ? nullptr : std::make_unique<gl::StateGuard>(*capabilities_);
  }

  /// Gives the splatted picture, or nothing where the sprites' sums are ready to resolve instead.
  const Image* prepare(const HostFrame& frame) {
    const Plan& plan = simulation_->plan();
    const HostView view(frame, plan.terrain().frame());
    const Instant instant = plan.instantOf(frame.time);
    slopesChanged_ |= shadows_.update(plan, view, workers_);
    if (options_.draw == DrawMode::kSplat) return &splatter_.draw(*cpu_, instant, view, shadows_);

    if (!sprites_) sprites_.emplace(plan, *inputs_, options_.draw == DrawMode::kPoints);
    if (slopesChanged_) sprites_->setSlopes(shadows_.slopes());
    slopesChanged_ = false;
    simulation_->seek(instant);
    if (mrt_) {
      sprites_->accumulate(plan, instant, mrt_->layout(), mrt_->state(), view, shadows_);
    } else {
      if (!upload_) upload_.emplace(plan, *capabilities_);
      upload_->update(*cpu_, instant);
      sprites_->accumulate(plan, instant, upload_->layout(), upload_->state(), view, shadows_);
    }
    return nullptr;
  }

  std::optional<gl::Capabilities> capabilities_;
  OverlayOptions options_;
  Workers workers_;
  std::optional<KernelInputs> inputs_;

  std::optional<cpu::CpuSimulation> cpu_;
  std::optional<MrtSimulation> mrt_;
  Simulation* simulation_ = nullptr;  ///< One of the above.

  Shadows shadows_;
  bool slopesChanged_ = false;
  cpu::Splatter splatter_;
  std::optional<PicturePass> picturePass_;
  std::optional<StateUpload> upload_;
  std::optional<SpritePass> sprites_;
  Surface output_;
  Image readBack_;
};

Overlay::Overlay(const Scene& scene, const Terrain& terrain, GlLoader loader, const OverlayOptions& options)
    : impl_(std::make_unique<Impl>(scene, terrain, loader, options)) {}

Overlay::Overlay(Overlay&&) noexcept = default;
Overlay& Overlay::operator=(Overlay&&) noexcept = default;
Overlay::~Overlay() = default;

void Overlay::draw(const HostFrame& frame) { impl_->draw(frame); }
const Image& Overlay::render(const HostFrame& frame) { return impl_->render(frame); }
void Overlay::particlesAt(double time, const ParticleSink& sink) { impl_->particlesAt(time, sink); }
void Overlay::setScene(const Scene& scene) { impl_->setScene(scene); }
Backend Overlay::backend() const { return impl_->options().backend; }
DrawMode Overlay::drawMode() const { return impl_->options().draw; }

}  // namespace lapilli
