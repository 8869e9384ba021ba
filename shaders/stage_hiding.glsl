// What hides a pixel of a card or a mesh. Needs `stage` and `hostDistanceAt`.

/// From 0 to 1, with an edge that is `soft` metres deep.
FN Real seenAt(UInt column, UInt row, Vec3 sight, Real distance, Real soft) {
  Mask wanted = soft >= 0.0f;
  Real seen = seenOverTerrain(sightlineOf(sight, soft, wanted));
#if defined(TEXTURES) || defined(SORTED)
  // The edge is soft where a wide card enters the ground, but a ridge well in front of it cuts it sharply.
  seen *= seenOverTerrain(sightlineOf(sight * max(1.0 - 5.0 * soft / length(sight), 0.5), 0.0, wanted));
#endif
  if (stage.hasDistances == 0) return seen;
  Real surface = min(abs(hostDistanceAt(column, row)), 1e30f);
  return seen * softEdge((surface - distance + min(kDepthSlack * abs(distance), stage.mostSlack)) /
                             stage.distancePerMetre,
                         soft);
}
