// Directions, measured along the sides of a square rather than around a circle.

/// Picks from values for the east, north, west and south sides.
FN Real bySide(vec4 values, Real east, Real north) {
  return select(abs(east) >= abs(north), select(east < 0.0f, values.z, values.x),
                select(north < 0.0f, values.w, values.y));
}

/// Grows evenly along each side, by 8 in a full turn: east is 0 and north is 2. `distance` is the larger of
/// the two magnitudes.
FN Real bearingOf(Real east, Real north, Real distance) {
  Real along =
      select(abs(east) >= abs(north), select(east < 0.0f, -north, north), select(north < 0.0f, east, -east));
  return bySide(vec4(0.0f, 2.0f, 4.0f, 6.0f), east, north) + along / distance;
}

/// To within 4 of 0.
FN Real wrapBearing(Real bearing) { return bearing - 8.0f * floor(bearing * 0.125f + 0.5f); }
