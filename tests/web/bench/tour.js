// node tests/web/bench/tour.js SCENE FRAME.json FRAMES
// Prints the seconds that start-up, a seek to the frame's time, each later frame and a live edit take over Cesium.
import { readFileSync } from "node:fs";
import path from "node:path";

import { openBrowser, ROOT } from "../browser.js";

const [file, frameFile, frames] = process.argv.slice(2);
const { time, viewport } = JSON.parse(readFileSync(frameFile, "utf8"));
const browser = await openBrowser({ "/page/": `${ROOT}tests/web/page`, "/files/": path.dirname(path.resolve(file)) });
try {
  const page = await browser.page("/page/index.html", { viewport: { width: viewport[0], height: viewport[1] } });
  const seconds = await page.evaluate(
    async ([url, target, [width, height], count]) => {
      const { Cesium, makeWidget, overlay, setTime } = await import("/page/cesium_world.js");
      const { origin, camera } = await (await fetch(url)).json();
      const widget = makeWidget();
      Object.assign(widget.container.style, { width: `${width}px`, height: `${height}px` });
      widget.resize();
      const local = Cesium.Transforms.eastNorthUpToFixedFrame(
        Cesium.Cartesian3.fromDegrees(origin.lon, origin.lat, origin.height),
      );
      const destination = Cesium.Matrix4.multiplyByPoint(local, Cesium.Cartesian3.fromArray(camera.enu), {});
      widget.camera.frustum.fov = 2 * Math.atan(width / height);
      widget.camera.setView({ destination, orientation: { heading: 0, pitch: 0, roll: 0 } });
      widget.render();

      let last = performance.now();
      const layer = await overlay(widget, url, { mode: "canvas", stepBudget: 0 });
      const gl = document.querySelector(".lapilli-canvas").getContext("webgl2");
      const finish = () => gl.readPixels(0, 0, 1, 1, gl.RGBA, gl.UNSIGNED_BYTE, new Uint8Array(4));
      const lap = () => (finish(), -(last - (last = performance.now())) / 1000);
      // Cesium's own drawing is left out.
      const draw = (at) => {
        setTime(widget, at);
        widget.scene.postRender.raiseEvent(widget.scene, widget.clock.currentTime);
      };
      draw(0);
      const start = lap();
      draw(target);
      const seek = lap();
      for (let number = 1; number <= count; number++) {
        draw(target + number / 60);
        finish();
      }
      const frame = lap() / count;
      if (layer.stats.alive === 0) throw new Error("Nothing was drawn.");
      lap();
      for (let number = 1; number <= count; number++) layer.emitter("vent").set({ cone_angle: number });
      return [start, seek, frame, lap() / count];
    },
    [`/files/${path.basename(file)}`, time, viewport, Number(frames)],
  );
  console.log(JSON.stringify(seconds));
} finally {
  await browser.close();
}
