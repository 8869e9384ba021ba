import { CesiumHost, type Viewer } from "./cesium/host.js";
import { LapilliError } from "./error.js";
import { createLayer, type Layer } from "./layer.js";
import type { Options, SceneSource } from "./types.js";

export * from "./common.js";

/**
 * Draws a scene's particles on a Cesium `Viewer` or `CesiumWidget`, by its clock.
 *
 * Resolves once the terrain is in.
 */
export async function overlay(viewer: Viewer, scene: SceneSource, options: Options = {}): Promise<Layer> {
  if (!(viewer as Partial<Viewer> | undefined)?.scene?.postRender) {
    throw new LapilliError("The first argument is not a Cesium Viewer or CesiumWidget.");
  }
  return createLayer(new CesiumHost(viewer, options), scene, options);
}
