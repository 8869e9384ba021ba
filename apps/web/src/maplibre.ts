import type { Map } from "maplibre-gl";

import { LapilliError } from "./error.js";
import { createLayer, type Layer } from "./layer.js";
import { MapLibreHost, type MapLibreOptions } from "./maplibre/host.js";
import type { SceneSource } from "./types.js";

export * from "./common.js";
export type { MapLibreOptions };

/**
 * Draws a scene's particles on a MapLibre map, as a custom layer.
 *
 * Resolves once the style and the terrain are in.
 */
export async function overlay(map: Map, scene: SceneSource, options: MapLibreOptions = {}): Promise<Layer> {
  if (!(map as Partial<Map> | undefined)?.triggerRepaint) {
    throw new LapilliError("The first argument is not a MapLibre Map.");
  }
  return createLayer(await MapLibreHost.create(map, options), scene, options);
}
