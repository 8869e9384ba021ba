// The packed tarball, as a user gets it.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { test } from "node:test";
import { gzipSync } from "node:zlib";

import { ROOT, WEB } from "./browser.js";
import { browser, files } from "./harness.js";

const app = `${files}/app`;
mkdirSync(app);
writeFileSync(`${app}/package.json`, '{ "private": true, "type": "module" }');
execFileSync("npm", ["install", "--offline", "--no-audit", `${ROOT}build/web/lapilli.tgz`], { cwd: app });
symlinkSync(`${WEB}/node_modules/cesium`, `${app}/node_modules/cesium`);
symlinkSync(`${WEB}/node_modules/maplibre-gl`, `${app}/node_modules/maplibre-gl`);
symlinkSync(`${WEB}/node_modules/cesium/Build/Cesium`, `${app}/cesium`);

function writePage(name, specifier) {
  writeFileSync(
    `${app}/${name}`,
    `<link rel="icon" href="data:,"><div id="globe"></div><script src="/cesium/Cesium.js"></script>
    <script type="module">
      import { overlay } from "${specifier}";
      const widget = new Cesium.CesiumWidget("globe", { baseLayer: false, skyBox: false, skyAtmosphere: false, useDefaultRenderLoop: false });
      widget.scene.globe.show = false;
      const layer = await overlay(widget, { emitters: [{ name: "vent", position: { lon: 15, lat: 37 } }] });
      layer.emitter("vent").burst(500);
      await layer.settled();
      window.alive = layer.stats.alive;
    </script>`,
  );
}

async function assertWorks(url) {
  const page = await browser.page(url, { viewport: { width: 200, height: 150 } });
  await Promise.race([page.waitForFunction("window.alive"), page.waitForEvent("pageerror")]);
  assert.deepEqual([page.messages, await page.evaluate("window.alive")], [[], 500]);
  await page.close();
}

test("is under 600 kB gzipped, all of it", () => {
  const dist = `${app}/node_modules/lapilli/dist`;
  const scripts = readdirSync(dist).filter((name) => name.endsWith(".js"));
  const bytes = scripts.reduce((sum, name) => sum + gzipSync(readFileSync(`${dist}/${name}`)).length, 0);
  assert.ok(bytes > 100_000 && bytes < 600_000, `${bytes} bytes`);
});

test("works in a plain page", async () => {
  writePage("plain.html", "./node_modules/lapilli/dist/cesium.js");
  writeFileSync(`${app}/plain.html`, readFileSync(`${app}/plain.html`, "utf8").replace("/cesium/", "cesium/"));
  await assertWorks("/files/app/plain.html");
});

for (const [page, burst] of [
  ["README.md", 50_000],
  ["docs/web.md", 0],
]) {
  test(`runs the example of ${page}`, async () => {
    const [, example] = /```js\n(.*?)```/s.exec(readFileSync(ROOT + page, "utf8"));
    writeFileSync(
      `${app}/manual.html`,
      `<link rel="icon" href="data:,"><div id="globe"></div><script src="cesium/Cesium.js"></script>
      <script type="importmap">{ "imports": { "lapilli/cesium": "./node_modules/lapilli/dist/cesium.js" } }</script>
      <script type="module">
        const viewer = new Cesium.CesiumWidget("globe", { baseLayer: false, skyBox: false, skyAtmosphere: false, useDefaultRenderLoop: false });
        viewer.scene.globe.show = false;
        const scene = { emitters: [{ name: "vent", position: { lon: 15, lat: 37 } }] };
        ${example}
        window.alive = layer.particles(layer.time + 0.1).length;
      </script>`,
    );
    const opened = await browser.page("/files/app/manual.html", { viewport: { width: 200, height: 150 } });
    await Promise.race([opened.waitForFunction("window.alive"), opened.waitForEvent("pageerror")]);
    assert.deepEqual(opened.messages, []);
    assert.ok((await opened.evaluate("window.alive")) >= burst);
    await opened.close();
  });
}

test("works in a Vite app, in development and built", async (t) => {
  const vite = await import(`${WEB}/node_modules/vite/dist/node/index.js`);
  mkdirSync(`${app}/public`);
  symlinkSync(`${app}/cesium`, `${app}/public/cesium`);
  writePage("index.html", "lapilli/cesium");
  const settings = {
    root: app,
    logLevel: "error",
    server: { host: "127.0.0.1", port: 0 },
    preview: { host: "127.0.0.1", port: 0 },
  };

  const development = await (
    await vite.createServer({ ...settings, optimizeDeps: { entries: "index.html" } })
  ).listen();
  t.after(() => development.close());
  await assertWorks(development.resolvedUrls.local[0]);

  await vite.build(settings);
  const preview = await vite.preview(settings);
  t.after(() => preview.close());
  await assertWorks(preview.resolvedUrls.local[0]);
});

test("has types that take a right scene and refuse a wrong one", () => {
  writeFileSync(
    `${app}/typed.ts`,
    `import type { Viewer } from "cesium";
    import type { Map } from "maplibre-gl";
    import { overlay, type Scene } from "lapilli/cesium";
    import * as maplibre from "lapilli/maplibre";
    declare const viewer: Viewer, map: Map;
    const scene: Scene = { emitters: [{ name: "a", preset: "eruption", position: { lon: 1, lat: 2 }, speed: [1, 2],
      color: { over_life: [[0, "#fff"]] } }], terrain: { heightfield: new ArrayBuffer(8) } };
    const layer = await overlay(viewer, scene, { mode: "canvas" });
    await maplibre.overlay(map, "scene.json", { clock: () => layer.stats.alive });
    // @ts-expect-error
    layer.emitter("a").set({ sped: 1 });
    // @ts-expect-error
    layer.addEmitter({ name: "b", preset: "gusher", position: { enu: [0, 0, 0] } });`,
  );
  const flags = ["--noEmit", "--strict", "--skipLibCheck", "--module", "nodenext", "--target", "es2022"];
  execFileSync(`${WEB}/node_modules/.bin/tsc`, [...flags, "typed.ts"], { cwd: app, stdio: "inherit" });
});

test("the example page works offline", async () => {
  symlinkSync(`${ROOT}build/web/example`, `${files}/example`);
  const page = await browser.page("/files/example/index.html", { viewport: { width: 420, height: 300 } });
  await page.waitForFunction("window.viewer", null, { polling: 20 });
  // In software, Cesium's own drawing would take minutes.
  await page.evaluate(() => {
    viewer.useDefaultRenderLoop = viewer.clock.shouldAnimate = false;
    viewer.scene.debugCommandFilter = () => false;
    viewer.scene.globe.maximumScreenSpaceError = 16;
  });
  await Promise.race([page.waitForFunction("window.layer"), page.waitForEvent("pageerror")]);
  await page.evaluate(async () => {
    viewer.scene.requestRenderMode = false;
    while (!viewer.scene.globe.pick(viewer.camera.getPickRay({ x: 350, y: 200 }), viewer.scene)) {
      viewer.render();
      await new Promise((resolve) => setTimeout(resolve, 20));
    }
  });
  await page.getByLabel("Rate").fill("8000");
  await page.getByRole("button", { name: "Burst" }).click();
  await page.mouse.click(350, 200);
  const { emitters } = await page.evaluate(async () => (await layer.settled(), layer.scene));
  assert.deepEqual(
    [emitters[0].revisions[0].rate, emitters[0].bursts[0].count, emitters.at(-1).name],
    [8000, 50_000, "vent 1"],
  );
  assert.deepEqual(page.messages, []);
  await page.close();
});
