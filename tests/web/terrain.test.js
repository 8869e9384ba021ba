// The ground: sampled from Cesium's providers, or baked by the native command.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { test } from "node:test";

import { ROOT } from "./browser.js";
import { assertNear, files, lapilli, sharedWorld, takeMessage } from "./harness.js";

const page = await sharedWorld("cesium_world");

mkdirSync(`${files}/baked`);
lapilli("bake", `${ROOT}data/volcano.tif`, "-o", "baked/the volcano.tif", "--size", "2000");
const CRATER = { lon: 14.3973, lat: 39.2528 };
const eruption = {
  seed: 5,
  terrain: { heightfield: "the volcano.tif" },
  emitters: [{ name: "vent", preset: "eruption", position: CRATER, rate: 100, speed: [20, 70] }],
};

for (const [kind, tolerance] of [
  ["heightmapTerrain", 0.05],
  ["meshTerrain", 0.4],
]) {
  test(`samples a ${kind} whatever the camera does, with progress`, async () => {
    const { worst, progress } = await page.evaluate(async (kind) => {
      const widget = makeWidget({ terrainProvider: kind === "meshTerrain" ? meshTerrain(15) : heightmapTerrain() });
      look(widget, [0, 0, 2e7], [0, 1, 0]);
      const progress = [];
      const layer = await overlay(widget, spray({ speed: 60, lifetime: 20 }), {
        onProgress: (share) => progress.push(share),
      });
      const errors = Array.from({ length: 400 }, (_, i) => {
        const { lon, lat } = lonLatAt(2 * i * Math.sin(i), 2 * i * Math.cos(i));
        return Math.abs(layer.groundAt(lon, lat) - hillHeight(lon, lat));
      });
      return { worst: Math.max(...errors), progress };
    }, kind);
    assertNear(worst, 0, tolerance, "The worst error");
    assert.deepEqual(
      progress,
      progress.toSorted((a, b) => a - b),
    );
    assert.equal(progress.at(-1), 1);
  });
}

test("samples more ground for a new emitter, and all of it again for a new provider", async () => {
  const result = await page.evaluate(async () => {
    const widget = makeWidget();
    const layer = await overlay(widget, {});
    const far = lonLatAt(20_000, 0);
    const heights = [];
    for (const act of [
      () => undefined,
      () => layer.addEmitter(spray().emitters[0]),
      () => layer.addEmitter({ name: "far", position: far, rate: 10 }).burst(7),
      () => (widget.scene.terrainProvider = heightmapTerrain(() => -30)),
    ]) {
      act();
      await layer.settled();
      heights.push([SITE, far].map(({ lon, lat }) => layer.groundAt(lon, lat)?.toFixed(1)).join());
    }
    return { heights, far: layer.particles(0.05).filter(({ emitter }) => emitter === "far").length };
  });
  assert.deepEqual(result, { heights: [",", "1200.0,", "1200.0,800.0", "-30.0,-30.0"], far: 8 });
});

test("takes a missing tile's parent, but not for one that the server fails to send", async () => {
  const { height, refusals } = await page.evaluate(async () => {
    const failing = (statusCode) => {
      const provider = heightmapTerrain();
      const request = provider.requestTileGeometry.bind(provider);
      provider.requestTileGeometry = (x, y, level) =>
        level > 14 ? Promise.reject({ statusCode }) : request(x, y, level);
      return overlay(makeWidget({ terrainProvider: provider }), spray());
    };
    const refusals = await Promise.all([401, 429, 503].map((status) => refusalOf(() => failing(status))));
    return { height: (await failing(404)).groundAt(SITE.lon, SITE.lat), refusals };
  });
  assertNear(height, 1200, 0.3);
  for (const refusal of refusals) assert.match(refusal, /terrain tile .* cannot be loaded.*(401|429|503)/);
});

test("an edit that fails on new ground is undone alone, and the next bad one throws", async () => {
  const result = await page.evaluate(async () => {
    const layer = await overlay(makeWidget(), spray());
    const buryAt = (east, name = "buried") => layer.addEmitter({ name, position: { ...lonLatAt(east, 0), height: 0 } });
    buryAt(20_000);
    buryAt(20_001, "second");
    layer.emitter("vent").stop();
    layer.emitter("vent").burst(7);
    const refusals = [
      await refusalOf(() => layer.settled()),
      await refusalOf(() => layer.emitter("vent").set({ position: { ...SITE, height: 0 } })),
    ];
    const kept = [layer.scene.emitters.length, layer.particles(1).length];
    buryAt(-40_000);
    await layer.setScene(spray({ rate: 3 }));
    return { refusals, kept, replaced: layer.particles(0.9).length };
  });
  for (const refusal of result.refusals) assert.match(refusal, /underground/);
  assert.deepEqual([result.kept, result.replaced], [[1, 7], 3]);
  for (let buried = 0; buried < 3; buried++) takeMessage(page, /underground/);
});

test("a scene whose ground is loading does not take the origin of the last", async () => {
  const origins = await page.evaluate(async () => {
    const origins = [];
    let layer = undefined;
    layer = await overlay(makeWidget(), spray(), { onProgress: () => layer && origins.push("origin" in layer.scene) });
    await layer.setScene(spray({ position: lonLatAt(30_000, 0) }));
    return origins;
  });
  assert.deepEqual([...new Set(origins)], [false]);
});

test("samples a provider that comes late once, and tries again after a failure", async () => {
  const result = await page.evaluate(async () => {
    const widget = makeWidget();
    widget.scene.globe.terrainProvider = undefined;
    const progress = [];
    const added = overlay(widget, spray(), { onProgress: (share) => progress.push(share) });
    await pause(500);
    widget.scene.terrainProvider = heightmapTerrain();
    const layer = await added;
    const rises = progress.every((share, i) => share >= (progress[i - 1] ?? 0));

    const flaky = heightmapTerrain(() => 50);
    flaky.requestTileGeometry = () => Promise.reject({ statusCode: 503 });
    widget.scene.terrainProvider = flaky;
    const refusal = await refusalOf(() => layer.settled());
    delete flaky.requestTileGeometry;
    await layer.settled();
    return { rises, refusal, height: layer.groundAt(SITE.lon, SITE.lat) };
  });
  assert.ok(result.rises);
  assert.match(result.refusal, /503/);
  assertNear(result.height, 50, 0.01);
  takeMessage(page, /503/);
});

test("a copy of the scene keeps its origin when the first emitter is gone", async () => {
  const [own, copied] = await page.evaluate(async () => {
    const scene = spray();
    scene.emitters.push({ name: "local", position: { enu: [30, 0, 20] }, rate: 5 });
    const layer = await overlay(makeWidget(), scene);
    layer.emitter("vent").remove();
    return [layer, await overlay(makeWidget(), layer.scene)].map((one) => one.particles(0.5));
  });
  assert.equal(own.length, 3);
  assert.deepEqual(copied, own);
});

for (const origin of [undefined, { lon: 14.4, lat: 39.25, height: 100 }]) {
  test(`has the same particles as the native cpu back end, ${origin ? "about another origin" : "from a URL"}`, async () => {
    writeFileSync(`${files}/baked/scene.json`, `\uFEFF// As typed.\r\n${JSON.stringify({ ...eruption, origin })}`);
    lapilli("simulate", "baked/scene.json", "--until", "30.01", "--particles", "native.csv", "--backend", "cpu");
    const native = readFileSync(`${files}/native.csv`, "utf8")
      .trim()
      .split(/\r?\n/)
      .slice(1)
      .map((row) => row.split(","));
    const particles = await page.evaluate(async () => {
      const layer = await overlay(makeWidget(), "/files/baked/scene.json");
      await layer.settled();
      return layer.particles(30.01);
    });
    takeMessage(page, /heightfield lies/);
    assert.deepEqual(
      particles.map(({ id, state }) => `${id} ${state}`),
      native.map((row) => `${row[1]} ${row[9]}`),
    );
    assert.equal(new Set(particles.map(({ state }) => state)).size, 3);
    particles.forEach(({ id, position, velocity }, i) =>
      [...position, ...velocity].forEach((value, k) =>
        assertNear(value, Number(native[i][2 + k]), 1e-4, `Particle ${id}`),
      ),
    );
  });
}

test("warns, with the offset, where a heightfield given as bytes and the host disagree", async () => {
  const run = (offset) =>
    page.evaluate(
      async ({ scene, offset }) => {
        const heightfield = new Uint8Array(await (await fetch("/files/baked/the volcano.tif")).arrayBuffer());
        const widget = makeWidget({ terrainProvider: meshTerrain(0) });
        window.baked ??= await overlay(widget, { ...scene, terrain: { heightfield } });
        await window.baked.settled().catch(() => undefined);
        const terrainProvider = heightmapTerrain((lon, lat) => (baked.groundAt(lon, lat) ?? 0) + offset);
        await (await overlay(makeWidget({ terrainProvider }), { ...scene, terrain: { heightfield } })).settled();
      },
      { scene: eruption, offset },
    );
  await run(0);
  takeMessage(page, /heightfield lies/);
  assert.deepEqual(page.messages, []);
  await run(42);
  assertNear(Number(/lies ([\d.]+) m below/.exec(takeMessage(page, /sink/))[1]), 42, 0.5);
});

test("reads a heightfield that a GIS has compressed", async () => {
  execFileSync("gdal_translate", ["-co", "COMPRESS=DEFLATE", "baked/the volcano.tif", "packed.tif"], { cwd: files });
  const heights = await page.evaluate(async (scene) => {
    const { lon, lat } = scene.emitters[0].position;
    const groundIn = async (heightfield) => {
      const layer = await overlay(makeWidget(), { ...scene, terrain: { heightfield } });
      await layer.settled();
      return layer.groundAt(lon, lat);
    };
    return [await groundIn("/files/packed.tif"), await groundIn("/files/baked/the volcano.tif")];
  }, eruption);
  heights.forEach(() => takeMessage(page, /heightfield lies/));
  assert.ok(heights[1] > 800);
  assert.equal(heights[0], heights[1]);
});

test("says what is wrong with a heightfield", async () => {
  writeFileSync(`${files}/dem.tif`, readFileSync(`${ROOT}data/volcano.tif`));
  writeFileSync(`${files}/cut.tif`, readFileSync(`${files}/baked/the volcano.tif`).subarray(0, 50_000));
  const refusals = await page.evaluate(async (scene) => {
    const widget = makeWidget();
    const names = ["/files/dem.tif", "/files/cut.tif", "/page/index.html", "/files/none.tif"];
    return Promise.all(
      names.map((heightfield) => refusalOf(() => overlay(widget, { ...scene, terrain: { heightfield } }))),
    );
  }, eruption);
  [/dem.tif: .*lapilli bake/, /cut.tif: .*damaged/, /index.html: .*no GeoTIFF/, /none.tif: .*404/].forEach((cause, i) =>
    assert.match(refusals[i], cause),
  );
  takeMessage(page, /404/);
});
