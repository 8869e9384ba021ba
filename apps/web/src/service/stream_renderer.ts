import { LapilliError } from "../error.js";
import { Focus } from "../focus.js";
import { groundFor } from "../ground.js";
import type { Host, HostView } from "../host.js";
import { Native } from "../native/native.js";
import type { NativeTerrain } from "../native/terrain.js";
import type { Renderer } from "../renderer.js";
import { loadScene } from "../scene_source.js";
import type { Options, Particle, Scene, Stats } from "../types.js";
import type { Link, PictureHeader } from "./link.js";
import { Picture } from "./picture.js";

const TOO_BUSY = 429;
const RETRY_MILLISECONDS = 500;

/** Shows pictures that the service draws. One frame is under way at a time, so none waits in a queue. */
export class StreamRenderer implements Renderer {
  scene: Scene = {};
  private readonly lifetime = new AbortController();
  private readonly picture: Picture;
  /** It places the scene on a flat or exaggerated map, and answers `groundAt`. */
  private ground?: { identity: string; terrain: NativeTerrain; hostZero: number };
  private focus?: Focus;
  /** The last frame that was sent, without its id. Cleared to have it sent again. */
  private asked?: { text: string; time: number };
  private underWay?: { answered: Promise<void>; resolve: () => void };
  private frames = 0;
  private alive = 0;
  private thinning = 1;
  private refusal?: LapilliError;

  private constructor(
    private readonly native: Native,
    private readonly host: Host,
    private readonly link: Link,
    private readonly options: Options,
  ) {
    this.picture = new Picture(host.surface.gl);
    const { signal } = this.lifetime;
    host.surface.gl.canvas.addEventListener("webglcontextrestored", () => this.askAgain(), { signal });
    link.pictures = {
      picture: (header, png) =>
        void this.show(header, png)
          .catch(console.error)
          .finally(() => this.answered()),
      refused: (status, detail) => {
        if (status !== TOO_BUSY) this.refusal = link.address.error(detail);
        setTimeout(() => {
          if (status === TOO_BUSY) this.asked = undefined;
          this.answered();
        }, RETRY_MILLISECONDS);
      },
      disconnected: () => this.answered(),
    };
  }

  static async create(host: Host, link: Link, options: Options): Promise<StreamRenderer> {
    return new StreamRenderer(await Native.create(), host, link, options);
  }

  hasEmitter(name: string): boolean {
    return this.scene.emitters?.some((emitter) => emitter.name === name) ?? false;
  }

  get stats(): Stats {
    return { alive: this.alive, thinning: this.thinning, backend: "service", draw: "service", mode: "stream" };
  }

  async setScene(scene: Scene): Promise<void> {
    if (!scene.terrain) throw this.link.address.error('Mode "stream" needs a scene with a terrain of its own.');
    const identity = JSON.stringify([scene.terrain, scene.origin]);
    if (identity !== this.ground?.identity) await this.loadGround(scene, identity);
    this.scene = scene;
    this.focus = undefined;
    this.host.setEpoch(scene.epoch);
    this.askAgain();
  }

  edit(): void {
    throw new LapilliError("A streamed scene is edited through its service.");
  }

  draw(view: HostView): void {
    if (!this.underWay) this.ask(view);
    if (this.refusal) throw this.refusal;
    this.picture.draw();
  }

  wantsFrame(time: number): boolean {
    return !this.underWay && time !== this.asked?.time;
  }

  terrainChanged(): void {
    // The service draws on the scene's own terrain.
  }

  async prepare(): Promise<void> {
    await this.underWay?.answered;
    this.lifetime.signal.throwIfAborted();
    this.host.redraw();
    await this.underWay?.answered;
  }

  groundAt(lon: number, lat: number): number | undefined {
    return this.ground?.terrain.groundAt(lon, lat);
  }

  particles(): Particle[] {
    throw new LapilliError('In mode "stream" the particles are on the service. Use another mode to read them.');
  }

  destroy(): void {
    this.lifetime.abort(new LapilliError("The layer was destroyed."));
  }

  private async loadGround(scene: Scene, identity: string): Promise<void> {
    const { native, host, options, lifetime } = this;
    const loaded = await loadScene(native, { ...scene, emitters: [] });
    try {
      const ground = groundFor({ native, host, options, signal: lifetime.signal }, loaded);
      const terrain = await ground.load(loaded.scene);
      lifetime.signal.throwIfAborted();
      this.ground?.terrain.free();
      this.ground = terrain && { identity, terrain, hostZero: ground.hostZero };
    } finally {
      loaded.scene.free();
    }
  }

  private ask(view: HostView): void {
    const { ground } = this;
    if (!ground) return;
    this.focus ??= new Focus(ground.terrain.frame, { emitters: this.scene.emitters });
    const { time, width, height, worldToClip, localToWorld } = view.frame(
      this.focus.near(view.interest, ground.hostZero),
    );
    const frame = {
      time,
      viewport: [width, height],
      world_to_clip: Array.from(worldToClip),
      local_to_world: localToWorld && Array.from(localToWorld),
    };
    const text = JSON.stringify(frame);
    if (text === this.asked?.text || !this.link.send({ ...frame, id: ++this.frames })) return;
    this.asked = { text, time };
    let resolve: () => void = () => undefined;
    const answered = new Promise<void>((done) => (resolve = done));
    this.underWay = { answered, resolve };
  }

  private async show(header: PictureHeader, png: Blob): Promise<void> {
    const options = { premultiplyAlpha: "premultiply", colorSpaceConversion: "none" } as const;
    const bitmap = png.size > 0 ? await createImageBitmap(png, options) : undefined;
    if (!this.lifetime.signal.aborted) this.picture.set(header, bitmap);
    bitmap?.close();
    this.alive = header.alive;
    this.thinning = header.thinning;
    // The service fills in a view that it is asked for again.
    if (header.thinning > 1) this.asked = undefined;
    this.refusal = undefined;
  }

  private answered(): void {
    this.underWay?.resolve();
    this.underWay = undefined;
    if (!this.lifetime.signal.aborted) this.host.requestFrame();
  }

  private askAgain(): void {
    this.asked = undefined;
    this.host.requestFrame();
  }
}
