#include <lapilli/core/cost.hpp>

#include "engine/schedule.hpp"

namespace lapilli {
namespace {

// Setting up a run for a step takes about as long as stepping this many particles.
constexpr double kRunOverhead = 32;

}  // namespace

double mostAlive(const Scene& scene) {
  double total = 0;
  for (const Emitter& emitter : scene.emitters)
    total += static_cast<double>(engine::Schedule(emitter).mostAlive(0));
  return total;
}

double seekSteps(const Scene& scene, double time) {
  double seconds = 0;
  for (const Emitter& emitter : scene.emitters) {
    const engine::Schedule schedule(emitter);
    const engine::Interval alive = schedule.aliveAt(time);
    for (const engine::BirthRun& run : schedule.runsOf(alive)) {
      const engine::Interval ids = run.ids.within(alive);
      const double oldest = time - run.birthOf(ids.begin);
      const double newest = time - run.birthOf(ids.end - 1);
      seconds += static_cast<double>(ids.size()) * (oldest + newest) / 2 + kRunOverhead * oldest;
    }
  }
  return seconds / scene.step;
}

}  // namespace lapilli
