import { LapilliError, warn } from "./error.js";
import { fetchFile } from "./fetch.js";
import type { BakedHeightfield } from "./heightfield_file.js";
import type { Host } from "./host.js";
import type { Native } from "./native/native.js";
import type { NativeScene } from "./native/scene.js";
import type { Grid } from "./native/structs.js";
import { type Heightfield, LocalFrame, NativeTerrain } from "./native/terrain.js";
import type { LoadedScene } from "./scene_source.js";
import { TileSampler } from "./tiled_terrain.js";
import type { LonLat, Options, Place } from "./types.js";

/** A baked heightfield that is typically farther than this from the host's ground gets a warning. */
const AGREEMENT_METRES = 2;

/** What loading needs of its layer. */
export interface GroundContext {
  native: Native;
  host: Host;
  options: Options;
  signal: AbortSignal;
}

/** Where a scene's terrain comes from. It keeps what it has loaded. */
export interface Ground {
  /** What is taken off a height above the ellipsoid to get the host's. Known once it has loaded. */
  readonly hostZero: number;
  /** Whether the terrain last loaded also serves an edited scene. */
  serves(scene: NativeScene): boolean;
  /** Nothing while the scene has no place on Earth. */
  load(scene: NativeScene): Promise<NativeTerrain | undefined>;
  /** The host's own terrain is another now. Says whether to load again. */
  hostChanged(): boolean;
  /** Warns if particles would not meet the ground that the host draws. */
  compareWithHost(): Promise<void>;
}

/** Equal for two scenes that can share a `Ground`. */
export function groundIdentity({ scene, heightfields }: LoadedScene): unknown[] {
  const origin = scene.keys.origin ?? (heightfields.length > 0 ? null : firstEmitterPlace(scene));
  return [JSON.stringify(origin), ...heightfields];
}

export function groundFor(context: GroundContext, { heightfields }: LoadedScene): Ground {
  return heightfields.length > 0 ? new BakedGround(context, heightfields) : new HostGround(context);
}

export function firstEmitterPlace(scene: NativeScene): LonLat | undefined {
  const { lon, lat } = scene.keys.emitters?.at(0)?.position ?? {};
  return lon === undefined || lat === undefined ? undefined : { lon, lat };
}

/** The centres of every `stride`th cell, as triples. */
function centresOf(grid: Grid, stride: number, upAt: (column: number, row: number) => number): Float64Array {
  const points = new Float64Array(3 * Math.ceil(grid.columns / stride) * Math.ceil(grid.rows / stride));
  for (let row = 0, i = 0; row < grid.rows; row += stride) {
    for (let column = 0; column < grid.columns; column += stride) {
      points[i++] = grid.westEdge + (column + 0.5) * grid.cellEast;
      points[i++] = grid.northEdge - (row + 0.5) * grid.cellNorth;
      points[i++] = upAt(column, row);
    }
  }
  return points;
}

class BakedGround implements Ground {
  hostZero = 0;
  private layers: BakedHeightfield[] = [];

  constructor(
    private readonly context: GroundContext,
    private readonly files: LoadedScene["heightfields"],
  ) {}

  serves(): boolean {
    return this.layers.length > 0;
  }

  async load(scene: NativeScene): Promise<NativeTerrain> {
    const { native, host, options } = this.context;
    const { origin } = scene.keys;
    if (!this.serves()) this.layers = await this.read();
    if (host.measuresFromSea) this.hostZero = options.geoidHeight ?? this.layers[0].geoidHeight ?? 0;
    return new NativeTerrain(native, this.layers, origin ?? this.layers[0].origin);
  }

  hostChanged(): boolean {
    return false;
  }

  async compareWithHost(): Promise<void> {
    const { native, host, signal } = this.context;
    const { origin, grid, heights } = this.layers[0];
    const stride = Math.ceil(Math.max(grid.columns, grid.rows) / 6);
    const points = centresOf(grid, stride, (column, row) => heights[row * grid.columns + column]);
    const own = new LocalFrame(native, origin).toGeodetic(
      points.filter((_, i) => !Number.isNaN(points[i - (i % 3) + 2])),
    );
    const hosts = await new TileSampler(await host.terrain(), this.hostZero, signal).fill(
      own.slice(),
      2 * grid.cellEast,
    );
    const offsets = own.map((height, i) => height - hosts[i]).filter((_, i) => i % 3 === 2);
    const offset = offsets.sort()[offsets.length >> 1];
    if (Math.abs(offset) > AGREEMENT_METRES) {
      warn(
        `The heightfield lies ${Math.abs(offset).toFixed(1)} m ${offset > 0 ? "above" : "below"} the host's terrain, ` +
          `so particles will seem to ${offset > 0 ? "float" : "sink"}. Check the vertical datum of both, ` +
          "or leave the scene's terrain out to use the host's.",
      );
    }
  }

  private async read(): Promise<BakedHeightfield[]> {
    let done = 0;
    const readOne = async (file: LoadedScene["heightfields"][number]) => {
      const [{ readHeightfield }, response] = await Promise.all([
        import("./heightfield_file.js"),
        typeof file === "string" ? fetchFile(file) : new Response(file),
      ]);
      const name = typeof file === "string" ? file.slice(0, 200) : "terrain.heightfield";
      const layer = await readHeightfield(await response.arrayBuffer(), name);
      this.context.options.onProgress?.(++done / this.files.length);
      return layer;
    };
    return Promise.all(this.files.map(readOne));
  }
}

class HostGround implements Ground {
  readonly hostZero: number;
  /** Replaced whole when the host's terrain changes, so that a load that is under way cannot add to it. */
  private sampled: { origin?: Place; layers: Heightfield[] } = { layers: [] };
  /** Stays when its emitter is removed, so that the others' particles do not change. */
  private centre?: LonLat;

  constructor(private readonly context: GroundContext) {
    this.hostZero = context.host.measuresFromSea ? (context.options.geoidHeight ?? 0) : 0;
  }

  serves(scene: NativeScene): boolean {
    const { origin, layers } = this.sampled;
    if (!origin) return false;
    const grids = layers.map((layer) => layer.grid);
    return JSON.stringify(scene.grids(origin, grids)) === JSON.stringify(grids);
  }

  async load(scene: NativeScene): Promise<NativeTerrain | undefined> {
    const { native, host, options, signal } = this.context;
    const { origin: given, emitters = [] } = scene.keys;
    this.centre ??= given ?? firstEmitterPlace(scene);
    if (!this.centre) {
      if (emitters.length === 0) return undefined;
      throw new LapilliError(
        "origin: The scene has no place on Earth. Give an origin, or the first emitter's lon and lat.",
      );
    }
    const sampler = new TileSampler(await host.terrain(), this.hostZero, signal);
    // Only now, since the terrain that was waited for counts as a change.
    const { sampled } = this;
    if (host.measuresFromSea && options.geoidHeight === undefined && sampled.layers.length === 0) {
      if (given ?? emitters.some(({ position }) => position?.height !== undefined)) {
        warn(
          "The scene's heights are above the ellipsoid and the host's above the sea. Give geoidHeight to relate them.",
        );
      }
    }

    const { lon, lat } = this.centre;
    const origin = (sampled.origin ??= given ?? {
      lon,
      lat,
      height: (await sampler.fill(Float64Array.of(lon, lat, 0), 1))[2],
    });
    const known = new Map(sampled.layers.map((layer) => [JSON.stringify(layer.grid), layer]));
    const grids = scene.grids(
      origin,
      [...known.values()].map((layer) => layer.grid),
    );
    const layers: Heightfield[] = [];
    for (const grid of grids) {
      const onProgress = (share: number) => options.onProgress?.((layers.length + share) / grids.length);
      layers.push(known.get(JSON.stringify(grid)) ?? (await this.sample(sampler, origin, grid, onProgress)));
    }
    options.onProgress?.(1);
    sampled.layers = layers;
    return new NativeTerrain(native, layers, origin);
  }

  hostChanged(): boolean {
    this.sampled = { layers: [] };
    return true;
  }

  compareWithHost(): Promise<void> {
    return Promise.resolve();
  }

  /** The frame's vertical leans away from the Earth's, so a cell's place depends on its height, found roughly first. */
  private async sample(sampler: TileSampler, origin: Place, grid: Grid, onProgress: (share: number) => void) {
    const frame = new LocalFrame(this.context.native, origin);
    const stride = 16;
    const rough = frame.toEnu(
      await sampler.fill(frame.toGeodetic(centresOf(grid, stride, () => 0)), stride * grid.cellEast),
    );
    const across = Math.ceil(grid.columns / stride);
    const centres = centresOf(
      grid,
      1,
      (column, row) => rough[3 * (Math.floor(row / stride) * across + Math.floor(column / stride)) + 2],
    );
    const points = frame.toEnu(await sampler.fill(frame.toGeodetic(centres), grid.cellEast, onProgress));
    return { origin, grid, heights: new Float32Array(points.length / 3).map((_, i) => points[3 * i + 2]) };
  }
}
