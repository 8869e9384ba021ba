#include "painter.hpp"

#include "particles/gl_simulation.hpp"
#include "shapes/needs.hpp"

namespace lapilli {

using namespace engine;
using namespace particles;

Painter::Painter(const gl::Capabilities* gl, const OverlayOptions& chosen, DrawMode wanted,
                 const Workers& workers, FrameTimer& timer)
    : gl_(gl),
      options_(chosen),
      wanted_(wanted),
      splatsOnCpu_(chosen.backend == Backend::kCpu && chosen.draw == DrawMode::kSplat),
      workers_(workers),
      timer_(timer),
      splatter_(workers) {}

KernelInputs& Painter::inputs() {
  return inputs_ ? *inputs_ : inputs_.emplace(*gl_, options_.draw == DrawMode::kSplat);
}

void Painter::setPlan(const Plan& plan, const Plan* earlier) {
  shapes::checkDrawMode(plan, wanted_);
  if (plan.hasShapes() && !shapes_ && gl_ != nullptr && gl_->floatTargets)
    shapes_.emplace(inputs(), gl_->software && splatsOnCpu_ ? &workers_ : nullptr);
  if (shapes_) shapes_->setPlan(plan, earlier);
  if (options_.backend != Backend::kCpu) smoke_.setPlan(options_.shard, plan, workers_);
  upload_.reset();
}

shapes::Slots Painter::slotsAt(Instant instant) {
  simulation_->seek(instant);
  if (auto* onGl = dynamic_cast<GlSimulation*>(simulation_))
    return {onGl->pool().layout(), onGl->pool().state()};
  if (!upload_ || uploadThinning_ != thinning_) upload_.emplace(simulation_->plan(), *gl_);
  uploadThinning_ = thinning_;
  upload_->update(dynamic_cast<cpu::CpuSimulation&>(*simulation_), instant, !splatsOnCpu_);
  return {upload_->layout(), upload_->state()};
}

Picture Painter::paintRound(Instant instant, HostView& view, HostDistances* hiding) {
  const Plan& plan = simulation_->plan();
  if (hiding != nullptr) view.useHostDepth(splatsOnCpu_ ? hiding->values() : nullptr);
  if (splatsOnCpu_) {
    const Image& image =
        splatter_.draw(dynamic_cast<cpu::CpuSimulation&>(*simulation_), instant, view, shadows_);
    timer_.lap("step and splat");
    return {&image, splatter_.painted()};
  }

  const GLuint distances = hiding != nullptr ? hiding->texture() : 0;
#ifndef __EMSCRIPTEN__
  if (options_.draw == DrawMode::kSplat) {
    auto& onGl = dynamic_cast<GlSimulation&>(*simulation_);
    if (!splats_) splats_ = std::make_unique<SplatPass>(inputs());
    onGl.queueSteps(instant.tick, instant.tick);
    splats_->accumulate(plan, instant, dynamic_cast<ComputePool&>(onGl.pool()), view, shadows_, distances);
    timer_.lap("step and splat");
    return {.resolve = [this] { splats_->resolve(); }};
  }
#endif
  if (!sprites_) sprites_.emplace(plan, inputs(), options_.draw == DrawMode::kPoints);
  const shapes::Slots slots = slotsAt(instant);
  timer_.lap("step");
  sprites_->accumulate(plan, instant, slots.layout, slots.state, view, shadows_, distances);
  timer_.lap("sprites");
  return {.resolve = [this] { sprites_->resolve(); }};
}

Picture Painter::paint(Simulation& simulation, int thinning, double time, HostView& view,
                       HostDistances* hiding) {
  simulation_ = &simulation;
  thinning_ = thinning;
  const Plan& plan = simulation.plan();
  const bool shaped = plan.hasShapes();
  if (shaped && !shapes_) shapes::refuseWithoutGl(plan);
  const Instant instant = plan.instantOf(time);
  const shapes::Frame frame{plan, instant, view, shadows_};
  const bool throughGl = shaped || !splatsOnCpu_;
  view.setThinning(thinning);

  slopesChanged_ |= shadows_.update(plan, view, workers_);
  if (throughGl && std::exchange(slopesChanged_, false)) inputs().setSlopes(shadows_.slopes());
  timer_.lap("occlusion");
  // Trails seek to earlier ticks, so they come before anything else seeks.
  if (shaped) shapes_->sampleTrails(frame, thinning, [this](Instant then) { return slotsAt(then); });
  if (plan.hasLitSmoke()) {
    Simulation* sample = smoke_.simulation();
    sunlight_.update(sample != nullptr ? *sample : simulation, time,
                     sample != nullptr ? smoke_.thinning() : thinning, view, workers_);
    view.useSunlight(sunlight_.values().data());
    if (throughGl) inputs().setSunlight(sunlight_.values());
    timer_.lap("sunlight");
  }
  if (!shaped) return paintRound(instant, view, hiding);

  const bool anyShapes = shapes_->start(frame, slotsAt(instant), hiding);
  timer_.lap("step and records");
  if (!anyShapes) return paintRound(instant, view, hiding);
  Picture picture =
      shapes_->finish(frame, plan.hasRound() ? paintRound(instant, view, shapes_->hiding()) : Picture{});
  timer_.lap("cards");
  return picture;
}

}  // namespace lapilli
