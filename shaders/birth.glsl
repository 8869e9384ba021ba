// What follows from a particle's id, and so is never stored. Needs `launcher`, `births` and `tables`.

/// The 32 bytes that are stored.
struct Particle {
  Vec3 position;  // From the anchor.
  Real state;
  Vec3 velocity;
  Real contactAge;  // At its first contact; negative until then.
};

FN UInt seedOf(UInt behind) { return scramble(births.newestId - behind) + launcher.key; }

/// A distribution's value at a chance. Knots go by the bits of the tail's chance, so that they crowd where
/// the values run away.
FN Real quantileAt(uint table, Real chance) {
  Mask upper = chance >= 0.5f;
  UInt place = floatBitsToUint(select(upper, 1.0f - chance, chance + 1.0f / 16777216.0f)) - 0x33800000u;
  Pair knots = pairOf(tables, (place >> 19) + select(upper, table + kTailKnots, table));
  return knots.first + (knots.second - knots.first) * (toReal(place & 0x7ffffu) * (1.0f / 524288.0f));
}

FN Real drawFrom(vec2 range, UInt behind, uint stream) {
  if (range.y == 0.0f) return range.x;
  Real chance = randomUnit(seedOf(behind), stream);
  if (DISTRIBUTIONS && range.y < 0.0f) return quantileAt(uint(range.x), chance);
  return range.x + range.y * chance;
}

FN Real ageOf(UInt behind) { return births.newestAge + toReal(behind) * births.spacing; }
FN Real lifetimeOf(UInt behind) { return drawFrom(launcher.lifetime, behind, 1u); }
FN Real dragOf(UInt behind) { return drawFrom(launcher.drag, behind, 2u); }
FN Real restitutionOf(UInt behind) { return drawFrom(launcher.restitution, behind, 3u); }
FN Real frictionOf(UInt behind) { return drawFrom(launcher.friction, behind, 4u); }
FN Real drawSize(vec2 range, UInt behind) { return drawFrom(range, behind, 5u); }
FN Real drawOpacity(vec2 range, UInt behind) { return drawFrom(range, behind, 6u); }
FN Real tangentialRestitutionOf(UInt behind) { return drawFrom(launcher.tangentialRestitution, behind, 10u); }
FN Real diameterOf(UInt behind) { return drawFrom(launcher.diameter, behind, 11u); }
FN Real densityOf(UInt behind) { return drawFrom(launcher.density, behind, 12u); }

/// Whether particles have a diameter and a density, and so quadratic drag.
FN bool areBodies() { return launcher.density.x != 0.0f; }

FN bool endsOnContact() { return ENDS_ON_CONTACT && launcher.restitution.x < 0.0f; }

/// Even over the cone's solid angle, which by Archimedes is even along its axis.
FN Vec3 launchVelocity(UInt behind) {
  UInt seed = seedOf(behind);
  Real drop = launcher.versine * randomUnit(seed, 7u);
  Real spread = sqrt(drop * (2.0f - drop));
  Pair around = onCircle(randomUnit(seed, 8u));
  Vec3 direction = toVec3(launcher.axis) * (1.0f - drop) + toVec3(launcher.across) * (spread * around.first) +
                   toVec3(cross(launcher.axis, launcher.across)) * (spread * around.second);
  return direction * drawFrom(launcher.speed, behind, 9u);
}

/// Puts the newborn at the vent, whatever their slots held, and says which they are.
FN Mask giveBirth(INOUT(Particle) particle, UInt behind) {
  Mask newborn = behind < births.newborn;
  if (anyLane(newborn)) {
    particle.position = select(newborn, toVec3(launcher.vent), particle.position);
    particle.velocity = select(newborn, launchVelocity(behind), particle.velocity);
    particle.state = select(newborn, kFlying, particle.state);
    particle.contactAge = select(newborn, -1.0f, particle.contactAge);
  }
  return newborn;
}
