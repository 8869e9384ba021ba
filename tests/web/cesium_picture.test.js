// Where particles are drawn on a real Cesium, and what hides them.
import assert from "node:assert/strict";
import { test } from "node:test";

import { assertNear, openWorld, sharedWorld, takeMessage } from "./harness.js";

const page = await sharedWorld("cesium_world");

for (const options of [{ backend: "cpu" }, { backend: "mrt" }, { mode: "canvas" }]) {
  test(`stays on Cesium's marker during a flight and at 50 m, ${JSON.stringify(options)}`, async () => {
    const misses = await page.evaluate(async (options) => {
      const widget = makeWidget();
      addMarker(widget, [0, 0, 1230]);
      const layer = await overlay(widget, lamp({ ...SITE, height: 1230 }, 1), options);
      const misses = [];
      for (let step = 0; step < 8; step++) {
        const [range, turn] = [50 * 3 ** (7 - step), step * 0.9];
        layer.emitter("lamp").clear();
        layer.emitter("lamp").set({ size: range / 15 });
        layer.emitter("lamp").burst(1);
        look(widget, [range * Math.sin(turn), range * Math.cos(turn), 1230 + range / 3], [range / 7, 0, 1230]);
        misses.push(missOf(shoot(widget)));
      }
      return misses;
    }, options);
    assertNear(Math.max(...misses), 0, 0.5, `The worst of ${misses}`);
  });
}

test("does not jitter 2 m from the camera", async () => {
  const xs = await page.evaluate(async () => {
    const widget = makeWidget();
    await overlay(widget, lamp({ ...SITE, height: 1230 }, 0.2));
    return Array.from({ length: 8 }, (_, step) => {
      look(widget, [step / 1000, -2, 1230], [step / 1000, 0, 1230]);
      return spotOf(shoot(widget), 0).x;
    });
  });
  // The view is 60 degrees across 200 pixels.
  const pixelsAStep = (100 / Math.tan(Math.PI / 6)) * (0.001 / 2);
  xs.forEach((x, step) => assertNear(x, 100 - step * pixelsAStep, 0.1, `Step ${step}`));
});

for (const backend of ["cpu", "mrt", "feedback"]) {
  test(`a 3D Tiles box hides what is behind it and not what is in front, on ${backend}`, async () => {
    const results = await page.evaluate(async (backend) => {
      const widget = makeWidget({ msaaSamples: backend === "cpu" ? 1 : 4 });
      const { scene, camera } = widget;
      look(widget, [0, -200, 1300], [0, 0, 1300]);
      const box = await addTilesBox(widget, [0, 0, 1300], 30);
      let picks = false;
      scene.postRender.addEventListener(() => picks && scene.pick(new Cesium.Cartesian2(2, 2)));
      const [behind, inFront] = await Promise.all(
        [25, -25].map((north) => overlay(widget, lamp({ ...lonLatAt(0, north), height: 1300 }, 10), { backend })),
      );
      const redOfOnly = (layer) => {
        [behind.show, inFront.show] = [layer === behind, layer === inFront];
        return redOf(shoot(widget));
      };
      const results = {};
      const measure = (name) => {
        box.show = false;
        const bare = [redOfOnly(behind), redOfOnly(inFront)];
        box.show = true;
        results[name] = { bare, behind: redOfOnly(behind) / bare[0], inFront: redOfOnly(inFront) / bare[1] };
      };
      measure("logarithmic depth");
      picks = true;
      measure("after a pick");
      picks = false;
      scene.logarithmicDepthBuffer = false;
      measure("plain depth");
      // Something near the eye puts the box in the second frustum.
      scene.farToNearRatio = 20;
      const marker = addMarker(widget, [1, -197, 1300]);
      measure("several frustums");
      marker.show = false;
      camera.switchToOrthographicFrustum();
      camera.frustum.width = 200;
      measure("orthographic");
      return results;
    }, backend);
    for (const [name, { bare, behind, inFront }] of Object.entries(results)) {
      assert.ok(Math.min(...bare) > 5, `${name}: ${bare}`);
      assert.equal(behind, 0, name);
      assertNear(inFront, 1, 0.01, name);
    }
  });
}

test("what rests on the globe shows, whether or not Cesium tests against its terrain", async () => {
  const [bare, ...withGlobe] = await page.evaluate(async () => {
    const widget = makeWidget();
    const { globe } = widget.scene;
    look(widget, [0, -150, 1400], [0, 0, 1200]);
    addMarker(widget, [60, 0, 1230]);
    const layer = await overlay(widget, { ...spray({ stop: 0.1, lifetime: 60 }), epoch: "2026-06-01 03:00:00Z" });
    const reds = [redOf(await settledAt(widget, layer, 30))];
    Object.assign(globe, { show: true, baseColor: Cesium.Color.BLUE, showGroundAtmosphere: false });
    widget.scene.fog.enabled = false;
    for (globe.depthTestAgainstTerrain of [false, true]) {
      await renderUntil(widget, () => globe.tilesLoaded && spotOf(shoot(widget), 2).sum > 1e4);
      reds.push(redOf(shoot(widget)));
    }
    return reds;
  });
  assert.ok(bare > 5);
  for (const red of withGlobe) assertNear(red / bare, 1, 0.05);
});

test("is clear behind the hill, behind the camera and from the far side of the globe", async () => {
  const reds = await page.evaluate(async () => {
    const widget = makeWidget();
    await overlay(widget, lamp({ ...lonLatAt(0, 900), above_ground: 20 }, 100));
    const from = (eye, target) => (look(widget, eye, target), redOf(shoot(widget)));
    const reds = [
      from([0, 2400, 900], [0, 900, 860]),
      from([0, -1500, 900], [0, 900, 860]),
      from([0, 2400, 900], [0, 3000, 900]),
    ];
    widget.camera.setView({ destination: Cesium.Cartesian3.fromDegrees(SITE.lon - 180, -SITE.lat, 1e6) });
    await overlay(widget, lamp({ ...SITE, above_ground: 20 }, 1e5));
    return [...reds, redOf(shoot(widget))];
  });
  assert.ok(reds[0] > 10);
  assert.deepEqual(reds.slice(1), [0, 0, 0]);
});

test("follows exaggeration, Columbus view and 2D", async () => {
  const misses = await page.evaluate(async () => {
    const widget = makeWidget();
    const { scene } = widget;
    const place = lonLatAt(300, 200);
    const height = hillHeight(place.lon, place.lat) + 10;
    const marker = addMarker(widget, [300, 200, height]);
    await overlay(widget, { ...lamp({ ...place, above_ground: 10 }, 30), origin: { ...SITE, height: 0 } });
    const missAt = (drawn) => {
      marker.position = pointAt([300, 200, drawn]);
      look(widget, [500, 600, drawn + 300], [330, 200, drawn]);
      if (scene.mode === Cesium.SceneMode.SCENE2D) widget.camera.setView({ destination: pointAt([350, 250, 500]) });
      return missOf(shoot(widget));
    };
    Object.assign(scene, { verticalExaggeration: 3, verticalExaggerationRelativeHeight: 500 });
    const misses = { exaggerated: missAt((height - 500) * 3 + 500) };
    scene.morphToColumbusView(0);
    misses.exaggeratedColumbus = missAt((height - 500) * 3 + 500);
    scene.verticalExaggeration = 1;
    misses.columbus = missAt(height);
    scene.morphTo2D(0);
    misses.flat = missAt(height);
    return misses;
  });
  for (const [name, miss] of Object.entries(misses)) assertNear(miss, 0, 0.5, name);
});

for (const deviceScaleFactor of [1, 1.25, 2]) {
  test(`a canvas follows a resized, offset and scrolled container at pixel ratio ${deviceScaleFactor}`, async () => {
    const own = await openWorld("cesium_world", { deviceScaleFactor });
    await own.evaluate(async () => {
      window.widget = makeWidget({ useBrowserRecommendedResolution: false });
      addMarker(widget, [15, 0, 1215]);
      await overlay(widget, lamp({ ...lonLatAt(15, 0), height: 1215 }, 4), { mode: "canvas" });
      shoot(widget);
      Object.assign(widget.container.style, { width: "261.5px", height: "183px", margin: "137px 0 900px 45px" });
      scrollTo(0, 100);
      shoot(widget);
    });
    const png = [...(await own.screenshot())];
    const miss = await own.evaluate(
      async (png) => missOf(pictureOf(await createImageBitmap(new Blob([Uint8Array.from(png)])))),
      png,
    );
    assertNear(miss, 0, 1, "The miss");

    const heading = () => own.evaluate(() => (shoot(widget), String(widget.camera.viewMatrix)));
    const before = await heading();
    await own.mouse.move(150, 180);
    await own.mouse.down();
    await own.mouse.move(220, 180, { steps: 2 });
    assert.notEqual(await heading(), before, "Cesium gets the drag.");
    assert.deepEqual(own.messages, []);
    await own.close();
  });
}

test("gives the same picture without float blending, and takes feedback without float targets", async () => {
  const result = await page.evaluate(async () => {
    const run = async (backend, ...missing) => {
      const widget = makeWidget();
      hideExtensions(widget.canvas.getContext("webgl2"), ...missing);
      const layer = await overlay(widget, spray({ rate: 200 }), { backend });
      return { red: redOf(await settledAt(widget, layer, 1)), backend: layer.stats.backend };
    };
    return {
      full: await run("mrt"),
      half: await run("mrt", "EXT_float_blend", "OES_texture_float_linear"),
      // With its name hidden, the driver passes for a GPU.
      gpu: await run("auto", "WEBGL_debug_renderer_info"),
      none: await run("auto", "WEBGL_debug_renderer_info", "EXT_color_buffer_float"),
      software: await run("auto"),
      refusal: await refusalOf(() => run("mrt", "EXT_color_buffer_float")),
    };
  });
  assert.ok(result.full.red > 100);
  assertNear(result.half.red / result.full.red, 1, 0.01);
  assertNear(result.none.red / result.full.red, 1, 0.05);
  assert.deepEqual([result.gpu.backend, result.none.backend, result.software.backend], ["mrt", "feedback", "cpu"]);
  assert.match(result.refusal, /float textures/);
});

test("falls back to a canvas where Cesium has no WebGL 2 or other internals", async () => {
  await page.evaluate(async () => {
    window.old = makeWidget({ contextOptions: { requestWebgl1: true } });
    await pause(100);
  });
  // Cesium's own start on WebGL 1 causes this.
  takeMessage(page, /INVALID_ENUM/);
  const results = await page.evaluate(async () => {
    const changed = makeWidget();
    Object.defineProperty(changed.scene, "opaqueFrustumNearOffset", { value: undefined });
    const results = [];
    for (const widget of [old, changed]) {
      const layer = await overlay(widget, spray());
      results.push([layer.stats.mode, redOf(await settledAt(widget, layer, 1)) > 100]);
      layer.destroy();
    }
    return results;
  });
  for (const result of results) {
    assert.deepEqual(result, ["canvas", true]);
    takeMessage(page, /Mode "canvas" is used/);
  }
});
