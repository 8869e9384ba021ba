import { LapilliError, messageOf, warn } from "./error.js";
import { Focus } from "./focus.js";
import { firstEmitterPlace, type Ground, type GroundContext, groundFor, groundIdentity } from "./ground.js";
import type { Host, HostView } from "./host.js";
import { Native } from "./native/native.js";
import { NativeOverlay } from "./native/overlay.js";
import type { Edit, NativeScene } from "./native/scene.js";
import type { NativeTerrain } from "./native/terrain.js";
import type { Renderer } from "./renderer.js";
import { fetchFiles, type LoadedScene, loadScene } from "./scene_source.js";
import type { SceneAddress } from "./service/address.js";
import { nextTask } from "./tasks.js";
import type { Options, Particle, Scene, SceneSource, Stats } from "./types.js";

/** About 12 ms of one core. */
const STEP_BUDGET = 2e6;
const FRAME_BUDGET_MILLISECONDS = 12;
const USUAL_FRAME_MILLISECONDS = 40;

/** A scene with the ground that it stands on. */
interface Setting extends LoadedScene {
  ground: Ground;
  identity: unknown[];
}

type Change = (setting: Setting) => Setting;

/** Simulates and draws in this page, through the C API. */
export class WasmRenderer implements Renderer {
  private readonly lifetime = new AbortController();
  private readonly context: GroundContext;
  /** `wanted` is ahead of `shown` while its ground loads. */
  private wanted?: Setting;
  private shown?: Setting;
  private terrain?: NativeTerrain;
  private overlay?: NativeOverlay;
  private focus?: Focus;
  /** Scenes that may still be in use by a load. */
  private readonly scenes = new Set<NativeScene>();
  /** Where each path that a scene named was fetched from. */
  private readonly fileUrls = new Map<string, string>();
  private loading?: Promise<void>;
  /** What leads from `shown` to `wanted`. */
  private readonly changes: Change[] = [];
  /** The ground may hold more than the overlay stands on. */
  private reload = false;
  private reported?: Promise<void>;
  private lastRequest: Promise<unknown> = Promise.resolve();
  private comparison?: Promise<void>;
  /** The next frame is to show every particle, whatever it costs. */
  private settling = false;
  private last?: { time: number; clock: number; active: boolean; whole: boolean; alive?: number };

  private constructor(
    private readonly native: Native,
    private readonly host: Host,
    private readonly options: Options,
    private readonly service?: SceneAddress,
  ) {
    const { signal } = this.lifetime;
    this.context = { native, host, options, signal };
    const { canvas } = host.surface.gl;
    canvas.addEventListener("webglcontextlost", () => this.dropOverlay(), { signal });
    canvas.addEventListener("webglcontextrestored", () => this.startLoading(), { signal });
  }

  /** With a `service`, the files that scenes name come from there. */
  static async create(host: Host, options: Options, service?: SceneAddress): Promise<WasmRenderer> {
    if (!((options.stepBudget ?? 0) >= 0))
      throw new LapilliError("stepBudget: It is a count of steps, or 0 for no limit.");
    if (!((options.frameBudget ?? 0) >= 0))
      throw new LapilliError("frameBudget: It is a number of milliseconds, or 0 for no limit.");
    if (!((options.history ?? 0) >= 0)) throw new LapilliError("history: It is a number of seconds, 0 or more.");
    return new WasmRenderer(await Native.create(), host, options, service);
  }

  get scene(): Scene {
    const { scene, heightfields, ground } = this.current();
    const withUrls = (key: string, value: unknown) =>
      (typeof value === "string" && key !== "name" && key !== "emit" && this.fileUrls.get(value)) || value;
    const { terrain, ...keys } = JSON.parse(JSON.stringify(scene.keys, withUrls)) as Scene;
    if (terrain) return { ...keys, terrain: heightfields.map((heightfield) => ({ heightfield })) };
    // The origin stays where the first emitter was, even once that is gone.
    const origin = ground === this.shown?.ground && this.terrain?.frame.origin;
    const first = firstEmitterPlace(scene);
    return !origin || (first?.lon === origin.lon && first.lat === origin.lat)
      ? keys
      : { origin: { ...origin }, ...keys };
  }

  get stats(): Stats {
    const { overlay, last } = this;
    const { backend = "auto", draw = "auto" } = this.options;
    const count = () => (overlay && overlay === this.overlay && last?.active ? (last.alive ??= overlay.alive()) : 0);
    const state = overlay?.state() ?? { backend, draw, thinning: this.terrain ? 0 : 1 };
    return {
      get alive() {
        return count();
      },
      ...state,
      thinning: last?.active === false ? 1 : state.thinning,
      mode: this.host.surface.mode,
    };
  }

  hasEmitter(name: string): boolean {
    return this.current().scene.outline.names.includes(name);
  }

  setScene(source: SceneSource): Promise<void> {
    // In the order asked, however long each takes to fetch.
    const request = this.lastRequest.then(async () => {
      const loaded = await loadScene(this.native, source);
      while (this.loading) await this.loading.catch(() => undefined);
      this.lifetime.signal.throwIfAborted();
      const identity = groundIdentity(loaded);
      const old = this.wanted;
      // A service never changes a file that a scene uses.
      if (this.service && old) loaded.scene.shareFilesOf(old.scene);
      const same = old?.identity.length === identity.length && identity.every((part, i) => part === old.identity[i]);
      const setting = { ...loaded, identity, ground: same ? old.ground : groundFor(this.context, loaded) };
      await this.adopt(setting, () => setting)?.catch((error: unknown) => {
        // Otherwise the fault is that of an edit which came after.
        if (this.shown?.identity !== identity) throw error;
      });
    });
    this.lastRequest = request.catch(() => undefined);
    return request;
  }

  edit(edit: Edit): void {
    const change = (setting: Setting) => ({ ...setting, scene: setting.scene.edited(edit, this.options.history) });
    void this.adopt(change(this.current()), change);
    this.reportLoading();
  }

  draw(view: HostView): void {
    const { overlay, terrain, shown } = this;
    if (!overlay || !terrain || !shown || this.host.surface.gl.isContextLost()) return;
    const clock = performance.now();
    const active = overlay.activeAt(view.time);
    if (active) {
      // A host that is slow by itself leaves more steps to each frame, and can spare more time for them.
      const usualFrames = (clock - (this.last?.clock ?? clock)) / USUAL_FRAME_MILLISECONDS;
      const stretch = usualFrames < 25 ? Math.min(Math.max(usualFrames, 1), 8) : 1;
      overlay.setStepBudget(this.options.stepBudget ?? STEP_BUDGET * stretch);
      overlay.setFrameBudget(this.settling ? 0 : (this.options.frameBudget ?? FRAME_BUDGET_MILLISECONDS));
      // Only a flat map asks for it.
      const focus = () => (this.focus ??= new Focus(terrain.frame, shown.scene.keys));
      overlay.draw(view.frame((toWorld) => focus().near(view.interest, shown.ground.hostZero)(toWorld)));
    }
    this.settling = false;
    this.last = { time: view.time, clock, active, whole: !active || overlay.state().thinning === 1 };
  }

  wantsFrame(time: number): boolean {
    const { overlay, last } = this;
    if (!overlay) return false;
    return !last?.whole || (time !== last.time && (last.active || overlay.activeAt(time)));
  }

  terrainChanged(): void {
    if (this.wanted?.ground.hostChanged()) this.startLoading();
    else this.compareWithHost();
  }

  async prepare(now: () => number): Promise<void> {
    await Promise.all([this.loading, this.lastRequest].filter((pending) => pending !== undefined));
    await this.comparison;
    // The slices grow only if the clock keeps undoing their work, or slow frames come between them.
    for (let budget = STEP_BUDGET, before = now(), paused = Infinity; ;) {
      this.lifetime.signal.throwIfAborted();
      if (this.host.surface.gl.isContextLost()) await this.restoration();
      if (!this.loading && (this.reload || (!this.overlay && this.terrain))) this.startLoading();
      if (this.loading) {
        await this.loading;
        continue;
      }
      const time = now();
      if (time !== before || performance.now() - paused > USUAL_FRAME_MILLISECONDS) budget *= 2;
      before = time;
      this.overlay?.setStepBudget(budget);
      this.settling = this.overlay?.catchUp(time) ?? true;
      if (this.settling) return;
      paused = performance.now();
      await nextTask();
    }
  }

  groundAt(lon: number, lat: number): number | undefined {
    return this.terrain?.groundAt(lon, lat);
  }

  particles(time: number): Particle[] {
    return this.overlay?.particles(time, this.shown?.scene.outline.names ?? []) ?? [];
  }

  destroy(): void {
    this.lifetime.abort(new LapilliError("The layer was destroyed."));
    // The rest goes with the instance's memory.
    this.dropOverlay();
  }

  private current(): Setting {
    if (!this.wanted) throw new LapilliError("The layer has no scene.");
    return this.wanted;
  }

  /** Shows a scene at once if the ground serves it, and otherwise gives the load that it waits for. */
  private adopt(setting: Setting, change: Change): Promise<void> | undefined {
    this.scenes.add(setting.scene);
    try {
      if (this.loading ?? !this.showAtOnce(setting)) {
        this.changes.push(change);
        this.reload = true;
        this.loading ??= this.load();
      }
      this.wanted = setting;
      return this.loading;
    } finally {
      if (!this.loading) this.freeScenes();
    }
  }

  /** False if it needs a load first. */
  private showAtOnce(setting: Setting): boolean {
    if (this.reload || !this.overlay || !this.canShow(setting, this.shown)) return false;
    this.overlay.setScene(setting.scene);
    this.show(setting);
    return true;
  }

  /** Whether a scene needs nothing but the ground that was loaded for another. */
  private canShow({ scene, ground }: Setting, other: Setting | undefined): boolean {
    return scene.missingFile() === undefined && ground.serves(scene) && ground === other?.ground;
  }

  private urlOf(path: string, base: string): URL {
    const url = this.service?.route("/asset", { path }) ?? new URL(path, base);
    this.fileUrls.set(path, url.href);
    return url;
  }

  private startLoading(): void {
    this.reload = true;
    this.loading ??= this.load();
    this.reportLoading();
  }

  /** For a load that nobody awaits. */
  private reportLoading(): void {
    if (this.reported === this.loading) return;
    this.reported = this.loading;
    this.loading?.catch((error: unknown) => this.log(error));
  }

  private log(error: unknown): void {
    if (!this.lifetime.signal.aborted) console.error(error);
  }

  private async load(): Promise<void> {
    try {
      do {
        await nextTask();
        const loaded = this.current();
        const made = this.changes.length;
        const terrain = await this.terrainFor(loaded);
        // Edits that came meanwhile need not start over, or a steady stream of them would never be shown.
        const latest = this.current();
        const servesLatest = this.replaceOverlay(loaded, terrain, latest) === latest;
        this.changes.splice(0, servesLatest ? Infinity : made);
      } while (this.reload);
    } catch (error) {
      await this.recover(messageOf(error));
      throw error;
    } finally {
      this.loading = undefined;
      this.freeScenes();
    }
  }

  /** Makes the changes of a failed load again, one at a time, so that only those at fault are lost. */
  private async recover(reported?: string): Promise<void> {
    const { changes } = this;
    this.reload = true;
    // A change may have left the ground with more than the overlay stands on, so the last round makes none.
    let unsettled = changes.length > 0;
    if (changes.length === 1) {
      changes.pop();
      reported = undefined;
    }
    while (this.shown && !this.lifetime.signal.aborted && (unsettled || changes.length > 0)) {
      const change = changes.shift();
      unsettled = change !== undefined;
      try {
        const setting = change?.(this.shown) ?? this.shown;
        this.scenes.add(setting.scene);
        if (!this.showAtOnce(setting)) this.replaceOverlay(setting, await this.terrainFor(setting), setting);
      } catch (error) {
        this.reload = true;
        if (messageOf(error) === reported) reported = undefined;
        else if (change) this.log(error);
      }
    }
    changes.length = 0;
    this.wanted = this.shown;
  }

  private async terrainFor(setting: Setting): Promise<NativeTerrain | undefined> {
    this.reload = false;
    await fetchFiles(setting.scene, (path) => this.urlOf(path, setting.base), this.lifetime.signal);
    const terrain = await setting.ground.load(setting.scene);
    this.lifetime.signal.throwIfAborted();
    return terrain;
  }

  /** Shows `latest` if what was loaded serves it too, and says which it shows. */
  private replaceOverlay(loaded: Setting, terrain: NativeTerrain | undefined, latest: Setting): Setting {
    const newGround = loaded.ground !== this.shown?.ground;
    let setting = loaded;
    let overlay;
    try {
      if (latest.base === loaded.base) latest.scene.shareFilesOf(loaded.scene);
      if (this.canShow(latest, loaded)) {
        setting = latest;
        this.reload = false;
      }
      if (terrain && !this.host.surface.gl.isContextLost()) overlay = this.makeOverlay(setting.scene, terrain);
    } catch (error) {
      terrain?.free();
      throw error;
    }
    this.dropOverlay();
    this.terrain?.free();
    [this.terrain, this.overlay] = [terrain, overlay];
    this.show(setting);
    if (newGround) this.compareWithHost();
    return setting;
  }

  private makeOverlay(scene: NativeScene, terrain: NativeTerrain): NativeOverlay {
    const make = (options: Options) => new NativeOverlay(this.native, this.host.surface.gl, scene, terrain, options);
    try {
      return make(this.options);
    } catch (error) {
      if ((this.options.backend ?? "auto") !== "auto") throw error;
      // If the scene is at fault, this throws too.
      const overlay = make({ ...this.options, backend: "cpu" });
      warn(`The cpu back end is used, as the GPU's failed: ${messageOf(error)}`);
      return overlay;
    }
  }

  private show(setting: Setting): void {
    this.shown = setting;
    this.focus = undefined;
    if (this.last) this.last = { ...this.last, whole: false, alive: undefined };
    this.host.setEpoch(setting.scene.outline.epoch);
    this.host.requestFrame();
  }

  private compareWithHost(): void {
    // Terrain that the host cannot load is the host's to report.
    this.comparison = this.shown?.ground.compareWithHost().catch(() => undefined);
  }

  private dropOverlay(): void {
    this.overlay?.free();
    this.overlay = undefined;
  }

  private freeScenes(): void {
    for (const scene of this.scenes) {
      if (scene !== this.shown?.scene && this.scenes.delete(scene)) scene.free();
    }
  }

  private restoration(): Promise<unknown> {
    const { signal } = this.lifetime;
    return new Promise((resolve, reject) => {
      this.host.surface.gl.canvas.addEventListener("webglcontextrestored", resolve, { once: true, signal });
      signal.addEventListener("abort", () => reject(signal.reason as Error));
    });
  }
}
