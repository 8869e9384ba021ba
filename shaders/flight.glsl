// Motion through the air, up to the moment of contact.
//
// A step is `beginStep`, then rounds of `sweepCell` for flying particles and `slideCell` for sliding ones
// until no time remains. No lane's result depends on another lane, so back ends may group them freely.

/// Enough to cross a whole heightfield in a step. A particle that runs out waits for the next step.
const int kMaxRounds = 8192;

/// A particle in the middle of a step.
struct Mover {
  Particle particle;
  UInt behind;
  Real remaining;  // Seconds.
  Real searched;   // The share of the remaining flight that is known to be clear.
};

/// The exact motion under a constant force and linear drag, as a parabola from 0 to 1:
/// position changes by s along + s^2 bend, and velocity by s kick.
struct Arc {
  Vec3 along;
  Vec3 bend;
  Vec3 kick;
  Real meanDecay;
};

/// `means` are `decayMeans(drag * duration)`.
FN Arc arcOf(Vec3 velocity, Vec3 force, Real drag, Real duration, Pair means) {
  Real glide = duration * means.first;
  Arc arc;
  arc.along = velocity * glide;
  arc.bend = force * (duration * duration * means.second);
  arc.kick = (force - velocity * drag) * glide;
  arc.meanDecay = means.first;
  return arc;
}

/// The share of an arc's time that is left at `s`. Drag covers the first part of the way sooner.
FN Real timeLeft(Arc arc, Real s) { return (1.0f - s) * (1.0f + s * (1.0f - arc.meanDecay)); }

/// The acceleration of a particle at rest: gravity along the ellipsoid's normal, and the wind's push.
FN Vec3 forceAt(Vec3 position, Real drag) {
  Real leanEast = (position.x + anchor.x) * world.curvature.x;
  Real leanNorth = (position.y + anchor.y) * world.curvature.y;
  Real weight = (0.5f * (leanEast * leanEast + leanNorth * leanNorth) - 1.0f) * world.gravity;
  return Vec3(leanEast * weight, leanNorth * weight, weight) + toVec3(world.wind) * drag;
}

FN Arc flightOf(Mover mover, Real drag, Pair means) {
  return arcOf(mover.particle.velocity, forceAt(mover.particle.position, drag), drag, mover.remaining, means);
}

FN void moveBy(INOUT(Mover) mover, Vec3 shift, Vec3 kick, Real remaining, Mask moves) {
  mover.particle.position = select(moves, mover.particle.position + shift, mover.particle.position);
  mover.particle.velocity = select(moves, mover.particle.velocity + kick, mover.particle.velocity);
  mover.remaining = select(moves, remaining, mover.remaining);
}

FN void lose(INOUT(Mover) mover, Mask lost) {
  mover.particle.state = select(lost, kLost, mover.particle.state);
  mover.remaining = select(lost, 0.0f, mover.remaining);
}

/// What a whole step of `duration` seconds does to a span whose particles have one drag.
FN Pair usualDecay(float duration) { return decayMeans(Real(launcher.drag.x) * duration); }

/// Starts a step, and finishes it for particles that are well clear of the ground.
FN Mover beginStep(Particle particle, UInt behind, float duration, Pair usual) {
  Mask newborn = giveBirth(particle, behind);
  // With one lifetime for all, the schedule has already left out the dead, and more exactly.
  if (launcher.lifetime.y != 0.0f)
    particle.state =
        select(particle.state > kEnded && ageOf(behind) >= lifetimeOf(behind), kEnded, particle.state);
  Mask flying = particle.state == kFlying;
  Mover mover;
  mover.particle = particle;
  mover.behind = behind;
  mover.remaining =
      select(flying || particle.state == kSliding, select(newborn, ageOf(behind), duration), 0.0f);
  mover.searched = 0.0f;

  if (anyLane(flying)) {
    Real drag = dragOf(behind);
    Pair means = usual;
    if (launcher.drag.y != 0.0f || anyLane(newborn)) means = decayMeans(drag * mover.remaining);
    Arc arc = flightOf(mover, drag, means);
    Real lowest = particle.position.z + min(0.0f, arc.along.z + min(0.0f, arc.bend.z));
    Mask clear = lowest > world.highest - anchor.z;
    if (anyLane(flying && !clear)) {
      Real travel = max(abs(arc.along.x) + abs(arc.bend.x), abs(arc.along.y) + abs(arc.bend.y));
      clear = clear ||
              (travel < world.reach && lowest > max(ceilingAt(particle.position), world.lowest - anchor.z));
    }
    moveBy(mover, arc.along + arc.bend, arc.kick, 0.0f, flying && clear);
  }
  return mover;
}

/// A distance that rounding cannot swallow at this point.
FN Real slackAt(Vec3 point, Real travel) {
  vec2 coarsest = world.layers[LAYER_COUNT - 1].cell;
  return (max(abs(point.x), abs(point.y)) + travel + coarsest.x + coarsest.y) * (1.0f / 2097152.0f);
}

/// Where a round looks for the ground: the patch that a move from `point` enters.
struct Probe {
  Vec3 point;
  Vec3 heading;
  Real slack;
};

FN Cell cellAhead(Probe probe) {
  return cellAt(probe.point, select(probe.heading.x < 0.0f, -probe.slack, probe.slack),
                select(probe.heading.y < 0.0f, -probe.slack, probe.slack));
}

/// The share of a move, along one axis, that stays between two edges.
FN Real shareWithin(Real move, Real low, Real high) {
  Real room = max(select(move < 0.0f, -low, high), 0.0f);
  return select(abs(move) > room, room / max(abs(move), 1e-30f), 1.0f);
}

FN Arc flightOf(Mover mover) {
  Real drag = dragOf(mover.behind);
  return flightOf(mover, drag, decayMeans(drag * mover.remaining));
}

/// The heading is the chord of the part of the flight that is still to be searched.
FN Probe sweepProbe(Mover mover, Arc arc) {
  Real from = mover.searched;
  Probe probe;
  probe.point = mover.particle.position + (arc.along + arc.bend * from) * from;
  probe.heading = (arc.along + arc.bend * (1.0f + from)) * (1.0f - from);
  probe.slack = slackAt(probe.point, abs(arc.along.x) + abs(arc.along.y));
  return probe;
}

/// Searches one more patch along a flight. The flight is never cut at an edge, only where it hits, so the
/// path is the same over any terrain that it misses.
FN void sweepCell(INOUT(Mover) mover, Arc arc, Probe probe, Cell cell) {
  Real from = mover.searched;
  Real rest = 1.0f - from;
  Vec3 here = probe.point;
  Vec3 chord = probe.heading;
  Vec3 bend = arc.bend * (rest * rest);
  Vec3 along = chord - bend;
  Real exit = min(shareWithin(chord.x, cell.west, cell.east), shareWithin(chord.y, cell.south, cell.north));

  // The height above the patch is a s^2 + b s + c. Its falling root is written so that nothing cancels.
  Real gap = here.z - cell.height;
  Real a = bend.z - cell.slopeEast * bend.x - cell.slopeNorth * bend.y - cell.twist * chord.x * chord.y;
  Real b = along.z - cell.slopeEast * along.x - cell.slopeNorth * along.y;
  Real c = select(cell.solid, max(gap, 0.0f), 0.0f);
  Real discriminant = b * b - 4.0f * a * c;
  Real root = sqrt(max(discriminant, 0.0f));
  Real numerator = select(b < 0.0f, 2.0f * c, b + root);
  Real denominator = select(b < 0.0f, root - b, -2.0f * a);
  Mask hits = cell.solid && discriminant >= 0.0f && denominator > 0.0f && numerator <= exit * denominator;
  Mask arrives = !hits && exit >= 1.0f;

  Real s = from + rest * select(hits, numerator / max(denominator, 1e-30f), exit);
  s = select(arrives, 1.0f, min(s, 1.0f));
  moveBy(mover, (arc.along + arc.bend * s) * s, arc.kick * s, mover.remaining * timeLeft(arc, s),
         hits || arrives);
  mover.searched = select(hits, 0.0f, s);
  Vec3 reached = mover.particle.position;
  Real ground = heightIn(cell, reached.x - here.x, reached.y - here.y);
  mover.particle.position.z = select(hits, ground, select(arrives, max(reached.z, ground), reached.z));

  // Coming in from a hole or from beyond the edge, a particle may already be under the ground.
  Real doubt =
      (2.0f * probe.slack + abs(arc.bend.x) + abs(arc.bend.y)) * (abs(cell.slopeEast) + abs(cell.slopeNorth));
  Mask buried = gap < -(world.seam + doubt);
  Mask first = hits && !buried && mover.particle.contactAge < 0.0f;
  mover.particle.contactAge =
      select(first, max(ageOf(mover.behind) - mover.remaining, 0.0f), mover.particle.contactAge);
  mover.particle.state = select(hits, kSliding, mover.particle.state);
  lose(mover, buried || (arrives && !cell.solid && reached.z < world.lowest - anchor.z));
}
