#pragma once

#include <cstdint>
#include <functional>
#include <lapilli/core/geodesy.hpp>
#include <optional>
#include <span>

namespace lapilli {

enum class Contact { kFlying, kSliding, kResting };

/// A living particle at one instant.
struct Particle {
  int emitter = 0;      ///< Its index in the scene.
  std::int64_t id = 0;  ///< Its birth number in that emitter.
  Enu position;
  Enu velocity;
  double age = 0;
  Contact contact = Contact::kFlying;
  std::optional<double> ageAtFirstContact;
};

/// Receives particles in batches, ordered by emitter name and then id.
using ParticleSink = std::function<void(std::span<const Particle>)>;

/// The particles whose id is `index` modulo `count`. Each moves exactly as it does in the whole.
struct Shard {
  int index = 0;
  int count = 1;
};

}  // namespace lapilli
