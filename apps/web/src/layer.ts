import { LapilliError } from "./error.js";
import type { Host, HostView } from "./host.js";
import type { Renderer } from "./renderer.js";
import { partsFor } from "./service/connect.js";
import type { Emitter, GivenParticle, Options, Particle, Scene, SceneSource, Settings, Stats } from "./types.js";

/** Live control of one emitter. Changes take effect at the host's present time, and a rewind replays them. */
export interface EmitterControl {
  /** `count` births at once. */
  burst(count: number): void;
  /** Emits these particles at once. What one lacks comes from the emitter. */
  emit(particles: readonly GivenParticle[]): void;
  /** New settings for later births. Particles keep those that they were born under. */
  set(settings: Settings): void;
  start(): void;
  /** Ends the births. Particles live out their lives. */
  stop(): void;
  /** Ends the particles that are alive. Births go on. */
  clear(): void;
  /** Takes the emitter out of the whole timeline, the past too. */
  remove(): void;
}

/** A scene's particles on a globe. */
export class Layer {
  /** Dropped on `destroy`, so that a layer which is still referred to holds no memory. */
  private parts?: { host: Host; renderer: Renderer };
  private visible = true;
  private drawError?: unknown;

  /** @internal */
  constructor(host: Host, renderer: Renderer) {
    this.parts = { host, renderer };
    host.attach({
      draw: (view) => this.draw(view),
      wantsFrame: (time) => this.guarded(() => this.visible && renderer.wantsFrame(time)) ?? false,
      terrainChanged: () => renderer.terrainChanged(),
      hostDestroyed: () => this.destroy(),
    });
  }

  /** The host's clock, in scene seconds. */
  get time(): number {
    return this.live.host.now();
  }

  /** A copy of the scene with its live edits, from which another layer shows the same. */
  get scene(): Scene {
    return this.live.renderer.scene;
  }

  get stats(): Stats {
    return this.live.renderer.stats;
  }

  /** A hidden layer costs no time. */
  get show(): boolean {
    return this.visible;
  }

  set show(show: boolean) {
    this.visible = show;
    this.live.host.requestFrame();
  }

  /** Replaces the scene and its history. Particles whose past is unchanged carry on. If it rejects, the old one stays. */
  setScene(scene: SceneSource): Promise<void> {
    return this.live.renderer.setScene(scene);
  }

  emitter(name: string): EmitterControl {
    if (!this.live.renderer.hasEmitter(name)) {
      const names = this.scene.emitters?.map((emitter) => emitter.name) ?? [];
      throw new LapilliError(
        `There is no emitter named ${JSON.stringify(name)}. The scene has ${JSON.stringify(names)}.`,
      );
    }
    const revise = (keysAt: (time: number) => object) => {
      const time = Math.max(this.time, 0);
      this.live.renderer.edit({ kind: "revise", emitter: name, time, keys: keysAt(time) });
    };
    return {
      burst: (count) => {
        if (!Number.isSafeInteger(count))
          throw new LapilliError(`A burst is a whole number of particles, not ${count}.`);
        this.live.renderer.edit({ kind: "burst", emitter: name, time: this.time, count });
      },
      emit: (particles) =>
        this.live.renderer.edit({
          kind: "emit",
          emitter: name,
          time: this.time,
          particles: structuredClone(particles),
        }),
      set: (settings) => revise(() => ({ ...settings })),
      start: () => revise((time) => ({ start: time, stop: null })),
      stop: () => revise((time) => ({ start: 0, stop: time })),
      clear: () => revise(() => ({ clear: true })),
      remove: () => this.live.renderer.edit({ kind: "remove", emitter: name }),
    };
  }

  /** It starts now, unless it has a `start` of its own. Like `start`, its `stop` and `bursts` are scene times. */
  addEmitter(emitter: Emitter): EmitterControl {
    this.live.renderer.edit({ kind: "add", time: this.time, keys: { ...emitter } });
    return this.emitter(emitter.name);
  }

  /** The height above the ellipsoid of the ground that particles meet, or nothing where there is none. */
  groundAt(lon: number, lat: number): number | undefined {
    return this.live.renderer.groundAt(lon, lat);
  }

  /** The particles alive at a scene time, by emitter name and then id. */
  particles(time = this.time): Particle[] {
    return this.live.renderer.particles(time);
  }

  /** Resolves once the terrain is in and every particle of the host's last time is drawn. */
  async settled(): Promise<void> {
    const { host, renderer } = this.live;
    // A clock that moves between the two steps may need another round, and one that runs wild would never stop.
    for (let round = 0; round < 4; round++) {
      await renderer.prepare(() => host.now());
      this.live.host.redraw();
      if (this.drawError !== undefined) throw this.drawError as Error;
      if (renderer.stats.thinning === 1) return;
    }
  }

  /** Takes the layer off its host, and frees all that it holds. */
  destroy(): void {
    const { parts } = this;
    this.parts = undefined;
    parts?.renderer.destroy();
    parts?.host.destroy();
  }

  isDestroyed(): boolean {
    return !this.parts;
  }

  private get live(): { host: Host; renderer: Renderer } {
    if (!this.parts) throw new LapilliError("The layer was destroyed.");
    return this.parts;
  }

  private draw(view: HostView | undefined): void {
    this.guarded(() => {
      this.live.host.surface.beginFrame();
      if (view && this.visible) this.live.renderer.draw(view);
      this.drawError = undefined;
    });
  }

  /** For calls from the host, whose render loop an error would stop. Logs the first of a run of errors. */
  private guarded<Result>(work: () => Result): Result | undefined {
    try {
      return work();
    } catch (error) {
      if (this.drawError === undefined) console.error(error);
      this.drawError = error;
      return undefined;
    }
  }
}

/** Puts a scene on a host, which the layer then owns. Leaves nothing behind if it fails. */
export async function createLayer(host: Host, scene: SceneSource, options: Options): Promise<Layer> {
  let layer: Layer | undefined;
  try {
    layer = new Layer(...(await partsFor(host, scene, options)));
    await layer.setScene(scene);
    return layer;
  } catch (error) {
    (layer ?? host).destroy();
    throw error;
  }
}
