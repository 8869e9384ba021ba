import type { CustomRenderMethodInput, Map } from "maplibre-gl";

import { millisecondsOf } from "../epoch.js";
import { LapilliError } from "../error.js";
import type { Host, HostClient, HostFrame } from "../host.js";
import { type Linearise, type Matrix, mix, multiply, stretchUp } from "../matrix.js";
import { canvasSurface, checkMode, hostSurface, type Surface } from "../surface.js";
import type { TiledTerrain } from "../tiled_terrain.js";
import type { Options } from "../types.js";
import { DepthCopy } from "./depth.js";
import { EARTH_RADIUS, mercatorOf, RADIANS, sourceTerrain } from "./terrain.js";

export interface MapLibreOptions extends Options {
  /** The time to show, as scene seconds or as a date. MapLibre has no clock, so the default is the wall's. */
  clock?: () => number | Date;
  /** Of the custom layer. Default: one that begins with "lapilli". */
  id?: string;
  /** The layer to go under, such as the labels. Default: on top. */
  beforeId?: string;
}

/** At 0 the scene's frame would have no inverse. */
const LEAST_EXAGGERATION = 1e-3;

/** Farther out, buildings are too small to matter, and the drawn terrain is coarse enough to bury particles. */
const LEAST_DEPTH_ZOOM = 12;

let layersMade = 0;

/** `isStyleLoaded` also waits for every tile, and `getStyle` gives nothing until layers can be added. */
function takesLayers(map: Map): boolean {
  return (map.getStyle() as unknown) !== undefined;
}

export class MapLibreHost implements Host {
  readonly surface: Surface;
  readonly measuresFromSea = true;
  private readonly id: string;
  private readonly depth?: DepthCopy;
  private readonly added = Date.now();
  private epoch = this.added;
  private poll = 0;
  private removed = false;
  private readonly subscriptions: { unsubscribe(): void }[] = [];

  private constructor(
    private readonly map: Map,
    private readonly options: MapLibreOptions,
  ) {
    this.id = options.id ?? `lapilli-${++layersMade}`;
    if (map.getLayer(this.id)) throw new LapilliError(`id: The map has a layer named "${this.id}" already.`);
    const gl = checkMode(options.mode) === "scene" ? map.getCanvas().getContext("webgl2") : null;
    this.surface = gl ? hostSurface(gl) : canvasSurface(map.getCanvas());
    if (gl) this.depth = new DepthCopy(gl);
  }

  static async create(map: Map, options: MapLibreOptions): Promise<MapLibreHost> {
    if (!takesLayers(map)) await map.once("style.load");
    return new MapLibreHost(map, options);
  }

  setEpoch(epoch: string | undefined): void {
    this.epoch = epoch === undefined ? this.added : millisecondsOf(epoch);
  }

  showsPresent(): boolean {
    return !this.options.clock;
  }

  now(): number {
    const time = this.options.clock?.() ?? new Date();
    return typeof time === "number" ? time : (time.getTime() - this.epoch) / 1000;
  }

  terrain(): Promise<TiledTerrain | undefined> {
    return sourceTerrain(this.map);
  }

  attach(client: HostClient): void {
    const { map, id } = this;
    const render = (_: unknown, input: CustomRenderMethodInput) => {
      const time = this.now();
      const { lng: lon, lat } = map.getCenter();
      client.draw({ time, interest: { lon, lat }, frame: (linearise) => this.frame(time, input, linearise) });
      if (client.wantsFrame(this.now())) map.triggerRepaint();
    };
    // A new style, or a restored context, comes without custom layers.
    const add = () => {
      const { beforeId } = this.options;
      const before = beforeId !== undefined && map.getLayer(beforeId) ? beforeId : undefined;
      if (!map.getLayer(id)) map.addLayer({ id, type: "custom", renderingMode: "3d", render }, before);
    };
    const sourceOfTerrain = () => {
      const terrain = map.getTerrain();
      return JSON.stringify(terrain && map.getSource(terrain.source)?.serialize());
    };
    let source = sourceOfTerrain();
    const noteTerrain = () => {
      if (source !== (source = sourceOfTerrain())) client.terrainChanged();
    };
    const poll = () => {
      this.poll = requestAnimationFrame(poll);
      if (client.wantsFrame(this.now())) map.triggerRepaint();
    };
    if (takesLayers(map)) add();
    this.poll = requestAnimationFrame(poll);
    this.subscriptions.push(
      map.on("style.load", () => {
        add();
        noteTerrain();
      }),
      map.on("terrain", noteTerrain),
      map.on("webglcontextlost", () => this.depth?.free()),
      map.on("remove", () => {
        this.removed = true;
        client.hostDestroyed();
      }),
    );
  }

  requestFrame(): void {
    this.map.triggerRepaint();
  }

  redraw(): void {
    this.map.redraw();
  }

  destroy(): void {
    cancelAnimationFrame(this.poll);
    for (const subscription of this.subscriptions.splice(0)) subscription.unsubscribe();
    if (!this.removed && takesLayers(this.map) && this.map.getLayer(this.id)) this.map.removeLayer(this.id);
    this.depth?.free();
    this.surface.destroy();
  }

  private frame(time: number, input: CustomRenderMethodInput, linearise: Linearise): HostFrame {
    const { drawingBufferWidth: width, drawingBufferHeight: height } = this.surface.gl;
    const exaggeration = Math.max(this.map.getTerrain()?.exaggeration ?? 1, LEAST_EXAGGERATION);
    // The world is the scene's frame stretched upwards, so that particles stay round.
    const worldToClip = multiply(this.localToClip(input, linearise, exaggeration), stretchUp(1 / exaggeration));
    const depths = this.depth && this.map.getZoom() >= LEAST_DEPTH_ZOOM ? this.depth.take(worldToClip) : [];
    return { time, width, height, worldToClip, localToWorld: stretchUp(exaggeration), depths };
  }

  /** Between globe and mercator, MapLibre blends the two in clip space. */
  private localToClip(input: CustomRenderMethodInput, linearise: Linearise, exaggeration: number): Matrix {
    const { mainMatrix, fallbackMatrix, projectionTransition } = input.defaultProjectionData;
    const centre = this.map.getCenter();
    const toMercator = linearise(({ lon, lat, height }) => {
      const nearestCopy = lon + 360 * Math.round((centre.lng - lon) / 360);
      const equator = 2 * Math.PI * EARTH_RADIUS;
      return [...mercatorOf(nearestCopy, lat), (height * exaggeration) / (equator * Math.cos(centre.lat * RADIANS))];
    });
    if (input.shaderData.variantName !== "globe") return multiply(mainMatrix, toMercator);

    const toSphere = linearise(({ lon, lat, height }) => {
      const radius = 1 + (height * exaggeration) / EARTH_RADIUS;
      const ring = radius * Math.cos(lat * RADIANS);
      return [ring * Math.sin(lon * RADIANS), radius * Math.sin(lat * RADIANS), ring * Math.cos(lon * RADIANS)];
    });
    return mix(multiply(fallbackMatrix, toMercator), multiply(mainMatrix, toSphere), projectionTransition);
  }
}
