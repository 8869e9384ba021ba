// The one place that knows Cesium's private members.
import type * as Cesium from "cesium";

import type { HostDepth } from "../host.js";

interface Texture {
  _texture?: WebGLTexture;
}

interface Frustum {
  near: number;
  far: number;
  /** How many commands each pass has. */
  indices: number[];
}

interface Internals {
  opaqueFrustumNearOffset: number;
  useDepthPicking: boolean;
  frameState: { useLogDepth: boolean; afterRender: (() => void)[] };
  _view: {
    /** Nearest first. */
    frustumCommandsList: Frustum[];
    /** Left holding the nearest frustum's depth. */
    globeDepth: { depthStencilTexture?: Texture };
    /** Copies of every frustum's depth, packed into bytes. */
    pickDepths: ({ framebuffer?: { getColorTexture(index: number): Texture } } | undefined)[];
  };
}

/** Cesium.Pass.GLOBE. The passes before it draw the sky. */
const GLOBE_PASS = 2;

export function hasKnownInternals(scene: Cesium.Scene): boolean {
  const { _view: view, frameState, opaqueFrustumNearOffset } = scene as unknown as Partial<Internals>;
  return (
    typeof frameState?.useLogDepth === "boolean" &&
    Array.isArray(frameState.afterRender) &&
    typeof opaqueFrustumNearOffset === "number" &&
    Array.isArray(view?.frustumCommandsList) &&
    Array.isArray(view.pickDepths) &&
    "depthStencilTexture" in Object(view.globeDepth)
  );
}

/** Reports each frame's depths before any listener can pick, which rewrites the frustums. Gives a way to stop. */
export function watchDepths(scene: Cesium.Scene, report: (depths: HostDepth[]) => void): () => void {
  return scene.preRender.addEventListener(() =>
    (scene as unknown as Internals).frameState.afterRender.unshift(() => {
      // Cesium renders again if this returns anything.
      report(depthsOf(scene));
    }),
  );
}

/** What the frame that was just drawn left in its depth buffers. */
function depthsOf(scene: Cesium.Scene): HostDepth[] {
  const { _view: view, frameState, opaqueFrustumNearOffset, useDepthPicking } = scene as unknown as Internals;
  const { frustum: projection } = scene.camera;
  const eyeToPlanes = projection.projectionMatrix[11] === 0 ? projection.near : 0;
  // The heightfield hides particles anyway, so a bare globe is not worth a pass unless Cesium tests against it.
  const firstPass = (scene.globe as Cesium.Globe | undefined)?.depthTestAgainstTerrain ? GLOBE_PASS : GLOBE_PASS + 1;

  return view.frustumCommandsList.flatMap(({ near, far, indices }, index) => {
    const packed = index > 0;
    const copy = useDepthPicking ? view.pickDepths[index]?.framebuffer?.getColorTexture(0) : undefined;
    const texture = (packed ? copy : view.globeDepth.depthStencilTexture)?._texture;
    if (!texture || !indices.slice(firstPass).some((count) => count > 0)) return [];
    return {
      texture,
      packed,
      form: frameState.useLogDepth ? "logarithmic" : "standard",
      near: (packed ? near * opaqueFrustumNearOffset : near) - eyeToPlanes,
      far: far - eyeToPlanes,
    };
  });
}
