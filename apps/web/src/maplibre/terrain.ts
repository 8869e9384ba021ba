import type { Map, OverscaledTileID, RasterDEMTileSource, Tile } from "maplibre-gl";

import { LapilliError, messageOf } from "../error.js";
import { until } from "../tasks.js";
import { type HeightAt, meansMissing, type TiledTerrain } from "../tiled_terrain.js";

export const RADIANS = Math.PI / 180;

/** Of MapLibre's sphere. */
export const EARTH_RADIUS = 6371008.8;

/** From 0 to 1, eastwards and southwards. */
export function mercatorOf(lon: number, lat: number): [number, number] {
  return [lon / 360 + 0.5, 0.5 - Math.asinh(Math.tan(lat * RADIANS)) / (2 * Math.PI)];
}

type TileId = new (overscaledZ: number, wrap: number, z: number, x: number, y: number) => OverscaledTileID;

/** Counts down, since MapLibre numbers its own tiles upwards. */
let lastUid = 0;

/** Through the source itself, so that its protocol, its encoding and the map's `transformRequest` all apply. */
async function loadDem(source: RasterDEMTileSource, tileID: OverscaledTileID): Promise<Tile["dem"] | undefined> {
  if (!source.hasTile(tileID)) return undefined;
  const tile = { tileID, uid: --lastUid, state: "loading", setExpiryData: () => undefined } as unknown as Tile;
  try {
    await source.loadTile(tile);
    return tile.dem;
  } catch (error) {
    const { status = 404 } = Object(error) as { status?: number };
    if (meansMissing(status)) return undefined;
    throw new LapilliError(
      `The map's terrain tile ${tileID.canonical.toString()} cannot be loaded (${messageOf(error)}).`,
    );
  } finally {
    void source.unloadTile(tile);
  }
}

/** The tiles of the map's terrain. `queryTerrainElevation` would answer from those that the camera needs. */
export async function sourceTerrain(map: Map): Promise<TiledTerrain | undefined> {
  const currentSource = () => {
    const terrain = map.getTerrain();
    return terrain && map.getSource<RasterDEMTileSource>(terrain.source);
  };
  await until(() => currentSource()?.loaded() ?? true, 60);
  const source = currentSource();
  if (!source) return undefined;
  if (!(source.tiles as string[] | undefined))
    throw new LapilliError(`The map's terrain source "${source.id}" did not load.`);
  const Id = map.coveringTiles({ tileSize: 512, maxzoom: 0 })[0].constructor as TileId;

  return {
    levelFor(spacing, lat) {
      const firstSpacing = (2 * Math.PI * EARTH_RADIUS * Math.cos(lat * RADIANS)) / source.tileSize;
      return Math.min(Math.max(Math.ceil(Math.log2(firstSpacing / spacing)), source.minzoom), source.maxzoom);
    },
    tileAt(lon, lat, level) {
      const [x, y] = mercatorOf(lon, lat);
      return y >= 0 && y < 1 ? [Math.floor((x % 1) * 2 ** level), Math.floor(y * 2 ** level)] : undefined;
    },
    async load(x, y, level): Promise<HeightAt | undefined> {
      const dem = level >= source.minzoom && (await loadDem(source, new Id(level, 0, level, x, y)));
      if (!dem) return undefined;
      return (lon, lat) => {
        const [east, south] = mercatorOf(lon, lat);
        // Heights are at the pixels' centres. Beyond the outermost the slope carries on, to meet the next tile.
        const u = ((east % 1) * 2 ** level - x) * dem.dim - 0.5;
        const v = (south * 2 ** level - y) * dem.dim - 0.5;
        const column = Math.min(Math.max(Math.floor(u), 0), dem.dim - 2);
        const row = Math.min(Math.max(Math.floor(v), 0), dem.dim - 2);
        const along = (at: number) => dem.get(column, at) * (column + 1 - u) + dem.get(column + 1, at) * (u - column);
        return along(row) * (row + 1 - v) + along(row + 1) * (v - row);
      };
    },
  };
}
