import type { Linearise, Matrix } from "./matrix.js";
import type { Surface } from "./surface.js";
import type { TiledTerrain } from "./tiled_terrain.js";
import type { LonLat } from "./types.js";

/** See `lapilli::HostDepth`. */
export interface HostDepth {
  texture: WebGLTexture;
  form: "standard" | "reversed" | "logarithmic";
  near: number;
  far: number;
  range?: number;
  packed?: boolean;
}

export interface HostFrame {
  time: number;
  width: number;
  height: number;
  worldToClip: Matrix;
  /** Left out where the world is plain ECEF. */
  localToWorld?: Matrix;
  depths: HostDepth[];
}

/** A frame that the host is drawing. Its matrices and depth are worked out only if there is something to show. */
export interface HostView {
  time: number;
  /** Where the user is looking from or at. */
  interest: LonLat;
  frame(linearise: Linearise): HostFrame;
}

/** What a host calls. */
export interface HostClient {
  /** With no view, the host is in a state in which nothing can be placed. */
  draw(view: HostView | undefined): void;
  /** Whether a frame at `time` would differ from the last, with the same camera. */
  wantsFrame(time: number): boolean;
  terrainChanged(): void;
  hostDestroyed(): void;
}

/** A globe library, as a layer sees it. Times are scene seconds. */
export interface Host {
  readonly surface: Surface;
  /** Its heights are above sea level, not above the ellipsoid. */
  readonly measuresFromSea: boolean;
  /** The ISO 8601 time of scene time 0. Without one, it is when the host was made. */
  setEpoch(epoch: string | undefined): void;
  now(): number;
  /** Whether its clock only stands for the present, and not for a time that someone chose. */
  showsPresent(): boolean;
  /** Its ground, as it would be drawn with no exaggeration. Nothing where that is level at height 0. */
  terrain(): Promise<TiledTerrain | undefined>;
  attach(client: HostClient): void;
  /** Asks for a frame soon. */
  requestFrame(): void;
  /** Draws a frame before it returns. */
  redraw(): void;
  destroy(): void;
}
