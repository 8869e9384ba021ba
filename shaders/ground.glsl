// The terrain, seen from an anchor. Needs `world`, `heights` and LAYER_COUNT.

// The anchor's place in each layer, in cells. Whole cells are kept apart so that they cost no precision.
vec2 anchorCell[kMaxLayers];
vec2 anchorWithinCell[kMaxLayers];
vec3 anchor;

FN void anchorAt(vec3 point) {
  anchor = point;
  for (int i = 0; i < LAYER_COUNT; ++i) {
    vec2 cells = (vec2(point.x, point.y) - world.layers[i].corner) * world.layers[i].perMetre;
    anchorCell[i] = floor(cells);
    anchorWithinCell[i] = cells - anchorCell[i];
  }
}

/// One bilinear patch, described from a point in it.
struct Cell {
  Mask solid;
  Real height;
  Real slopeEast;
  Real slopeNorth;
  Real twist;  // The change of either slope per metre of the other direction.
  // Signed distances to the edges.
  Real west;
  Real east;
  Real south;
  Real north;
};

FN Real heightIn(Cell cell, Real east, Real north) {
  return cell.height + east * cell.slopeEast + north * (cell.slopeNorth + east * cell.twist);
}

/// The patch under `point` once nudged. The nudge picks a side for a point that lies on an edge.
FN Cell cellAt(Vec3 point, Real nudgeEast, Real nudgeNorth) {
  Cell cell;
  UInt index = 0u;
  UInt stride = 0u;
  Real x = 0.0f;
  Real y = 0.0f;
  Real perEast = 0.0f;
  Real perNorth = 0.0f;
  for (int i = LAYER_COUNT - 1; i >= 0; --i) {
    vec2 perMetre = world.layers[i].perMetre;
    vec2 size = world.layers[i].cell;
    vec2 low = -anchorCell[i];
    vec2 high = world.layers[i].patches - anchorCell[i];
    Real u = point.x * perMetre.x + anchorWithinCell[i].x;
    Real v = point.y * perMetre.y + anchorWithinCell[i].y;
    Real column = floor(u + nudgeEast * perMetre.x);
    Real row = floor(v + nudgeNorth * perMetre.y);
    Mask inside = column >= low.x && column < high.x && row >= low.y && row < high.y;
    UInt at = toUInt(select(inside, row - low.y, 0.0f)) * world.layers[i].stride +
              toUInt(select(inside, column - low.x, 0.0f)) + world.layers[i].first;
    if (i == LAYER_COUNT - 1) {
      // The coarsest grid goes on for ever, without ground.
      cell.solid = inside;
      index = at;
      stride = world.layers[i].stride;
      x = u - column;
      y = v - row;
      perEast = perMetre.x;
      perNorth = perMetre.y;
      cell.west = -x * size.x;
      cell.south = -y * size.y;
      cell.east = cell.west + size.x;
      cell.north = cell.south + size.y;
    } else {
      cell.solid = cell.solid || inside;
      index = select(inside, at, index);
      stride = select(inside, world.layers[i].stride, stride);
      x = select(inside, u - column, x);
      y = select(inside, v - row, y);
      perEast = select(inside, perMetre.x, perEast);
      perNorth = select(inside, perMetre.y, perNorth);
      // A coarser patch ends where this layer begins.
      cell.west = select(column >= high.x, max(cell.west, (high.x - u) * size.x), cell.west);
      cell.east = select(column < low.x, min(cell.east, (low.x - u) * size.x), cell.east);
      cell.south = select(row >= high.y, max(cell.south, (high.y - v) * size.y), cell.south);
      cell.north = select(row < low.y, min(cell.north, (low.y - v) * size.y), cell.north);
      cell.west = select(inside, -x * size.x, cell.west);
      cell.south = select(inside, -y * size.y, cell.south);
      cell.east = select(inside, cell.west + size.x, cell.east);
      cell.north = select(inside, cell.south + size.y, cell.north);
    }
  }

  Pair southern = pairOf(heights, index);
  Pair northern = pairOf(heights, index + stride);
  cell.solid = cell.solid &&
               min(min(southern.first, southern.second), min(northern.first, northern.second)) > kNoGround;
  Real riseEast = select(cell.solid, southern.second - southern.first, 0.0f);
  Real riseNorth = select(cell.solid, northern.first - southern.first, 0.0f);
  Real twist = select(cell.solid, northern.second - northern.first, 0.0f) - riseEast;
  riseNorth = riseNorth + x * twist;
  cell.height = select(cell.solid, southern.first - anchor.z, kNoGround) + x * riseEast + y * riseNorth;
  cell.slopeEast = (riseEast + y * twist) * perEast;
  cell.slopeNorth = riseNorth * perNorth;
  cell.twist = twist * perEast * perNorth;
  return cell;
}

/// No ground within `world.reach` of the point, east or north, is higher than this.
FN Real ceilingAt(Vec3 point) {
  Real ceiling = kNoGround;
  for (int i = LAYER_COUNT - 1; i >= 0; --i) {
    vec2 perMetre = world.layers[i].perMetre;
    Real u = point.x * perMetre.x + (anchorCell[i].x + anchorWithinCell[i].x);
    Real v = point.y * perMetre.y + (anchorCell[i].y + anchorWithinCell[i].y);
    UInt column = toUInt(clamp(u * world.layers[i].tilesPerCell.x, 0.0f, world.layers[i].lastTile.x));
    UInt row = toUInt(clamp(v * world.layers[i].tilesPerCell.y, 0.0f, world.layers[i].lastTile.y));
    Real own =
        elementOf(heights, row * world.layers[i].ceilingStride + column + world.layers[i].firstCeiling);
    if (i == LAYER_COUNT - 1) {
      ceiling = own;
    } else {
      vec2 patches = world.layers[i].patches;
      Real within =
          min(min(u, patches.x - u) * world.layers[i].cell.x, min(v, patches.y - v) * world.layers[i].cell.y);
      ceiling = select(within > world.reach, own, select(within < -world.reach, ceiling, max(ceiling, own)));
    }
  }
  return ceiling - anchor.z;
}
