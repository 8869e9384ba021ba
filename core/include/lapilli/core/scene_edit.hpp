#pragma once

#include <lapilli/core/scene.hpp>
#include <string_view>

/// Live edits. Each takes effect at `time`, or at 0 if that is earlier, and leaves the past as it was.
///
/// `json` holds keys as a scene file has them. An edit that throws changes nothing.
namespace lapilli {

/// Adds an emitter, which starts at `time` unless it has a `start` of its own. Like `start`, its `stop` and
/// `bursts` are scene times.
void addEmitter(Scene& scene, double time, std::string_view json);

/// Adds a revision. Its keys hold until a later revision changes them.
///
/// `{"stop": time}` ends the births, `{"start": time, "stop": null}` resumes them, and `{"clear": true}` ends
/// the particles that are alive.
void reviseEmitter(Scene& scene, std::string_view name, double time, std::string_view json);

void addBurst(Scene& scene, std::string_view name, double time, std::int64_t count);

/// Emits particles by hand: a burst whose `particles` are given. `json` is that list.
void emitParticles(Scene& scene, std::string_view name, double time, std::string_view json);
void emitParticles(Scene& scene, std::string_view name, double time, std::vector<GivenParticle> particles);

/// Takes an emitter out of the whole timeline, the past too. Throws if another one emits it on impact.
void removeEmitter(Scene& scene, std::string_view name);

}  // namespace lapilli
