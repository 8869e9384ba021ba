// Where particles start, and the closed form of their flight. core/src/engine/birthplace.cpp writes the
// tables.

FN vec3 vectorAt(uint index) {
  return vec3(numberAt(tables, index), numberAt(tables, index + 1u), numberAt(tables, index + 2u));
}

FN Vec3 vectorsAt(UInt index) {
  return Vec3(elementOf(tables, index), elementOf(tables, index + 1u), elementOf(tables, index + 2u));
}

/// By Newton's method, from a third of the exponent.
FN Real cubeRoot(Real value) {
  Real root = uintBitsToFloat(toUInt(toReal(floatBitsToUint(value)) * (1.0f / 3.0f)) + 0x2a510000u);
  for (int pass = 0; pass < 2; ++pass) root = (root + root + value / (root * root)) * (1.0f / 3.0f);
  return root;
}

/// Picks one of a line's parallelograms or a polygon's triangles by its share of the whole, and a point in
/// it.
FN Vec3 withinPieces(uint numbers, bool triangles, Real chance, Real along, Real across) {
  uint count = uint(numberAt(tables, numbers));
  UInt piece = 0u;
  for (uint left = count; left > 1u; left -= left / 2u) {
    UInt later = piece + left / 2u;
    piece = select(elementOf(tables, later + (numbers + 1u)) <= chance, later, piece);
  }
  if (triangles) {
    Mask beyond = along + across > 1.0f;
    along = select(beyond, 1.0f - along, along);
    across = select(beyond, 1.0f - across, across);
  }
  UInt corner = piece * 9u + (numbers + 1u + count);
  return vectorsAt(corner) + vectorsAt(corner + 3u) * along + vectorsAt(corner + 6u) * across;
}

FN Vec3 withinShape(UInt seed) {
  float kind = numberAt(tables, launcher.emission);
  uint numbers = launcher.emission + kShapeNumbers;
  if (kind == kPointShape) return Vec3(0.0f, 0.0f, 0.0f);
  Real first = randomUnit(seed, 40u);
  Real second = randomUnit(seed, 41u);
  Real third = randomUnit(seed, 42u);
  if (kind == kBoxShape) {
    return toVec3(vectorAt(numbers)) * (first - 0.5f) + toVec3(vectorAt(numbers + 3u)) * (second - 0.5f) +
           toVec3(vectorAt(numbers + 6u)) * (third - 0.5f);
  }
  if (kind >= kLineShape) return withinPieces(numbers, kind == kPolygonShape, first, second, third);

  // The share of the whole area or volume that lies nearer to the middle.
  Real nearer = 1.0f - numberAt(tables, numbers + 1u) * first;
  Real radius = numberAt(tables, numbers) * (kind == kBallShape ? cubeRoot(nearer) : sqrt(nearer));
  Real up = 0.0f;
  if (kind == kBallShape) {
    up = radius * (1.0f - 2.0f * third);
    radius = radius * 2.0f * sqrt(third * (1.0f - third));
  }
  Pair around = onCircle(second);
  return Vec3(radius * around.first, radius * around.second, up);
}

/// Moves a particle that is at the vent, or at its parent's contact, along the path and into the shape.
FN void spreadOut(INOUT(Particle) particle, UInt behind) {
  bool draped = numberAt(tables, launcher.emission + kShapeIsDraped) != 0.0f;
  Vec3 position = particle.position;
  if (draped) position.z = numberAt(tables, launcher.emission + kShapeClearance);
  if (births.leg != 0u && !areChildren()) {
    position =
        toVec3(vectorAt(births.leg)) + toVec3(vectorAt(births.leg + 3u)) * (births.legTime - leadOf(behind));
    particle.velocity = particle.velocity + toVec3(vectorAt(births.leg + 6u));
  }
  Vec3 offset = withinShape(seedOf(behind));
  if (areChildren() && !draped) {
    // What would start in the collider that its parent struck starts on it. A search ends at a tile's margin.
    Real clear = clearShareOf(position, offset);
    offset = offset * select(clear * max(abs(offset.x), abs(offset.y)) < 0.99f * kTileMargin, clear, 1.0f);
  }
  position = position + offset;

  // What would start underground starts on the ground.
  if (draped || anyLane(position.z < world.highest - anchor.z)) {
    Cell cell = cellAt(position, 0.0f, 0.0f);
    Real ground = select(cell.solid, cell.height, position.z);
    position.z = draped ? ground + max(position.z, 0.0f) : max(position.z, ground);
    if (draped) particle.state = select(cell.solid, particle.state, kLost);
  }
  particle.position = position;
}

/// A particle at the instant of its birth. A child starts from `contact`.
FN Particle launch(Vec3 contact, UInt behind) {
  Particle particle;
  particle.position = areChildren() ? contact : toVec3(launcher.vent);
  particle.state = kFlying;
  particle.velocity = launchVelocity(behind);
  particle.contactAge = -1.0f;
  if (SHAPED_BIRTHS && launcher.emission != 0u) spreadOut(particle, behind);
  if (areGiven()) {
    particle.state = select(givenNumber(behind, kGivenPosition) == kNotGiven, particle.state, kFlying);
    particle.position = givenOr(particle.position, behind, kGivenPosition);
    particle.velocity = givenOr(particle.velocity, behind, kGivenVelocity);
  }
  return particle;
}

FN Particle selectParticle(Mask mask, Particle yes, Particle no) {
  Particle particle;
  particle.position = select(mask, yes.position, no.position);
  particle.state = select(mask, yes.state, no.state);
  particle.velocity = select(mask, yes.velocity, no.velocity);
  particle.contactAge = select(mask, yes.contactAge, no.contactAge);
  return particle;
}

COLD Particle launchSome(Mask newborn, Particle particle, UInt behind) {
  return selectParticle(newborn, launch(particle.position, behind), particle);
}

/// Launches the newborn, whatever their slots held, and says which they are.
FN Mask giveBirth(INOUT(Particle) particle, UInt behind) {
  Mask newborn = inLineage() ? particle.state == kUnborn : behind < births.newborn;
  if (anyLane(newborn)) particle = launchSome(newborn, particle, behind);
  return newborn;
}

/// `decayMeans` for a whole life, where it is seldom short. Its chain of operations is a third as long.
FN Pair longDecayMeans(Real x) {
  Real halvings = floor(min(x, 80.0f) * 1.44269504f + 0.5f);
  Real rest = halvings * 0.69314718f - min(x, 80.0f);
  Real square = rest * rest;
  Real power = (1.0f + rest) + square * (0.5f + rest * (1.0f / 6.0f)) +
               (square * square) * ((1.0f / 24.0f + rest * (1.0f / 120.0f)) + square * (1.0f / 720.0f));
  Real perX = 1.0f / max(x, 0.25f);
  Pair means;
  means.first = (1.0f - power * uintBitsToFloat((127u - toUInt(halvings)) << 23)) * perX;
  means.second = (1.0f - means.first) * perX;
  Mask brief = x < 0.25f;
  if (anyLane(brief)) {
    means.second = select(brief, decaySeries(min(x, 0.25f)), means.second);
    means.first = select(brief, 1.0f - x * means.second, means.first);
  }
  return means;
}

/// An analytic particle at any age, from its state at birth.
FN Particle flightFrom(Particle particle, UInt behind, Real age) {
  Vec3 force = toVec3(launcher.weight);
  Vec3 pull = force;
  Real glide = age;
  Real fall = 0.5f * age * age;
  if (launcher.drag.x != 0.0f || launcher.drag.y != 0.0f) {
    Real drag = dragOf(behind);
    Pair means = longDecayMeans(drag * age);
    force = force + toVec3(launcher.wind) * drag;
    pull = force - particle.velocity * drag;
    glide = age * means.first;
    fall = age * age * means.second;
  }
  particle.position = particle.position + particle.velocity * glide + force * fall;
  particle.velocity = particle.velocity + pull * glide;
  return particle;
}
