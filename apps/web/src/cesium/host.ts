// Only types are imported from Cesium. What else is needed comes from the viewer, so that any copy of Cesium will
// do, bundled or from a script tag.
import type * as Cesium from "cesium";

import { warn } from "../error.js";
import type { Host, HostClient, HostDepth, HostFrame } from "../host.js";
import { type Linearise, multiply } from "../matrix.js";
import { canvasSurface, checkMode, hostSurface, type Surface } from "../surface.js";
import { until } from "../tasks.js";
import type { TiledTerrain } from "../tiled_terrain.js";
import type { Options, Place, Vector } from "../types.js";
import { hasKnownInternals, watchDepths } from "./depth.js";
import { DEGREES, providerTerrain } from "./terrain.js";

/** What a `Viewer` and a `CesiumWidget` have in common. */
export interface Viewer {
  readonly scene: Cesium.Scene;
  readonly clock: Cesium.Clock;
}

// Of Cesium.SceneMode.
const MORPHING = 0;
const SCENE_2D = 2;
const SCENE_3D = 3;

/** At 0 the scene's frame would have no inverse. */
const LEAST_EXAGGERATION = 1e-3;

/** A playing clock that is this near to the machine's is meant to show the present. */
const PRESENT_SECONDS = 10;

function surfaceOf(scene: Cesium.Scene, options: Options): Surface {
  if (checkMode(options.mode) === "scene") {
    const gl = scene.canvas.getContext("webgl2");
    if (gl && hasKnownInternals(scene)) return hostSurface(gl);
    warn(
      'This Cesium is not as mode "scene" expects. Mode "canvas" is used, so tiles and models do not hide particles.',
    );
  }
  return canvasSurface(scene.canvas);
}

export class CesiumHost implements Host {
  readonly surface: Surface;
  readonly measuresFromSea = false;
  private readonly scene: Cesium.Scene;
  private readonly clock: Cesium.Clock;
  private readonly dates: typeof Cesium.JulianDate;
  private readonly added: Cesium.JulianDate;
  private epoch: Cesium.JulianDate;
  /** An app that calls `scene.render(time)` itself may leave the clock behind. */
  private last?: { rendered: Cesium.JulianDate; clock: Cesium.JulianDate };
  private depths: HostDepth[] = [];
  private client?: HostClient;
  private readonly cleanups: (() => void)[] = [];

  constructor({ scene, clock }: Viewer, options: Options) {
    this.scene = scene;
    this.clock = clock;
    this.dates = clock.currentTime.constructor as typeof Cesium.JulianDate;
    this.epoch = this.added = clock.currentTime.clone();
    this.surface = surfaceOf(scene, options);
  }

  setEpoch(epoch: string | undefined): void {
    this.epoch = epoch === undefined ? this.added : this.dates.fromIso8601(epoch.replace(" ", "T"));
  }

  now(): number {
    return this.sceneTime(this.date());
  }

  showsPresent(): boolean {
    const { currentTime, startTime, shouldAnimate, multiplier } = this.clock;
    const behind = this.dates.secondsDifference(this.dates.now(), currentTime);
    if (shouldAnimate) return multiplier === 1 && Math.abs(behind) < PRESENT_SECONDS;
    // A new clock stands still at the time when it was made.
    return currentTime.equals(startTime) && behind >= 0 && behind <= performance.now() / 1000;
  }

  async terrain(): Promise<TiledTerrain | undefined> {
    const provider = () => this.scene.terrainProvider as Cesium.TerrainProvider | undefined;
    // `Cesium.Terrain` leaves the globe with none until it has loaded.
    if (this.scene.globe as Cesium.Globe | undefined) await until(() => this.scene.isDestroyed() || !!provider(), 30);
    const found = provider();
    if (!found) warn("Cesium has no terrain provider, so its ground is taken to be the ellipsoid.");
    return found && providerTerrain(found);
  }

  attach(client: HostClient): void {
    const { scene } = this;
    this.client = client;
    if (this.surface.mode === "scene") this.cleanups.push(watchDepths(scene, (depths) => (this.depths = depths)));
    this.cleanups.push(
      scene.preUpdate.addEventListener((_: unknown, date?: Cesium.JulianDate) => {
        if (!date) return;
        this.last = { rendered: date.clone(), clock: this.clock.currentTime.clone() };
        if (scene.requestRenderMode && client.wantsFrame(this.sceneTime(date))) scene.requestRender();
      }),
      scene.postRender.addEventListener((_: unknown, date: Cesium.JulianDate) => {
        const time = this.sceneTime(date);
        const { longitude, latitude } = scene.camera.positionCartographic;
        const interest = { lon: longitude * DEGREES, lat: latitude * DEGREES };
        const frame = (linearise: Linearise) => this.frame(time, linearise);
        client.draw((scene.mode as number) === MORPHING ? undefined : { time, interest, frame });
      }),
    );
    const changed = scene.terrainProviderChanged as Cesium.Event | undefined;
    if (changed) this.cleanups.push(changed.addEventListener(() => client.terrainChanged()));
  }

  requestFrame(): void {
    // Cesium has no event for its end.
    if (this.scene.isDestroyed()) this.client?.hostDestroyed();
    else this.scene.requestRender();
  }

  redraw(): void {
    if (this.scene.isDestroyed() || this.scene.canvas.width * this.scene.canvas.height === 0) return;
    this.scene.requestRender();
    this.scene.render(this.date());
  }

  destroy(): void {
    for (const cleanup of this.cleanups.splice(0)) cleanup();
    this.surface.destroy();
    this.requestFrame();
  }

  private date(): Cesium.JulianDate {
    const { currentTime } = this.clock;
    return this.last?.clock.equals(currentTime) ? this.last.rendered : currentTime;
  }

  private sceneTime(date: Cesium.JulianDate): number {
    return this.dates.secondsDifference(date, this.epoch);
  }

  private frame(time: number, linearise: Linearise): HostFrame {
    const { scene } = this;
    const { camera, drawingBufferWidth: width, drawingBufferHeight: height } = scene;
    const mode = scene.mode as number;
    const plain = mode === SCENE_3D && scene.verticalExaggeration === 1;
    return {
      time,
      width,
      height,
      worldToClip: multiply(camera.frustum.projectionMatrix, camera.viewMatrix),
      localToWorld: plain ? undefined : linearise((place) => this.toWorld(place)),
      depths: mode === SCENE_2D ? [] : this.depths,
    };
  }

  private toWorld({ lon, lat, height }: Place): Vector {
    const { mapProjection, verticalExaggeration, verticalExaggerationRelativeHeight: pivot } = this.scene;
    const drawn = (height - pivot) * Math.max(verticalExaggeration, LEAST_EXAGGERATION) + pivot;
    const place = { longitude: lon / DEGREES, latitude: lat / DEGREES, height: drawn } as Cesium.Cartographic;
    if ((this.scene.mode as number) === SCENE_3D) {
      const { x, y, z } = mapProjection.ellipsoid.cartographicToCartesian(place);
      return [x, y, z];
    }
    const { x, y, z } = mapProjection.project(place);
    return [z, x, y];
  }
}
