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

}  // namespace lapilli
