// Pages that follow a real `lapilli serve`.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createInterface } from "node:readline";
import { after, test } from "node:test";

import { ROOT, WEB } from "./browser.js";
import { assertNear, browser, files, openWorld, takeMessage } from "./harness.js";

const TOKEN = "0123456789abcdef";
const VENT = { lon: 14.3973, lat: 39.2528, above_ground: 300 };
const pages = [await openWorld("cesium_world"), await openWorld("cesium_world")];

async function startService(port) {
  const options = ["--port", port, "--data", `${files}/data`, "--web", WEB, "--token", TOKEN, "--quiet"];
  const program = process.env.LAPILLI ?? `${ROOT}build/release/bin/lapilli`;
  const child = spawn(program, ["serve", ...options, "--allow-origin", new URL(pages[0].url()).origin]);
  const [url] = await once(createInterface(child.stdout), "line");
  return { child, url };
}

let service = await startService("0");
after(() => service.child.kill());
const sceneUrl = `${service.url}/v1/scenes/etna?token=${TOKEN}`;

async function call(method, path, body) {
  const response = await fetch(`${service.url}/v1/${path}?token=${TOKEN}`, {
    method,
    body: body instanceof Buffer ? body : JSON.stringify(body),
  });
  assert.ok(response.ok, await response.clone().text());
  return response.json();
}

const burst = async (count) => (await call("POST", "scenes/etna/emitters/vent/bursts", { count })).time;

await call("PUT", "dems/volcano.tif", await readFile(`${ROOT}data/volcano.tif`));
const { epoch, origin } = await call("PUT", "scenes/etna", {
  terrain: { dem: "volcano.tif", resolution: 40 },
  emitters: [{ name: "vent", position: VENT, speed: [10, 30], cone_angle: 60, size: 4, color: "#ff0000" }],
});

for (const [number, page] of pages.entries()) {
  await page.route(`${service.url}/**`, (route) => route.continue());
  await page.evaluate(
    ([skew, epoch, { lon, lat, height }]) => {
      // The second page's machine is an hour fast.
      const Real = Date;
      window.Date = class extends Real {
        constructor(...given) {
          super(...(given.length > 0 ? given : [Real.now() + skew]));
        }
        static now = () => Real.now() + skew;
      };
      window.join = async (url, options) => {
        destroyHosts();
        window.layer?.destroy();
        window.widget = makeWidget({ terrainProvider: heightmapTerrain(() => height) });
        widget.clock.currentTime = widget.clock.startTime.clone();
        const target = Cesium.Cartesian3.fromDegrees(lon, lat, height + 300);
        widget.camera.lookAt(target, new Cesium.Cartesian3(20, -200, 30));
        window.layer = await overlay(widget, url, options);
      };
      window.pictureAt = async (seconds) => {
        const start = Cesium.JulianDate.fromIso8601(epoch);
        widget.clock.currentTime = Cesium.JulianDate.addSeconds(start, seconds, start);
        await layer.settled();
        return Array.from(shoot(widget).data.filter((_, i) => i % 4 === 0));
      };
    },
    [number * 3_600_000, epoch, origin],
  );
}

const join = (page, options) => page.evaluate(([url, options]) => join(url, options), [sceneUrl, options]);
const pictureAt = (page, seconds) => page.evaluate((seconds) => pictureAt(seconds), seconds);
const bursts = (page, count) =>
  page.waitForFunction((count) => layer.scene.emitters[0].bursts?.length === count, count, { polling: 50 });

test("two pages share the service's clock, whatever their own", async () => {
  for (const page of pages) {
    await join(page);
    const before = (Date.now() - Date.parse(epoch)) / 1000;
    const time = await page.evaluate(() => layer.time);
    const afterwards = (Date.now() - Date.parse(epoch)) / 1000;
    assertNear(time, (before + afterwards) / 2, (afterwards - before) / 2 + 2, "The layer's time");
  }
});

test("two pages show the same particles after a burst sent by HTTP", async () => {
  const time = (await burst(500)) + 2;
  await Promise.all(pages.map((page) => bursts(page, 1)));
  const [first, second] = await Promise.all(pages.map((page) => pictureAt(page, time)));
  assert.ok(first.filter((red) => red > 128).length > 200);
  assert.deepEqual(first, second);
  const particles = await Promise.all(pages.map((page) => page.evaluate(() => layer.particles())));
  assert.equal(particles[0].length, 500);
  assert.deepEqual(particles[0], particles[1]);
});

test("an edit in one page reaches the other, and a refused one is reported", async () => {
  await pages[0].evaluate(() => layer.emitter("vent").burst(70));
  await bursts(pages[1], 2);
  assert.equal(await pages[1].evaluate(() => layer.particles(layer.time + 0.1).length), 570);
  await pages[0].evaluate((position) => layer.addEmitter({ name: "a/b", position }).burst(5), VENT);
  await pages[1].waitForFunction(() => layer.scene.emitters[1]?.bursts?.[0].count === 5, null, { polling: 50 });
  const refusal = await pages[0].evaluate(() => {
    layer.emitter("vent").set({ rate: -1 });
    return refusalOf(() => layer.settled());
  });
  assert.match(refusal, /etna: rate: /);
  takeMessage(pages[0], /etna: rate: /);
});

test("a page catches up after the service was killed", async () => {
  service.child.kill("SIGKILL");
  await once(service.child, "exit");
  service = await startService(new URL(service.url).port);
  await burst(30);
  await Promise.all(pages.map((page) => bursts(page, 3)));
});

test("mode stream shows what a page draws itself", async () => {
  await join(pages[1], { mode: "stream" });
  const time = (await call("POST", "scenes/etna/emitters/vent/bursts", { count: 400, time: 9000 })).time + 2;
  await Promise.all(pages.map((page) => bursts(page, 4)));
  const [own, streamed] = await Promise.all(pages.map((page) => pictureAt(page, time)));
  assert.ok(own.filter((red) => red > 128).length > 200);
  assert.ok(own.every((red, i) => Math.abs(red - streamed[i]) <= 3));
  assert.equal(await pages[1].evaluate(() => layer.stats.alive), 400);
  assert.ok((await pictureAt(pages[1], time + 100)).every((red) => red === 0));
});

test("a MapLibre map shows the same streamed as drawn", async () => {
  const page = await openWorld("maplibre_world");
  await page.route(`${service.url}/**`, (route) => route.continue());
  const [own, streamed] = await page.evaluate(
    async ([url, { lon, lat }]) => {
      const map = makeMap({ ...styleOf(), terrain: undefined }, { center: [lon, lat], zoom: 12, pitch: 20 });
      const spots = [];
      for (const mode of ["scene", "stream"]) {
        const layer = await overlay(map, url, { mode, clock: () => 9005 });
        await layer.settled();
        spots.push(spotOf(await shoot(map), 0));
        layer.destroy();
      }
      return spots;
    },
    [sceneUrl, VENT],
  );
  await page.close();
  assert.ok(own.sum > 5);
  for (const key of ["sum", "x", "y"]) assertNear(streamed[key], own[key], 0.5, key);
});

test("a scene that cannot be had says why, without the token", async () => {
  const refusal = (url) => pages[0].evaluate((url) => refusalOf(() => join(url)), url);
  assert.match(await refusal(sceneUrl.replace("etna", "absent")), /absent: There is no scene/);
  assert.match(await refusal(`${sceneUrl}0`), /etna: The token is not/);
});

test("the service's own page shows a live scene offline, and names as text", async () => {
  await Promise.all(pages.map((page) => page.close()));
  const name = "~<img src=x>";
  await call("PUT", `scenes/${encodeURIComponent(name)}`, {});
  await call("PATCH", "scenes/etna/emitters/vent", { rate: 50 });
  const page = await browser.page(`${service.url}/?token=${TOKEN}`, { viewport: { width: 320, height: 240 } });
  await page.waitForFunction(() => /^[1-9].* particles/.test(document.querySelector("#status").textContent));
  assert.deepEqual(await page.locator("#scenes option").allTextContents(), ["etna", name]);
  const [drawn, met] = await page.evaluate(async ({ lon, lat }) => {
    const [place] = await Cesium.sampleTerrain(viewer.terrainProvider, 19, [Cesium.Cartographic.fromDegrees(lon, lat)]);
    return [place.height, layer.groundAt(lon, lat)];
  }, VENT);
  assertNear(drawn, met, 1, "The globe's ground");
  assert.deepEqual(page.messages, []);
});
