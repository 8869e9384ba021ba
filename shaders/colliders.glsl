// Where a path meets the scene's colliders.
//
// Distances to a surface are counted in skins, a length that rounding cannot swallow. A path stops at one
// skin, and a particle slides at two, so that it crosses the joint between two colliders without catching.

const float kStruckSkins = 1.5f;
const float kSlidingSkins = 2.0f;
const float kTouchingSkins = 3.0f;

/// A particle deeper than this was born in a collider, and may leave it.
const float kDeepest = 0.02f;

/// A search that takes longer goes on in the next round.
const int kMaxAdvances = 48;

struct Solid {
  Record record;
  Real kind;
  Vec3 centre;  // From the anchor.
  Vec3 halves;
  Vec3 first;
  Vec3 second;
  Vec3 third;
};

FN Vec3 vectorIn(Record record, uint place) {
  return Vec3(fieldOf(tables, record, place), fieldOf(tables, record, place + 1u),
              fieldOf(tables, record, place + 2u));
}

FN Solid solidOf(Record record) {
  Solid solid;
  solid.record = record;
  solid.kind = fieldOf(tables, record, kSolidKind);
  solid.centre = vectorIn(record, kSolidCentre) - toVec3(anchor);
  solid.halves = vectorIn(record, kSolidHalves);
  solid.first = vectorIn(record, kSolidFirstAxis);
  solid.second = vectorIn(record, kSolidSecondAxis);
  solid.third = cross(solid.first, solid.second);
  return solid;
}

/// A plane that parts a point from a collider.
struct Surface {
  Real gap;
  Vec3 normal;
  Real skin;
  Real trusted;  // How far the point may move before the collider could be on its side of the plane.
};

FN Real between(Pair ends, Real share) { return ends.first + (ends.second - ends.first) * share; }

/// Cuts a grid's box down to where its trilinear samples are negative.
FN void carveByGrid(INOUT(Surface) surface, Solid solid, Vec3 local, Mask inGrid) {
  Vec3 cells = vectorIn(solid.record, kSolidCells);
  Vec3 perMetre = Vec3(cells.x / solid.halves.x, cells.y / solid.halves.y, cells.z / solid.halves.z) * 0.5f;
  Vec3 place = (local + solid.halves) * perMetre - Vec3(0.5f, 0.5f, 0.5f);
  Vec3 cell =
      select(inGrid,
             Vec3(clamp(floor(place.x), 0.0f, cells.x - 2.0f), clamp(floor(place.y), 0.0f, cells.y - 2.0f),
                  clamp(floor(place.z), 0.0f, cells.z - 2.0f)),
             Vec3(0.0f, 0.0f, 0.0f));
  Vec3 within = place - cell;
  UInt row = toUInt(cells.x);
  UInt layer = row * toUInt(cells.y);
  UInt index = toUInt(fieldOf(tables, solid.record, kSolidSamples)) * kSampleRun + toUInt(cell.x) +
               toUInt(cell.y) * row + toUInt(cell.z) * layer;
  Pair lowSouth = pairOf(tables, index);
  Pair lowNorth = pairOf(tables, index + row);
  Pair highSouth = pairOf(tables, index + layer);
  Pair highNorth = pairOf(tables, index + layer + row);

  Pair low = pairFrom(between(lowSouth, within.x), between(lowNorth, within.x));
  Pair high = pairFrom(between(highSouth, within.x), between(highNorth, within.x));
  Pair column = pairFrom(between(low, within.y), between(high, within.y));
  Pair riseEast =
      pairFrom(mix(lowSouth.second - lowSouth.first, lowNorth.second - lowNorth.first, within.y),
               mix(highSouth.second - highSouth.first, highNorth.second - highNorth.first, within.y));
  Vec3 slope =
      Vec3(between(riseEast, within.z), mix(low.second - low.first, high.second - high.first, within.z),
           column.second - column.first) *
      perMetre;
  Real distance = between(column, within.z);
  Real perSlope = 1.0f / max(length(slope), 1e-6f);
  Mask nearer = inGrid && distance * perSlope > surface.gap;
  surface.gap = select(nearer, distance * perSlope, surface.gap);
  surface.normal =
      select(nearer, (solid.first * slope.x + solid.second * slope.y + solid.third * slope.z) * perSlope,
             surface.normal);
  Real stride = max(abs(distance), 0.25f / max(perMetre.x, max(perMetre.y, perMetre.z)));
  surface.trusted = select(inGrid, stride, surface.trusted);
}

FN Surface surfaceOf(Solid solid, Vec3 point) {
  Vec3 offset = point - solid.centre;
  Vec3 local = Vec3(dot(offset, solid.first), dot(offset, solid.second), dot(offset, solid.third));
  Vec3 gaps = Vec3(abs(local.x), abs(local.y), abs(local.z)) - solid.halves;
  Surface surface;
  surface.skin = skinAt(sumOfSizes(point) + sumOfSizes(offset));
  surface.trusted = 1e30f;
  surface.gap = max(gaps.x, max(gaps.y, gaps.z));
  Mask byFirst = gaps.x == surface.gap;
  Mask bySecond = gaps.y == surface.gap;
  surface.normal = select(byFirst, solid.first, select(bySecond, solid.second, solid.third)) *
                   select(select(byFirst, local.x, select(bySecond, local.y, local.z)) < 0.0f, -1.0f, 1.0f);
  Mask ball = solid.kind == kSphereKind;
  if (SPHERES && anyLane(ball)) {
    Real distance = length(offset);
    surface.gap = select(ball, distance - solid.halves.x, surface.gap);
    surface.normal = select(ball, offset * (1.0f / max(distance, 1e-20f)), surface.normal);
  }
  Mask inGrid = solid.kind == kGridKind && surface.gap < (kTouchingSkins + 1.0f) * surface.skin;
  if (DISTANCE_GRIDS && anyLane(inGrid)) carveByGrid(surface, solid, local, inGrid);
  return surface;
}

/// How far a path is clear, and whether it ends there on a collider.
struct Sweep {
  Real share;
  Mask strikes;
};

/// Advances from one parting plane to the next, each met exactly, so that no thickness is too small.
FN void sweepSolid(INOUT(Sweep) sweep, Path path, Solid solid, Mask going) {
  Real safe = 0.0f;
  Real safeGap = -1e30f;
  Real trial = 0.0f;
  Mask aimed = trial > 0.0f;
  Real perMetre = 1.0f / (length(path.along) + 2.0f * length(path.bend) + 1e-6f);
  int advances = 0;
  do {
    Surface surface = surfaceOf(solid, path.start + (path.along + path.bend * trial) * trial);
    Mask outside = surface.gap > -kDeepest - surface.skin;
    // Only a grid can be hollow, and so lie across its own tangent plane.
    Mask overshot = solid.kind == kGridKind && safeGap > -kDeepest &&
                    surface.gap < min(safeGap, surface.skin) - 0.5f * surface.skin;
    Mask strikes = going && aimed && !overshot && surface.gap <= kStruckSkins * surface.skin;
    sweep.share = select(strikes, trial, sweep.share);
    sweep.strikes = sweep.strikes || strikes;

    Pair fall = fallingRoot(dot(path.bend, surface.normal),
                            dot(path.along + path.bend * (2.0f * trial), surface.normal),
                            max(surface.gap - surface.skin, 0.0f));
    Real toPlane = select(outside && fall.second > 0.0f, fall.first / max(fall.second, 1e-20f), 1e30f);
    Real atPlane = trial + min(toPlane, 2.0f);
    Real next = atPlane;
    if (DISTANCE_GRIDS) {
      next = min(next, trial + surface.trusted * perMetre);
      // A grid is also sampled at the path's end, which may lie across its tangent plane.
      next = select(surface.trusted < 1e30f && trial < sweep.share, min(next, sweep.share), next);
    }
    aimed = !overshot && next == atPlane && toPlane <= 2.0f;
    safe = select(overshot, safe, trial);
    safeGap = select(overshot, safeGap, surface.gap);
    trial = select(overshot, 0.5f * (safe + trial), next);
    going = going && !strikes && trial <= sweep.share && (aimed || overshot || safe < sweep.share);
  } while (anyLane(going) && ++advances < kMaxAdvances);
  sweep.share = select(going, safe, sweep.share);
  sweep.strikes = sweep.strikes && !going;
}

/// The colliders to try: the planes, if any is near, and then those of a tile.
struct Candidates {
  Real planes;
  Real count;
  Real list;
};

FN Candidates candidatesOf(Path path, Mask among) {
  Candidates candidates;
  candidates.planes = select(nearsPlanes(path), numberAt(tables, kPlanes + 1u), 0.0f);
  candidates.count = candidates.planes;
  candidates.list = 0.0f;
  if (SOLIDS && anyLane(among)) {
    UInt tile = tileAt(path.start);
    Pair list = pairOf(tables, tile + kTileList);
    among = among && withinHeights(tile, path.start.z, travelOf(path).z);
    candidates.count = candidates.count + select(among, list.second, 0.0f);
    candidates.list = list.first - candidates.planes;
  }
  return candidates;
}

/// Some lane must have that many.
FN Solid candidate(Candidates candidates, float number) {
  Mask wanted = number < candidates.count;
  Mask listed = wanted && number >= candidates.planes;
  Real start = numberAt(tables, kPlanes) + number * float(kSolidNumbers);
  if (SOLIDS && anyLane(listed))
    start = select(listed, elementOf(tables, toUInt(select(listed, candidates.list + number, 0.0f))), start);
  return solidOf(recordAt(start, wanted));
}

/// Searches a path up to `share`, or as much of that as one tile answers for.
FN Sweep sweepColliders(Path path, Real share) {
  Vec3 travel = travelOf(path) * share;
  Mask among = nearsSolids(path.start, travel);
  Sweep sweep;
  // A GPU need not divide a number by itself to exactly 1, and callers ask whether the share is unchanged.
  Real widest = max(max(travel.x, travel.y), kTileMargin);
  sweep.share = select(among && widest > kTileMargin, share * (kTileMargin / widest), share);
  sweep.strikes = share < 0.0f;
  Candidates candidates = candidatesOf(path, among);
  for (float number = 0.0f; anyLane(number < candidates.count); number += 1.0f)
    sweepSolid(sweep, path, candidate(candidates, number), number < candidates.count);
  return sweep;
}

/// How much of a straight move meets no collider.
FN Real clearShareOf(Vec3 start, Vec3 move) {
  if (!hasColliders()) return 1.0f;
  return sweepColliders(pathOf(start, move, Vec3(0.0f, 0.0f, 0.0f)), 1.0f).share;
}
