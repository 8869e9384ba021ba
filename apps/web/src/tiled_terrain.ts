import { warn } from "./error.js";
import { nextTask } from "./tasks.js";

/** A height in the host's own measure, at degrees of longitude and latitude. */
export type HeightAt = (lon: number, lat: number) => number;

/** A host's ground as a quadtree of tiles. */
export interface TiledTerrain {
  /** The first level whose samples are about `spacing` metres apart or closer. */
  levelFor(spacing: number, lat: number): number;
  /** Column and row, or nothing where no tiles reach. */
  tileAt(lon: number, lat: number, level: number): [number, number] | undefined;
  /** Nothing if there is no such tile, so that its parent stands in. Rejects if it exists but cannot be had. */
  load(x: number, y: number, level: number): Promise<HeightAt | undefined>;
}

/** Whether an HTTP status is one that servers give for a tile that they do not have. */
export function meansMissing(status: number): boolean {
  return [400, 403, 404, 410, 422].includes(status);
}

const PARALLEL_REQUESTS = 6;
const SLICE_MILLISECONDS = 12;

/** Reads heights from tiles, each of which it loads once, whatever the host's camera does. */
export class TileSampler {
  private readonly tiles = new Map<string, Promise<HeightAt>>();

  constructor(
    private readonly terrain: TiledTerrain | undefined,
    /** Added to every height. */
    private readonly lift: number,
    private readonly signal: AbortSignal,
  ) {}

  /** Sets the third number of each lon, lat, height triple. */
  async fill(points: Float64Array, spacing: number, onProgress?: (share: number) => void): Promise<Float64Array> {
    const level = this.terrain?.levelFor(spacing, points[1]) ?? 0;
    const queue = [...this.group(points, level)];
    const total = queue.length;
    let done = 0;
    let sliceEnd = performance.now() + SLICE_MILLISECONDS;
    const work = async () => {
      for (let next; (next = queue.pop());) {
        const heightAt = await this.tile(next.x, next.y, level);
        for (const i of next.offsets) points[i + 2] += heightAt(points[i], points[i + 1]);
        done++;
        if (performance.now() < sliceEnd) continue;
        onProgress?.(done / total);
        const paused = performance.now();
        await nextTask();
        this.signal.throwIfAborted();
        // Between a slow host's frames, short slices would take minutes.
        const resumed = performance.now();
        sliceEnd = Math.max(sliceEnd, resumed + Math.min(SLICE_MILLISECONDS + resumed - paused, 1000));
      }
    };
    await Promise.all(Array.from({ length: PARALLEL_REQUESTS }, work)).finally(() => (queue.length = 0));
    return points;
  }

  /** The ground where not even the root tile is to be had. */
  private seaLevel(): HeightAt {
    warn("The host's terrain has no tile here, so its ground is taken to be level. Check its address and its key.");
    return () => 0;
  }

  private group(points: Float64Array, level: number) {
    const groups = new Map<number, { x: number; y: number; offsets: number[] }>();
    for (let i = 0; i < points.length; i += 3) {
      points[i + 2] = this.lift;
      const tile = this.terrain?.tileAt(points[i], points[i + 1], level);
      if (!tile) continue;
      const key = tile[0] * 2 ** 26 + tile[1];
      const group = groups.get(key);
      if (group) group.offsets.push(i);
      else groups.set(key, { x: tile[0], y: tile[1], offsets: [i] });
    }
    return groups.values();
  }

  private tile(x: number, y: number, level: number): Promise<HeightAt> {
    const key = `${level}/${x}/${y}`;
    let tile = this.tiles.get(key);
    if (!tile) {
      const load = async () =>
        (await this.terrain?.load(x, y, level)) ?? (level > 0 ? this.tile(x >> 1, y >> 1, level - 1) : this.seaLevel());
      this.tiles.set(key, (tile = load()));
    }
    return tile;
  }
}
