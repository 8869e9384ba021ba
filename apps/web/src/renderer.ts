import type { HostView } from "./host.js";
import type { Edit } from "./native/scene.js";
import type { Particle, Scene, SceneSource, Stats } from "./types.js";

/** What makes a layer's pictures. It asks its host for a frame whenever one would show something new. */
export interface Renderer {
  readonly scene: Scene;
  readonly stats: Stats;
  hasEmitter(name: string): boolean;
  /** Resolves once the scene is in force. If it rejects, the old one stays. */
  setScene(source: SceneSource): Promise<void>;
  edit(edit: Edit): void;
  /** Draws on the host's surface. */
  draw(view: HostView): void;
  wantsFrame(time: number): boolean;
  terrainChanged(): void;
  /** Resolves once the terrain is in and a frame at `now()` would show every particle. */
  prepare(now: () => number): Promise<void>;
  groundAt(lon: number, lat: number): number | undefined;
  particles(time: number): Particle[];
  destroy(): void;
}
