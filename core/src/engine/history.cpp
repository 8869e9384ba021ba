#include <lapilli/core/history.hpp>

#include "engine/schedule.hpp"

namespace lapilli {

double longestLifetime(const Emitter& emitter) {
  double longest = emitter.settings.lifetime.high;
  for (const Revision& revision : emitter.revisions)
    longest = std::max(longest, revision.settings.lifetime.high);
  return longest;
}

Emitter forgetBefore(Emitter emitter, double time) {
  if (time <= emitter.forgotten.before) return emitter;
  const auto later = std::ranges::upper_bound(emitter.revisions, time, {}, &Revision::time);
  const auto isOld = [time](const Burst& burst) { return burst.time < time; };

  // The settings in force at `time` are kept whole, so their births are not counted.
  Emitter dropped{.settings = emitter.settings,
                  .revisions = {emitter.revisions.begin(), later},
                  .forgotten = emitter.forgotten};
  (dropped.revisions.empty() ? dropped.settings : dropped.revisions.back().settings).rate = 0;
  std::ranges::copy_if(emitter.bursts, std::back_inserter(dropped.bursts), isOld);
  const engine::Schedule schedule(dropped);
  emitter.forgotten = {time, schedule.endId(), schedule.owed()};

  std::erase_if(emitter.bursts, isOld);
  if (dropped.revisions.empty()) return emitter;
  emitter.revisions.erase(emitter.revisions.begin(), std::prev(later));
  // Positions are stored as offsets from the first, so moving it would change their rounding.
  const Position anchor = emitter.settings.position;
  emitter.settings = dropped.revisions.back().settings;
  emitter.settings.position = anchor;
  emitter.settings.start = std::min(emitter.settings.start, emitter.settings.stop);
  return emitter;
}

}  // namespace lapilli
