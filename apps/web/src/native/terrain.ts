import type { Place } from "../types.js";
import type { Native, Pointer } from "./native.js";
import { type Grid, gridFields, writePlace, writeStructs } from "./structs.js";

/** See `lapilli_heightfield`. */
export interface Heightfield {
  origin: Place;
  grid: Grid;
  heights: Float32Array;
}

/** East, north and up about an origin. Points are triples, which are converted in place. */
export class LocalFrame {
  constructor(
    private readonly native: Native,
    readonly origin: Place,
  ) {}

  toGeodetic(points: Float64Array): Float64Array {
    return this.convert("enu_to_geodetic", points);
  }

  toEnu(points: Float64Array): Float64Array {
    return this.convert("geodetic_to_enu", points);
  }

  private convert(name: string, points: Float64Array): Float64Array {
    const { native } = this;
    native.scope(() => {
      const pointer = native.copy(points);
      native.call(name, writePlace(native, this.origin), pointer, points.length / 3);
      points.set(new Float64Array(native.memory.buffer, pointer, points.length));
    });
    return points;
  }
}

/** A `lapilli_terrain`. */
export class NativeTerrain {
  readonly pointer: Pointer;
  readonly frame: LocalFrame;

  constructor(
    private readonly native: Native,
    layers: Heightfield[],
    origin: Place,
  ) {
    this.frame = new LocalFrame(native, origin);
    this.pointer = native.scope(() => {
      const structs = layers.map(({ origin: { lon, lat, height }, grid, heights }) => {
        const { doubles, words } = gridFields(grid);
        return { doubles: [lon, lat, height, ...doubles], words: [...words, native.copy(heights)] };
      });
      return native.word(
        "terrain_create",
        writeStructs(native, 72, structs),
        layers.length,
        writePlace(native, origin),
      );
    });
  }

  groundAt(lon: number, lat: number): number | undefined {
    const height = this.native.receive("terrain_ground_at", 8, this.pointer, lon, lat).getFloat64(0, true);
    return Number.isNaN(height) ? undefined : height;
  }

  free(): void {
    this.native.invoke("terrain_free", this.pointer);
  }
}
