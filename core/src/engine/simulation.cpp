#include "engine/simulation.hpp"

namespace lapilli::engine {
namespace {

constexpr std::int64_t kBatchSize = 16384;

Enu toEnu(glm::dvec3 vector) { return {vector.x, vector.y, vector.z}; }

Contact contactOf(float state) {
  if (state == kFlying) return Contact::kFlying;
  return state == kSliding ? Contact::kSliding : Contact::kResting;
}

}  // namespace

void Simulation::particlesAt(double time, const ParticleSink& sink) {
  const Instant instant = plan_->instantOf(time);
  const Window window = plan_->restWindow(instant);
  seek(instant);

  std::vector<Stored> stored;
  std::vector<Span> spans;
  std::vector<Particle> particles;
  for (std::size_t number = 0; number < plan_->emitters().size(); ++number) {
    const EmitterPlan& emitter = plan_->emitters()[number];
    const Interval alive = emitter.aliveAt(window.to);
    for (std::int64_t first = alive.begin; first < alive.end; first += kBatchSize) {
      const Interval batch = alive.within({first, first + kBatchSize});
      stored.resize(batch.size());
      read(number, batch, instant, stored);
      spans.clear();
      emitter.addSpans(batch, window, spans);
      particles.clear();
      for (const Span& span : spans) {
        for (std::int64_t index = span.indices.begin; index < span.indices.end; ++index) {
          const Stored& one = stored[index - first];
          if (one.state <= kEnded) continue;
          const std::int64_t id = emitter.idOf(index);
          particles.push_back(
              {emitter.indexInScene(), id, toEnu(glm::dvec3(emitter.anchor()) + glm::dvec3(one.position)),
               toEnu(one.velocity), std::max(time - span.run->birthOf(id), 0.0), contactOf(one.state),
               one.contactAge < 0 ? std::nullopt : std::optional<double>(one.contactAge)});
        }
      }
      if (!particles.empty()) sink(particles);
    }
  }
}

}  // namespace lapilli::engine
