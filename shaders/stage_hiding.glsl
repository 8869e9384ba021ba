// What hides a pixel of a card or a mesh. Needs `stage` and `hostDistanceAt`.

/// From 0 to 1, with an edge that is `soft` metres deep.
FN Real seenAt(UInt column, UInt row, Vec3 sight, Real distance, Real soft) {
  Real seen = seenOverTerrain(sightlineOf(sight, soft, soft >= 0.0f));
  if (stage.hasDistances == 0) return seen;
  Real surface = min(abs(hostDistanceAt(column, row)), 1e30f);
  return seen * softEdge((surface - distance + min(kDepthSlack * abs(distance), stage.mostSlack)) /
                             stage.distancePerMetre,
                         soft);
}
