// `lapilli overlay` over Chromium, on an X display of this file's own with a window manager and a compositor.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { after, test } from "node:test";
import { setTimeout } from "node:timers/promises";

import { openBrowser, ROOT } from "./browser.js";

const [WIDTH, HEIGHT] = [1000, 760];
const SITE = { lon: 14.3973, lat: 39.2528, height: 4000 };
const LAPILLI = process.env.LAPILLI ?? `${ROOT}build/release/bin/lapilli`;

const folder = mkdtempSync(path.join(tmpdir(), "lapilli-desktop-"));
const children = [];
let browser;
after(async () => {
  await browser?.close();
  for (const child of children.reverse()) child.kill();
  rmSync(folder, { recursive: true });
});

// Mesa's GLX driver leaks, and is unloaded before a suppression could name it.
process.env.LSAN_OPTIONS = "detect_leaks=0";

function start(program, ...parameters) {
  children.push(spawn(program, parameters, { stdio: ["ignore", "pipe", "ignore"] }));
  return children.at(-1);
}
const firstLine = async ({ stdout }) => String(await once(stdout, "data")).trim();
const run = (program, ...parameters) => execFileSync(program, parameters.map(String), { maxBuffer: 1 << 24 });
const xdo = (...words) => String(run("xdotool", ...words)).trim();
const screenshot = () => run("import", "-silent", "-window", "root", "-depth", 8, "rgb:-");

/** Tries `check` until it stops throwing. */
async function eventually(check) {
  for (const deadline = Date.now() + 120_000; ; await setTimeout(50)) {
    try {
      return await check();
    } catch (error) {
      if (Date.now() > deadline) throw error;
    }
  }
}

delete process.env.WAYLAND_DISPLAY;
const server = start(
  "Xvfb",
  "-displayfd",
  "1",
  "-screen",
  "0",
  `${WIDTH}x${HEIGHT}x24`,
  "-nolisten",
  "tcp",
  "-noreset",
);
process.env.DISPLAY = `:${await firstLine(server)}`;
start("openbox", "--sm-disable", "--startup", "xprop -root -f READY 8s -set READY yes");
await eventually(() => assert.match(String(run("xprop", "-root", "READY")), /yes/));
start("xcompmgr", "-n");
await eventually(() => assert.ok(screenshot()[0] > 100, "The compositor paints the desktop grey"));

// The lamp adds to the red channel alone, and Cesium draws a green marker on blue.
const lamp = { name: "lamp", position: SITE, size: 6, color: "#ff0000", blend: "additive", lifetime: 80_000 };
const scene = { terrain: { dem: `${ROOT}data/volcano.tif`, size: 1000 }, epoch: "2026-06-01T02:59:00Z", gravity: 0 };
const file = path.join(folder, "lamp.json");
writeFileSync(file, JSON.stringify({ ...scene, emitters: [{ ...lamp, bursts: [{ time: 0, count: 1 }] }] }));
const overlay = start(LAPILLI, "overlay", file, "--port", "0", "--hide-after", "1000");
const url = `${await firstLine(overlay)}/v1/scenes/lamp`;

browser = await openBrowser({ "/page/": `${ROOT}tests/web/page` }, { driver: "gl" });
const page = await browser.page("/page/index.html", { viewport: null });
await page.evaluate(
  async ([url, { lon, lat, height }]) => {
    const { Cesium, makeWidget } = await import("/page/cesium_world.js");
    const { bridge } = await import("/lapilli/desktop.js");
    document.title = "Globe";
    const widget = makeWidget({ useDefaultRenderLoop: true, requestRenderMode: true, terrainProvider: undefined });
    const { container, scene, camera } = widget;
    Object.assign(container.style, { position: "fixed", inset: "20px 10px 30px 60px", width: "", height: "" });
    scene.backgroundColor = Cesium.Color.NAVY;
    const markers = scene.primitives.add(new Cesium.PointPrimitiveCollection());
    const marker = markers.add({ id: "marker", pixelSize: 9, color: Cesium.Color.LIME });
    window.aim = (exaggeration) => {
      scene.verticalExaggeration = exaggeration;
      marker.position = Cesium.Cartesian3.fromDegrees(lon, lat, height * exaggeration);
      // From one side, so that an error of scale would show too.
      const destination = Cesium.Cartesian3.fromDegrees(lon - 0.0002, lat - 0.001, height * exaggeration + 12);
      camera.setView({ destination, orientation: { heading: 0, pitch: 0, roll: 0 } });
    };
    aim(1);
    new Cesium.ScreenSpaceEventHandler(scene.canvas).setInputAction(({ position }) => {
      window.picked = scene.pick(position)?.id;
    }, Cesium.ScreenSpaceEventType.LEFT_CLICK);
    Object.assign(window, { widget, link: await bridge(widget, url) });
  },
  [url, SITE],
);
const globe = await eventually(() => xdo("search", "--onlyvisible", "--name", "^Globe"));

/** The centre of a channel's light on Cesium's canvas, which is told from the rest of the desktop by its navy. */
function lightOf(pixels, channel) {
  const isNavy = (at) => pixels[at] === 0 && pixels[at + 1] === 0 && pixels[at + 2] === 128;
  const light = { x: 0, y: 0, sum: 0 };
  for (let y = 0; y < HEIGHT; y++) {
    const navy = Array.from({ length: WIDTH }, (_, x) => isNavy(3 * (y * WIDTH + x)));
    for (let x = navy.indexOf(true), last = navy.lastIndexOf(true); x < last; x++) {
      const value = pixels[3 * (y * WIDTH + x) + channel];
      Object.assign(light, { x: light.x + value * x, y: light.y + value * y, sum: light.sum + value });
    }
  }
  return { x: light.x / light.sum, y: light.y / light.sum, sum: light.sum };
}

/** Waits for the lamp to lie on the marker, somewhere other than at `before`. */
async function locked(context, before) {
  await page.evaluate(() => link.settled());
  return eventually(() => {
    const pixels = screenshot();
    const [red, green] = [lightOf(pixels, 0), lightOf(pixels, 1)];
    assert.ok(red.sum > 10_000 && green.sum > 10_000, "Both show");
    assert.ok(!before || Math.hypot(green.x - before.x, green.y - before.y) > 5, "The marker has moved");
    const distance = Math.hypot(red.x - green.x, red.y - green.y);
    assert.ok(distance < 1.5, `The lamp is ${distance} px from the marker`);
    context.diagnostic(`${distance.toFixed(2)} px apart`);
    return green;
  });
}

async function placeWindow(x, y, width, height) {
  xdo("windowsize", globe, width, height, "windowmove", globe, x, y);
  await eventually(() => assert.match(xdo("getwindowgeometry", globe), new RegExp(`${width}x${height}`)));
}

let marker;

test("a particle stays on Cesium's marker as the browser's window moves and resizes", async (context) => {
  xdo("mousemove", WIDTH - 1, HEIGHT - 1);
  for (const rectangle of [
    [30, 20, 620, 480],
    [250, 170, 620, 480],
    [90, 60, 860, 640],
  ]) {
    await placeWindow(...rectangle);
    marker = await locked(context, marker);
  }
});

test("a click goes through the particle to Cesium, which keeps the focus", async (context) => {
  xdo("mousemove", Math.round(marker.x), Math.round(marker.y), "click", 1);
  await page.waitForFunction(() => window.picked === "marker");
  assert.equal(xdo("getactivewindow"), globe);
  await locked(context);
});

test("it follows the page's zoom, and a canvas that is partly out of view", async (context) => {
  xdo("key", "ctrl+plus", "ctrl+plus");
  await page.waitForFunction(() => devicePixelRatio === 1.25);
  marker = await locked(context);
  await page.evaluate(() => (widget.container.style.top = "-150px"));
  marker = await locked(context, marker);
});

test("it follows vertical exaggeration", async (context) => {
  await page.evaluate(() => {
    widget.container.style.top = "0";
    aim(3);
  });
  await locked(context, marker);
});

test("beside a panel, the pointer tells it where the page is", async (context) => {
  // A page that takes its window to be 100 px wider than it is guesses wrong, as it would beside a side panel.
  await page.evaluate(() => Object.defineProperty(window, "outerWidth", { value: outerWidth + 100 }));
  await page.evaluate(() => link.settled());
  await eventually(() => {
    const pixels = screenshot();
    assert.ok(Math.abs(lightOf(pixels, 0).x - lightOf(pixels, 1).x) > 20);
  });
  xdo("mousemove", 300, 300, "mousemove", 500, 320);
  await locked(context);
});

test("the page can end it", async () => {
  const exit = once(overlay, "exit");
  await page.evaluate(() => link.quit());
  assert.deepEqual(await exit, [0, null]);
  assert.deepEqual(page.messages, []);
});
