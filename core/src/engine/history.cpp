#include <fmt/format.h>

#include <cmath>
#include <lapilli/core/cost.hpp>
#include <lapilli/core/error.hpp>
#include <lapilli/core/history.hpp>
#include <lapilli/core/placement.hpp>

#include "engine/schedule.hpp"

namespace lapilli {

double longestLifetime(const Emitter& emitter) {
  double longest = emitter.settings.lifetime.high;
  for (const Revision& revision : emitter.revisions)
    longest = std::max(longest, revision.settings.lifetime.high);
  for (const Burst& burst : emitter.bursts) {
    for (const GivenParticle& particle : burst.particles)
      longest = std::max(longest, particle.lifetime.value_or(0));
  }
  return longest;
}

Emitter forgetBefore(Emitter emitter, double time) {
  if (time <= emitter.forgotten.before) return emitter;
  const auto later = std::ranges::upper_bound(emitter.revisions, time, {}, &Revision::time);
  const auto isOld = [time](const Burst& burst) { return burst.time < time && burst.interval == 0; };
  const auto repeats = [](const Burst& burst) { return burst.interval > 0; };
  const auto isSpent = [time](const Burst& burst) {
    return burst.interval > 0 && burst.cycles > 0 &&
           burst.time + static_cast<double>(burst.cycles - 1) * burst.interval < engine::justBefore(time);
  };

  // The settings in force at `time` are kept whole, so of their births only those of dropped bursts are
  // counted.
  Emitter dropped{.settings = emitter.settings,
                  .revisions = {emitter.revisions.begin(), later},
                  .forgotten = emitter.forgotten};
  EmitterSettings& silenced =
      dropped.revisions.empty() ? dropped.settings : dropped.revisions.back().settings;
  silenced.rate = 0;
  Emitter spent{.settings = silenced};
  if (!dropped.revisions.empty())
    spent.settings.start = std::max(silenced.start, dropped.revisions.back().time);
  std::ranges::copy_if(emitter.bursts, std::back_inserter(spent.bursts), isSpent);
  if (std::ranges::any_of(emitter.bursts, repeats)) silenced.stop = 0;
  std::ranges::copy_if(emitter.bursts, std::back_inserter(dropped.bursts), repeats);
  std::ranges::copy_if(emitter.bursts, std::back_inserter(dropped.bursts), isOld);
  const engine::Schedule schedule(dropped);
  emitter.forgotten = {time, schedule.endId() + engine::Schedule(spent).endId(), schedule.owed()};

  std::erase_if(emitter.bursts, isOld);
  std::erase_if(emitter.bursts, isSpent);
  if (dropped.revisions.empty()) return emitter;
  emitter.revisions.erase(emitter.revisions.begin(), std::prev(later));
  // Positions are stored as offsets from the first, so moving it would change their rounding.
  const Position anchor = startOf(emitter.settings);
  emitter.settings = silenced;
  emitter.settings.position = anchor;
  emitter.settings.path = {};
  if (!emitter.settings.shape.points.empty()) emitter.settings.shape = {};
  emitter.settings.start = std::min(emitter.settings.start, emitter.settings.stop);
  return emitter;
}

void checkRemembered(const Emitter& emitter, double time) {
  if (!(time < emitter.forgotten.before)) return;
  throw badInput(
      {.place = "time",
       .cause = fmt::format("The emitter's history before {} s is no longer kept.", emitter.forgotten.before),
       .remedy = "Give a later time."});
}

void pruneHistory(Scene& scene, double time) {
  constexpr std::ptrdiff_t kOldEditsKept = 256;
  if (std::isnan(time)) throw badInput({.cause = "The time to keep the history from is not a number."});
  const double chain = longestChain(scene);
  for (Emitter& emitter : scene.emitters) {
    std::vector<double> times;
    std::ranges::transform(emitter.revisions, std::back_inserter(times), &Revision::time);
    std::ranges::transform(emitter.bursts, std::back_inserter(times), &Burst::time);
    const double horizon = time - std::max(longestLifetime(emitter), chain);
    const auto repeats = [](const Burst& burst) { return burst.interval > 0; };
    if (std::ranges::count_if(emitter.bursts, repeats) > kMaxRepeatingBursts) {
      emitter = forgetBefore(std::move(emitter), horizon);
      continue;
    }
    std::erase_if(times, [&](double when) { return when >= horizon; });
    // In batches, because dropping lines at the top makes clients read the whole scene again.
    if (std::ssize(times) < 2 * kOldEditsKept) continue;
    const auto firstKept = times.end() - kOldEditsKept;
    std::ranges::nth_element(times, firstKept);
    emitter = forgetBefore(std::move(emitter), *firstKept);
  }
}

}  // namespace lapilli
