import type { HostView } from "../host.js";
import type { Edit } from "../native/scene.js";
import type { Renderer } from "../renderer.js";
import type { Emitter, Particle, Scene, Stats } from "../types.js";
import type { Link } from "./link.js";

const RETRY_MILLISECONDS = 2000;

/** The method, the route below the emitter's, and the body. */
function requestFor(edit: Edit, time: number | undefined): [string, string, object?] {
  switch (edit.kind) {
    case "add":
      return ["PUT", "", { time, ...edit.keys }];
    case "burst":
      return ["POST", "/bursts", { time, count: edit.count }];
    case "emit":
      return ["POST", "/particles", { time, particles: edit.particles }];
    case "remove":
      return ["DELETE", ""];
    case "revise":
      return ["PATCH", "", { time, ...edit.keys }];
  }
}

/** Keeps another renderer on the service's newest scene, and sends edits to the service, so that everyone sees them. */
export class SharedRenderer implements Renderer {
  private updating?: Promise<void>;
  private stale = false;
  private started = false;
  private destroyed = false;
  private retry?: ReturnType<typeof setTimeout>;
  private edits: Promise<void> = Promise.resolve();
  /** Emitters that are on their way to the service and back. They can be edited meanwhile. */
  private readonly added = new Set<Emitter>();
  private editError?: Error;

  constructor(
    private readonly inner: Renderer,
    private readonly link: Link,
    private readonly showsPresent: () => boolean,
  ) {}

  get scene(): Scene {
    const { scene } = this.inner;
    const known = scene.emitters ?? [];
    const awaited = [...this.added].filter(({ name }) => !known.some((emitter) => emitter.name === name));
    return { ...scene, emitters: [...known, ...awaited] };
  }

  hasEmitter(name: string): boolean {
    return this.inner.hasEmitter(name) || [...this.added].some((emitter) => emitter.name === name);
  }

  get stats(): Stats {
    return this.inner.stats;
  }

  /** The first call starts following. */
  async setScene(): Promise<void> {
    if (this.started) throw this.link.address.error("The scene is the service's. PUT a new one there.");
    this.started = true;
    this.link.onScene = () => this.updateOrRetry();
    await this.update();
  }

  edit(edit: Edit): void {
    // For the present the service chooses the time, just ahead, so that no client has to replay.
    const time = edit.kind === "remove" || this.showsPresent() ? undefined : edit.time;
    const [method, route, body] = requestFor(edit, time);
    const emitter = edit.kind === "add" ? (edit.keys as Emitter) : ({ name: edit.emitter } as Emitter);
    if (edit.kind === "add") this.added.add(emitter);
    this.edits = this.edits.then(async () => {
      try {
        await this.link.address.request(method, `/emitters/${encodeURIComponent(emitter.name)}${route}`, body);
        if (edit.kind === "add") await this.caughtUp();
      } catch (error) {
        this.editError = error as Error;
        if (!this.destroyed) console.error(error);
      }
      this.added.delete(emitter);
    });
  }

  draw(view: HostView): void {
    this.inner.draw(view);
  }

  wantsFrame(time: number): boolean {
    return this.inner.wantsFrame(time);
  }

  terrainChanged(): void {
    this.inner.terrainChanged();
  }

  /** Rejects, once, if the service refused an edit. */
  async prepare(now: () => number): Promise<void> {
    await this.edits;
    const { editError } = this;
    this.editError = undefined;
    if (editError) throw editError;
    await this.caughtUp();
    await this.inner.prepare(now);
  }

  groundAt(lon: number, lat: number): number | undefined {
    return this.inner.groundAt(lon, lat);
  }

  particles(time: number): Particle[] {
    return this.inner.particles(time);
  }

  destroy(): void {
    this.destroyed = true;
    clearTimeout(this.retry);
    this.inner.destroy();
  }

  private async caughtUp(): Promise<void> {
    await this.link.caughtUp();
    await this.updating;
  }

  /** Changes that come meanwhile are skipped but for the last. */
  private update(): Promise<void> {
    this.stale = true;
    return (this.updating ??= (async () => {
      try {
        while (this.stale) {
          this.stale = false;
          await this.inner.setScene(this.link.scene);
        }
      } finally {
        this.updating = undefined;
      }
    })());
  }

  /** A heightfield may fail to come while the service restarts. */
  private updateOrRetry(): void {
    const reported = this.updating !== undefined;
    clearTimeout(this.retry);
    this.update().catch((error: unknown) => {
      if (this.destroyed || reported) return;
      console.error(error);
      this.retry = setTimeout(() => this.updateOrRetry(), RETRY_MILLISECONDS);
    });
  }
}
