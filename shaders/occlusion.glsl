// What the terrain and the globe hide. Needs `view`, `horizon` and the table `slopes`.

/// From 1 at the edge of a shadow to 0 a little way into it.
FN Real softEdge(Real clearance, Real width) { return saturate(1.0f + clearance / max(width, 1e-3f)); }

/// A line from the eye to a particle, and its place in the table.
struct Sightline {
  bool doubtful;  // The terrain may be in the way.
  UInt entry;
  Real towardsNextRay;
  Real rise;
  Real distance;
  Real radius;
};

/// Only `wanted` lanes need be right.
FN Sightline sightlineOf(Vec3 sight, Real radius, Mask wanted) {
  Sightline line;
  line.rise = sight.z;
  line.distance = max(max(abs(sight.x), abs(sight.y)), 1e-6f);
  line.radius = radius;
  line.entry = 0u;
  line.towardsNextRay = 0.0f;
  line.doubtful = anyLane(wanted && sight.z < horizon.steepest * line.distance);
  if (line.doubtful) {
    Real perMetre = select(abs(sight.x) >= abs(sight.y), horizon.rowsPerMetre.x, horizon.rowsPerMetre.y);
    // Row 0 holds what lies before the first row.
    Real row = (line.distance - bySide(horizon.firstRow, sight.x, sight.y)) * perMetre + 1.0f;
    Real ray = wrapBearing(bearingOf(sight.x, sight.y, line.distance) - horizon.middleBearing) *
               horizon.raysPerBearing;
    ray = clamp(ray + 0.5f * horizon.lastRay, 0.0f, horizon.lastRay);
    line.entry = toUInt(clamp(row, 0.0f, horizon.lastRow)) * horizon.stride + toUInt(ray);
    line.towardsNextRay = ray - floor(ray);
  }
  return line;
}

/// From 0 to 1. It is apart from `sightlineOf` so that the CPU can wait for many look-ups at once.
FN Real seenOverTerrain(Sightline line) {
  if (!line.doubtful) return 1.0f;
  Pair slope = pairOf(slopes, line.entry);
  Real clearance = line.rise - mix(slope.first, slope.second, line.towardsNextRay) * line.distance;
  // Interpolating between rays fills in gullies a little, which must not dim what lies in them.
  Real raySpacing = line.distance * (1.0f / horizon.raysPerBearing);
  return softEdge(clearance + 0.25f * raySpacing, max(line.radius, 0.5f * raySpacing));
}

/// The line to the eye comes closest to a sphere R (1 - cos dip) below the height that it starts at.
FN Real seenOverGlobe(Vec3 position, Vec3 sight, Real radius) {
  if (horizon.globeRadius == 0.0f) return 1.0f;
  Vec3 local = position + toVec3(anchor);
  Vec3 outward = Vec3(local.x, local.y, local.z - horizon.globeTop + horizon.globeRadius);
  Real fromCentre = length(outward);
  Real range = max(length(sight), 1e-6f);
  Real sineOfDip = saturate(dot(sight, outward) / (range * fromCentre));
  Real height =
      local.z - horizon.globeTop + (local.x * local.x + local.y * local.y) / (fromCentre + outward.z);
  Real sag = fromCentre * sineOfDip * sineOfDip / (1.0f + sqrt(1.0f - sineOfDip * sineOfDip));
  return select(fromCentre * sineOfDip < range, softEdge(max(height, 0.0f) - sag, radius), 1.0f);
}
