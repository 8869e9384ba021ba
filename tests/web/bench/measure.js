// A peer module exports create(count, variant) -> { gl, update(dt), frame(dt), alive(), warmStep }.
import { S, nextTask } from "./scenario.js";

export async function measure(peerName, count, updateOnly) {
  const [file, variant] = peerName.split(":");
  const peer = await (await import(`./peer-${file}.js`)).create(count, variant);
  const { gl } = peer;
  const read = (w, h) => {
    const bound = gl.getParameter(gl.READ_FRAMEBUFFER_BINDING),
      pixels = new Uint8Array(w * h * 4);
    gl.bindFramebuffer(gl.READ_FRAMEBUFFER, null);
    gl.readPixels(0, 0, w, h, gl.RGBA, gl.UNSIGNED_BYTE, pixels);
    gl.bindFramebuffer(gl.READ_FRAMEBUFFER, bound);
    return pixels;
  };
  // Median over at least 7 frames and 1 s; each sample ends in a readPixels that waits for the GPU.
  const time = async (work, wait = true) => {
    const samples = [];
    for (const start = performance.now(); samples.length < 9 || performance.now() - start < 1000;) {
      const t0 = performance.now();
      work(S.dt);
      const submitted = performance.now();
      read(1, 1);
      samples.push((wait ? performance.now() : submitted) - t0);
      await nextTask();
    }
    const kept = samples.slice(2).sort((a, b) => a - b);
    return +kept[kept.length >> 1].toFixed(2);
  };

  for (let t = 0; t < S.life[1]; t += peer.warmStep) peer.update(peer.warmStep); // reach steady state
  const updateMs = await time(peer.update);
  if (updateOnly) return { alive: peer.alive(), updateMs };
  const frameMs = await time(peer.frame);
  const mainThreadMs = await time(peer.frame, false);

  peer.frame(S.dt);
  const pixels = read(S.width, S.height);
  let litPixels = 0; // proof that something was drawn
  for (let i = 0; i < pixels.length; i += 4) litPixels += pixels[i] > 16;
  const info = gl.getExtension("WEBGL_debug_renderer_info");
  return {
    alive: peer.alive(),
    updateMs,
    frameMs,
    mainThreadMs,
    litPixels,
    glError: gl.getError(),
    renderer: gl.getParameter(info.UNMASKED_RENDERER_WEBGL),
  };
}
