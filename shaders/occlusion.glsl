// What the terrain and the globe hide. Needs `view`, `horizon` and the table `slopes`.

/// From 1 at the edge of a shadow to 0 a little way into it.
FN Real softEdge(Real clearance, Real width) { return saturate(1.0f + clearance / max(width, 1e-3f)); }

FN Real seenOverTerrain(Vec3 sight, Real radius, Mask wanted) {
  Real distance = max(max(abs(sight.x), abs(sight.y)), 1e-6f);
  if (!anyLane(wanted && sight.z < horizon.steepest * distance)) return 1.0f;

  Mask eastWest = abs(sight.x) >= abs(sight.y);
  Real firstRow = bySide(horizon.firstRow, sight.x, sight.y);
  // Row 0 holds what lies before the first row.
  Real row = (distance - firstRow) * select(eastWest, horizon.rowsPerMetre.x, horizon.rowsPerMetre.y) + 1.0f;
  Real ray =
      wrapBearing(bearingOf(sight.x, sight.y, distance) - horizon.middleBearing) * horizon.raysPerBearing;
  ray = clamp(ray + 0.5f * horizon.lastRay, 0.0f, horizon.lastRay);
  Pair slope = pairOf(slopes, toUInt(clamp(row, 0.0f, horizon.lastRow)) * horizon.stride + toUInt(ray));
  Real clearance = sight.z - mix(slope.first, slope.second, ray - floor(ray)) * distance;
  // Interpolating between rays fills in gullies a little, which must not dim what lies in them.
  Real raySpacing = distance / horizon.raysPerBearing;
  return softEdge(clearance + 0.25f * raySpacing, max(radius, 0.5f * raySpacing));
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

/// How much of a particle the eye sees, from 0 to 1. Only `wanted` lanes need be right.
FN Real visibilityOf(Vec3 position, Real radius, Mask wanted) {
  Vec3 sight = position - toVec3(view.eye);
  return seenOverTerrain(sight, radius, wanted) * seenOverGlobe(position, sight, radius);
}
