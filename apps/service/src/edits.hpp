#pragma once

#include <lapilli/core/scene.hpp>
#include <string_view>

/// Live control: changes to one emitter that leave the past as it was.
///
/// `body` is a request's JSON. Each takes effect at the body's `time`, or else at `now`, and returns that
/// time. One that throws may leave the scene half changed.
namespace lapilli::service {

/// Adds an emitter, or gives one wholly new settings.
double putEmitter(Scene& scene, const std::string& name, std::string_view body, double now);

/// Applies a JSON merge patch to the settings in force.
double patchEmitter(Scene& scene, const std::string& name, std::string_view body, double now);

/// Sets the rate going, without end.
double startEmitter(Scene& scene, const std::string& name, std::string_view body, double now);

/// Ends the rate. Living particles carry on.
double stopEmitter(Scene& scene, const std::string& name, std::string_view body, double now);

/// Ends the living particles. The rate carries on.
double clearEmitter(Scene& scene, const std::string& name, std::string_view body, double now);

double addBurst(Scene& scene, const std::string& name, std::string_view body, double now);

/// A burst of given particles. The body may be just their list.
double addParticles(Scene& scene, const std::string& name, std::string_view body, double now);

/// Removes the emitter with its particles and its history. It takes no body.
double removeEmitter(Scene& scene, const std::string& name, std::string_view body, double now);

}  // namespace lapilli::service
