import type { PictureHeader } from "./link.js";

/** The last picture from the service, kept in a texture so that it can be shown in every frame. */
export class Picture {
  private held?: { texture: WebGLTexture; framebuffer: WebGLFramebuffer };
  private header?: PictureHeader;

  /** The context is the layer's own, so its state needs no care. */
  constructor(private readonly gl: WebGL2RenderingContext) {}

  /** With no bitmap, nothing is covered. */
  set(header: PictureHeader, bitmap: ImageBitmap | undefined): void {
    const { gl } = this;
    this.header = bitmap && header;
    if (!bitmap || gl.isContextLost()) return;
    if (!this.held || !gl.isTexture(this.held.texture)) {
      this.held = { texture: gl.createTexture(), framebuffer: gl.createFramebuffer() };
    }
    gl.bindTexture(gl.TEXTURE_2D, this.held.texture);
    gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA8, gl.RGBA, gl.UNSIGNED_BYTE, bitmap);
    gl.bindFramebuffer(gl.READ_FRAMEBUFFER, this.held.framebuffer);
    gl.framebufferTexture2D(gl.READ_FRAMEBUFFER, gl.COLOR_ATTACHMENT0, gl.TEXTURE_2D, this.held.texture, 0);
  }

  draw(): void {
    const { gl, header } = this;
    if (!header) return;
    const [left, top, width, height] = header.rect;
    const x = (column: number) => Math.round((column * gl.drawingBufferWidth) / header.viewport[0]);
    const y = (row: number) => Math.round(gl.drawingBufferHeight * (1 - row / header.viewport[1]));
    const target = [x(left), y(top), x(left + width), y(top + height)] as const;
    gl.blitFramebuffer(0, 0, width, height, ...target, gl.COLOR_BUFFER_BIT, gl.LINEAR);
  }
}
