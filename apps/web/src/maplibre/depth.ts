import { warn } from "../error.js";
import { keepingBindings } from "../gl_bindings.js";
import type { HostDepth } from "../host.js";
import type { Matrix } from "../matrix.js";

/** The distances at which a perspective matrix has its near and far planes. */
function planesOf(m: Matrix): { near: number; far: number } {
  // Clip z is `slope * w + offset`.
  const slope = (m[2] * m[3] + m[6] * m[7] + m[10] * m[11]) / (m[3] ** 2 + m[7] ** 2 + m[11] ** 2);
  const offset = m[14] - slope * m[15];
  return { near: -offset / (slope + 1), far: slope > 1 ? offset / (1 - slope) : Infinity };
}

/** MapLibre draws into the canvas's own depth buffer, which no shader can read. This copies it to a texture. */
export class DepthCopy {
  private copy?: { texture: WebGLTexture; framebuffer: WebGLFramebuffer; width: number; height: number };
  private refused = false;

  constructor(private readonly gl: WebGL2RenderingContext) {}

  /** Call it while a 3D custom layer renders. */
  take(worldToClip: Matrix): HostDepth[] {
    const { gl } = this;
    const planes = planesOf(worldToClip);
    if (this.refused || !(planes.near > 0)) return [];
    const texture = keepingBindings(gl, () => this.blit());
    const range = (gl.getParameter(gl.DEPTH_RANGE) as Float32Array)[1];
    return texture ? [{ texture, form: "standard", range, ...planes }] : [];
  }

  free(): void {
    if (!this.copy) return;
    this.gl.deleteFramebuffer(this.copy.framebuffer);
    this.gl.deleteTexture(this.copy.texture);
    this.copy = undefined;
  }

  private blit(): WebGLTexture | undefined {
    const { gl } = this;
    const { drawingBufferWidth: width, drawingBufferHeight: height } = gl;
    if (this.copy?.width !== width || this.copy.height !== height) this.free();
    const untried = !this.copy;
    this.copy ??= this.allocate(width, height);
    gl.bindFramebuffer(gl.READ_FRAMEBUFFER, null);
    gl.bindFramebuffer(gl.DRAW_FRAMEBUFFER, this.copy.framebuffer);
    if (untried) gl.getError();
    gl.blitFramebuffer(0, 0, width, height, 0, 0, width, height, gl.DEPTH_BUFFER_BIT, gl.NEAREST);
    if (untried && gl.getError() === gl.INVALID_OPERATION) {
      warn("This browser cannot copy the map's depth, so buildings do not hide particles.");
      this.refused = true;
      this.free();
    }
    return (this.copy as typeof this.copy | undefined)?.texture;
  }

  private allocate(width: number, height: number) {
    const { gl } = this;
    const [texture, framebuffer] = [gl.createTexture(), gl.createFramebuffer()];
    gl.bindTexture(gl.TEXTURE_2D, texture);
    gl.texStorage2D(gl.TEXTURE_2D, 1, gl.DEPTH24_STENCIL8, width, height);
    for (const filter of [gl.TEXTURE_MIN_FILTER, gl.TEXTURE_MAG_FILTER])
      gl.texParameteri(gl.TEXTURE_2D, filter, gl.NEAREST);
    gl.bindFramebuffer(gl.DRAW_FRAMEBUFFER, framebuffer);
    gl.framebufferTexture2D(gl.DRAW_FRAMEBUFFER, gl.DEPTH_STENCIL_ATTACHMENT, gl.TEXTURE_2D, texture, 0);
    return { texture, framebuffer, width, height };
  }
}
