import { LapilliError } from "./error.js";
import type { Mode } from "./types.js";

/** The WebGL context that a layer draws in. */
export interface Surface {
  readonly mode: Mode;
  readonly gl: WebGL2RenderingContext;
  /** Called in each of the host's frames, before anything is drawn. */
  beginFrame(): void;
  destroy(): void;
}

export function checkMode(mode: string | undefined): Mode {
  if (mode === undefined || mode === "scene" || mode === "canvas" || mode === "stream") return mode ?? "scene";
  throw new LapilliError(`mode: There is no "${mode}". Choose from scene, canvas, stream.`);
}

export function hostSurface(gl: WebGL2RenderingContext): Surface {
  const nothing = () => undefined;
  return { mode: "scene", gl, beginFrame: nothing, destroy: nothing };
}

/** A transparent canvas that lies on the host's, under its controls, and lets the pointer through. */
export function canvasSurface(host: HTMLCanvasElement): Surface {
  const canvas = host.ownerDocument.createElement("canvas");
  const gl = canvas.getContext("webgl2", { antialias: false, depth: false });
  if (!gl) throw new LapilliError("This browser gives no WebGL 2 context, which Lapilli needs.");
  canvas.className = "lapilli-canvas";
  canvas.setAttribute("aria-hidden", "true");
  Object.assign(canvas.style, { position: "absolute", pointerEvents: "none" });
  // Without this, a lost context stays lost.
  const askToRestore = (event: Event) => {
    event.preventDefault();
  };
  canvas.addEventListener("webglcontextlost", askToRestore);
  host.after(canvas);

  return {
    mode: "canvas",
    gl,
    beginFrame() {
      const { width, height } = getComputedStyle(host);
      Object.assign(canvas.style, { left: `${host.offsetLeft}px`, top: `${host.offsetTop}px`, width, height });
      if (canvas.width !== host.width) canvas.width = host.width;
      if (canvas.height !== host.height) canvas.height = host.height;
      gl.clear(gl.COLOR_BUFFER_BIT);
    },
    destroy() {
      canvas.remove();
      canvas.removeEventListener("webglcontextlost", askToRestore);
      // A page may hold only a few contexts, and the oldest, which is the host's, would be the first to go.
      gl.getExtension("WEBGL_lose_context")?.loseContext();
    },
  };
}
