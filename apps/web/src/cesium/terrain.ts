import type * as Cesium from "cesium";

import { LapilliError, messageOf } from "../error.js";
import { until } from "../tasks.js";
import { type HeightAt, meansMissing, type TiledTerrain } from "../tiled_terrain.js";

export const DEGREES = 180 / Math.PI;

const DEEPEST_LEVEL = 22;
const BUCKETS_A_SIDE = 24;
const QUANTIZED_SIDE = 32768;

/** Members that `Cesium.sampleTerrain` and `interpolateHeight` rely on. All are optional here. */
interface TileData extends Cesium.TerrainData {
  createMesh?(options: object): Promise<unknown> | undefined;
  _mesh?: unknown;
  _uValues?: ArrayLike<number>;
  _vValues?: ArrayLike<number>;
  _indices?: ArrayLike<number>;
}

/**
 * Cesium searches all of a quantized mesh's triangles for each point. This gives it, for each small square of the
 * tile, the same mesh with only the triangles that touch that square.
 */
function narrowed(data: TileData, { west, south, width, height }: Cesium.Rectangle) {
  const { _uValues: us, _vValues: vs, _indices: indices } = data;
  if (!us || !vs || !indices || data._mesh) return () => data;
  const bucketOf = (share: number) => Math.min(Math.max(Math.floor(share * BUCKETS_A_SIDE), 0), BUCKETS_A_SIDE - 1);
  const buckets = Array.from({ length: BUCKETS_A_SIDE ** 2 }, (): number[] => []);
  for (let i = 0; i < indices.length; i += 3) {
    const corners = [indices[i], indices[i + 1], indices[i + 2]];
    const [[left, right], [bottom, top]] = [us, vs].map((axis) => {
      const values = corners.map((corner) => axis[corner]);
      return [Math.min(...values) - 2, Math.max(...values) + 2].map((value) => bucketOf(value / QUANTIZED_SIDE));
    });
    for (let y = bottom; y <= top; y++)
      for (let x = left; x <= right; x++) buckets[y * BUCKETS_A_SIDE + x].push(...corners);
  }
  const parts: (TileData | undefined)[] = [];
  return (longitude: number, latitude: number) => {
    const at = bucketOf((latitude - south) / height) * BUCKETS_A_SIDE + bucketOf((longitude - west) / width);
    return (parts[at] ??= Object.create(data, { _indices: { value: buckets[at] } }) as TileData);
  };
}

async function request(provider: Cesium.TerrainProvider, x: number, y: number, level: number) {
  if (provider.getTileDataAvailable(x, y, level) !== true) await provider.loadTileDataAvailability(x, y, level);
  const available = provider.getTileDataAvailable(x, y, level);
  if (available === false) return undefined;
  try {
    let data: Promise<TileData> | undefined;
    // No answer means "not now" from a provider that knows it has the tile, and "never" from another.
    await until(() => !!(data = provider.requestTileGeometry(x, y, level)) || !available, 30);
    if (!data && available) throw new Error("its provider stays busy");
    return await data;
  } catch (error) {
    // A provider that lists no tiles may refuse one in any way. With one that does, no status is no connection.
    const { statusCode = (provider.availability as unknown) ? 0 : 404 } = Object(error) as { statusCode?: number };
    if (!available && meansMissing(statusCode) && level > 0) return undefined;
    throw new LapilliError(`Cesium's terrain tile ${level}/${x}/${y} cannot be loaded (${messageOf(error)}).`);
  }
}

/** Any kind of terrain provider. `sampleTerrainMostDetailed` would refuse those that list no tiles. */
export function providerTerrain(provider: Cesium.TerrainProvider): TiledTerrain {
  const { tilingScheme } = provider;
  const place = { longitude: 0, latitude: 0, height: 0 } as Cesium.Cartographic;
  const cell = { x: 0, y: 0 } as Cesium.Cartesian2;
  return {
    levelFor(spacing) {
      // Cesium takes a level's error to be a quarter of its spacing.
      const level = Math.ceil(Math.log2((4 * provider.getLevelMaximumGeometricError(0)) / (1.4 * spacing)));
      return Math.min(Math.max(level, 0), DEEPEST_LEVEL);
    },
    tileAt(lon, lat, level) {
      place.longitude = lon / DEGREES;
      place.latitude = lat / DEGREES;
      return (tilingScheme.positionToTileXY(place, level, cell) as unknown) ? [cell.x, cell.y] : undefined;
    },
    async load(x, y, level): Promise<HeightAt | undefined> {
      const data = await request(provider, x, y, level);
      if (!data) return undefined;
      const rectangle = tilingScheme.tileXYToRectangle(x, y, level);
      const heightIn = (part: TileData, longitude: number, latitude: number) =>
        part.interpolateHeight(rectangle, longitude, latitude) as number | undefined;
      // Compressed tiles have no heights until they are a mesh.
      if (heightIn(data, rectangle.west + rectangle.width / 3, rectangle.south + rectangle.height / 3) === undefined) {
        await data.createMesh?.({ tilingScheme, x, y, level, throttle: false });
      }
      const partAt = narrowed(data, rectangle);
      return (lon, lat) => heightIn(partAt(lon / DEGREES, lat / DEGREES), lon / DEGREES, lat / DEGREES) ?? NaN;
    },
  };
}
