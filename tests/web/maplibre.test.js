import assert from "node:assert/strict";
import { test } from "node:test";

import { ROOT } from "./browser.js";
import { assertNear, lapilli, sharedWorld, takeMessage } from "./harness.js";

const page = await sharedWorld("maplibre_world");

// A globe turns into mercator between zooms 11 and 12.
for (const [projection, zoom, exaggeration, options] of [
  ["mercator", 16, 1, { backend: "cpu" }],
  ["mercator", 15, 2, { backend: "mrt" }],
  ["mercator", 16, 1, { mode: "canvas" }],
  ["vertical-perspective", 15, 1.5, {}],
  ["globe", 11.5, 1, {}],
]) {
  test(`stands on MapLibre's marker: ${projection}, zoom ${zoom}, exaggeration ${exaggeration}, ${JSON.stringify(options)}`, async () => {
    const misses = await page.evaluate(
      async ([projection, zoom, exaggeration, options]) => {
        const map = makeMap(styleOf({ projection, exaggeration }), { zoom });
        const metresAPixel = 63_800 / 2 ** zoom;
        const place = lonLatAt(25 * metresAPixel, -10 * metresAPixel);
        await overlay(map, lamp(place, 12 * metresAPixel), { ...options, clock: () => 1 });
        // On a globe, a software driver's sines put MapLibre's own circles pixels away from where it projects them.
        if (projection === "mercator") addMarker(map, place);
        const misses = [];
        for (const bearing of [0, -70]) {
          const picture = await shoot(map.jumpTo({ bearing, pitch: 40 }));
          misses.push(projection === "mercator" ? missOf(picture) : map.project(place).dist(spotOf(picture, 0)));
        }
        return misses;
      },
      [projection, zoom, exaggeration, options],
    );
    assertNear(Math.max(...misses), 0, 0.5, `The worse of ${misses}`);
  });
}

test("follows a terrain that is dropped while its source loads", async () => {
  const heights = await page.evaluate(async () => {
    const { terrain, ...style } = styleOf();
    const map = makeMap(style);
    const layer = await overlay(map, spray(), { clock: () => 0 });
    const source = map.getSource(terrain.source);
    source.loaded = () => false;
    map.setTerrain(terrain);
    await new Promise((resolve) => setTimeout(resolve, 100));
    map.setTerrain(null);
    delete source.loaded;
    await layer.settled();
    return [layer.groundAt(SITE.lon, SITE.lat), hillHeight(SITE.lon, SITE.lat)];
  });
  assert.ok(heights[1] > 1);
  assertNear(heights[0], 0, 0.01);
});

test("samples the terrain's tiles whatever the zoom, also when it is set later", async () => {
  const { before, worst } = await page.evaluate(async () => {
    const { terrain, ...style } = styleOf({ tileSize: 128 });
    const map = makeMap(style, { zoom: 2, center: [0, 0] });
    const layer = await overlay(map, spray(), { clock: () => 0 });
    const before = layer.groundAt(SITE.lon, SITE.lat);
    map.setTerrain(terrain);
    await layer.settled();
    const places = Array.from({ length: 400 }, (_, i) => lonLatAt(2 * i * Math.sin(i), 2 * i * Math.cos(i)));
    return {
      before,
      worst: Math.max(...places.map(({ lon, lat }) => Math.abs(layer.groundAt(lon, lat) - hillHeight(lon, lat)))),
    };
  });
  assertNear(before, 0, 0.01);
  assertNear(worst, 0, 0.1, "The worst error");
});

for (const backend of ["cpu", "mrt"]) {
  test(`an extruded building hides what is behind it and not what is in front, on ${backend}`, async () => {
    const shares = await page.evaluate(async (backend) => {
      const map = makeMap(styleOf(), {
        zoom: 16,
        pitch: 75,
        canvasContextAttributes: { antialias: backend === "mrt" },
      });
      const lampAt = (north) => lamp({ ...lonLatAt(0, north), above_ground: 10 }, 10);
      const layer = await overlay(map, lampAt(0), { backend, clock: () => 1 });
      const redAt = async (north) => (await layer.setScene(lampAt(north)), redOf(await shoot(map)));
      const bare = [await redAt(18), await redAt(-18)];
      const ring = [
        [-20, -10],
        [20, -10],
        [20, 10],
        [-20, 10],
        [-20, -10],
      ].map((corner) => Object.values(lonLatAt(...corner)));
      const paint = { "fill-extrusion-color": "#000", "fill-extrusion-height": 40 };
      addLayer(map, { type: "Polygon", coordinates: [ring] }, { id: "house", type: "fill-extrusion", paint });
      const reds = [await redAt(18), await redAt(-18)];
      layer.show = false;
      const house = redOf(await shoot(map));
      return reds.map((red, i) => (red - house) / bare[i]);
    }, backend);
    assert.equal(shares[0], 0);
    assertNear(shares[1], 1, 0.01);
  });
}

test("takes the geoid off a baked heightfield", async () => {
  lapilli("bake", `${ROOT}data/volcano.tif`, "-o", "volcano.tif", "--size", "200");
  const { drawn, expected } = await page.evaluate(async () => {
    const place = { lon: 14.3973, lat: 39.2528 };
    const { terrain, ...style } = styleOf();
    const map = makeMap(style, { center: place, zoom: 12, pitch: 60 });
    const scene = { ...lamp({ ...place, above_ground: 5 }, 200), terrain: { heightfield: "/files/volcano.tif" } };
    const layer = await overlay(map, scene, { clock: () => 1 });
    await layer.settled();
    const drawn = spotOf(await shoot(map), 0);
    layer.destroy();
    // The demo volcano's crater floor is 851 m above the sea, which is 46 m above the ellipsoid there.
    const { y } = map.project(place);
    const [metresAPixel, distance] = [(40_030_229 * Math.cos((place.lat * Math.PI) / 180)) / 512 / 2 ** 12, 1.5 * 150];
    const up = 856 / metresAPixel;
    return { drawn, expected: y - (distance * up * Math.sin(Math.PI / 3)) / (distance - up * Math.cos(Math.PI / 3)) };
  });
  assertNear(drawn.y, expected, 0.5);
  takeMessage(page, /heightfield lies 8\d\d.\d m above/);
});

test("plays by the wall clock, and outlives a new style and a lost context", async () => {
  const result = await page.evaluate(async () => {
    const map = makeMap(styleOf(), { zoom: 17 });
    const running = await overlay(map, spray({ rate: 100 }));
    while (running.stats.alive < 20) await pause(20);
    running.destroy();

    const layer = await overlay(map, spray(), { clock: () => new Date("2026-01-01T00:00:02Z"), id: "ash" });
    await layer.setScene({ ...spray(), epoch: "2026-01-01T01:00+01" });
    const red = async () => (await shoot(map), await layer.settled(), redOf(await shoot(map)));
    const reds = [await red()];
    await Promise.all([map.once("style.load"), map.setStyle(styleOf(), { diff: false })]);
    reds.push(await red());
    // After a restore, MapLibre may drape its terrain in a stale texture, with or without a layer.
    map.setTerrain(null);
    reds.push(await red());
    await loseAndRestore(map.getCanvas());
    reds.push(await red());
    const [layers, { alive }] = [map.getLayersOrder(), layer.stats];
    destroyHosts();
    return { reds, layers, alive, destroyed: layer.isDestroyed() };
  });
  const [first, restyled, flat, restored] = result.reds;
  assert.ok(first > 50 && flat > 50);
  assertNear(restyled / first, 1, 0.001);
  assertNear(restored / flat, 1, 0.001);
  assert.deepEqual([result.layers, result.alive, result.destroyed], [["ground", "ash"], 2001, true]);
  takeMessage(page, /Custom layer with id 'ash' cannot be restored/);
});
