import type * as file from "./generated/scene.js";

export type { Emitter, Revision, Settings } from "./generated/scene.js";

/** A particle that is emitted by hand. */
export type GivenParticle = NonNullable<NonNullable<file.Emitter["bursts"]>[number]["particles"]>[number];

/** A file that `lapilli bake` wrote: its URL, relative to the scene's, or its bytes. */
export type HeightfieldFile = string | URL | Blob | ArrayBuffer | ArrayBufferView<ArrayBuffer>;

/** A scene file's keys. Without `terrain`, the ground is the host's own. */
export interface Scene extends Omit<file.Scene, "terrain"> {
  terrain?: { heightfield: HeightfieldFile } | { heightfield: HeightfieldFile }[];
}

/** A scene, or the URL of its file. */
export type SceneSource = Scene | string | URL;

/**
 * `scene` draws in the host's own context, and `canvas` on a transparent canvas above it. `stream` shows a service's
 * pictures on such a canvas.
 */
export type Mode = "scene" | "canvas" | "stream";

export interface Options {
  mode?: Mode;
  /** Where the step runs. `auto` takes `mrt` on a GPU, `feedback` on one without float targets, and else `cpu`. */
  backend?: "auto" | "cpu" | "mrt" | "feedback";
  draw?: "auto" | "splat" | "sprites" | "points";
  /** How many steps of single particles a frame may spend on catching up with the clock. 0 is no limit. */
  stepBudget?: number;
  /** The milliseconds that level of detail keeps a frame to. Default: 12. 0 always draws every particle. */
  frameBudget?: number;
  /** The seconds that a rewind must still replay. Older edits may be dropped, so that new ones stay quick. */
  history?: number;
  /** Sea level's height above the ellipsoid, for a host that measures from the sea. Default: the heightfield's. */
  geoidHeight?: number;
  /** Told how much of the terrain is in, from 0 to 1. */
  onProgress?: (share: number) => void;
}

export interface Stats {
  /** Particles alive in the last frame: exact if `thinning` is 1. Reading it counts them. */
  readonly alive: number;
  /** The last frame showed one particle in this many: 1 if it was whole, 0 if it could show none. */
  readonly thinning: number;
  readonly backend: string;
  readonly draw: string;
  readonly mode: Mode;
}

export type Vector = [number, number, number];

export interface Particle {
  emitter: string;
  /** Its birth number in that emitter. */
  id: number;
  /** East, north and up from the scene's origin. */
  position: Vector;
  velocity: Vector;
  age: number;
  state: "flying" | "sliding" | "resting";
}

/** Degrees. */
export interface LonLat {
  lon: number;
  lat: number;
}

/** With metres above the WGS 84 ellipsoid. */
export interface Place extends LonLat {
  height: number;
}
