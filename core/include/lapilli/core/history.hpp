#pragma once

#include <lapilli/core/scene.hpp>

namespace lapilli {

/// Over all of an emitter's revisions.
[[nodiscard]] double longestLifetime(const Emitter& emitter);

/// The emitter without the revisions and bursts that only matter to births before `time`. Later particles
/// keep their ids and birth times, so the two are the same from `time + longestLifetime(emitter)` on,
/// and their children from `time + longestChain(scene)` on.
[[nodiscard]] Emitter forgetBefore(Emitter emitter, double time);

/// Throws if an edit at `time` would build on what has been forgotten.
void checkRemembered(const Emitter& emitter, double time);

/// Drops the revisions and bursts whose particles had all ended by `time`, but for each emitter's last few
/// hundred. So a timeline that was written by hand is left alone.
void pruneHistory(Scene& scene, double time);

}  // namespace lapilli
