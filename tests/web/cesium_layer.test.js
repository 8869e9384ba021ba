// A layer's clock, live edits and manners towards its host.
import assert from "node:assert/strict";
import { test } from "node:test";

import { assertNear, sharedWorld, takeMessage } from "./harness.js";

const page = await sharedWorld("cesium_world");

for (const backend of ["cpu", "mrt", "feedback"]) {
  test(`gives the same picture after scrubbing away and back, on ${backend}`, async () => {
    const result = await page.evaluate(async (backend) => {
      const widget = makeWidget();
      const layer = await overlay(widget, spray({ rate: 400, lifetime: 2.5 }), { backend, stepBudget: 50_000 });
      const first = await settledAt(widget, layer, 7.31);
      const visits = [86400, 3, 2.9, 2.8, -5].map((time) => {
        setTime(widget, time);
        return { drawn: redOf(shoot(widget)) > 20, thinning: layer.stats.thinning };
      });
      setTime(widget, 7.31);
      let frames = 0;
      for (; frames === 0 || layer.stats.thinning !== 1; frames++) shoot(widget);
      return { visits, frames, same: samePicture(first, shoot(widget)), alive: layer.stats.alive };
    }, backend);
    assert.deepEqual(result.visits, [...Array(4).fill({ drawn: true, thinning: 4 }), { drawn: false, thinning: 1 }]);
    assert.ok(result.frames > 1 && result.same);
    assert.equal(result.alive, 1000);
  });

  test(`leaves the GL state as it was, also after an error, on ${backend}`, async () => {
    const result = await page.evaluate(async (backend) => {
      const widget = makeWidget();
      const gl = widget.canvas.getContext("webgl2");
      addMarker(widget, [0, 0, 1210]);
      const changes = [];
      let check;
      const begin = () => {
        const [tidy, changed] = [disturb(gl), watchState(gl)];
        check = () => (changes.push(...changed()), tidy());
      };
      const watched = async (work) => (begin(), await refusalOf(work).finally(check));
      let layer;
      await watched(async () => (layer = await overlay(widget, spray({ rate: 100 }), { backend })));
      const calm = await settledAt(widget, layer, 1);
      layer.destroy();

      // Listeners run in the order added.
      widget.scene.postRender.addEventListener(begin);
      layer = await overlay(widget, { ...spray({ rate: 100 }), epoch: "2026-06-01T03:00:00Z" }, { backend });
      widget.scene.postRender.addEventListener(() => check());
      const same = samePicture(calm, await settledAt(widget, layer, 1));
      const refusals = [
        await watched(() => layer.emitter("vent").burst(5000)),
        await watched(() => layer.stats.alive),
        await watched(() => layer.emitter("vent").set({ position: { ...SITE, height: 0 } })),
      ];
      setTime(widget, 1e12);
      shoot(widget);
      refusals.push(await watched(() => layer.destroy()));
      return { changes, same, refusals, error: gl.getError() };
    }, backend);
    assert.deepEqual([result.changes, result.same, result.error], [[], true, 0]);
    assert.deepEqual(
      result.refusals.map((refusal) => /underground|not refused/.exec(refusal)?.[0]),
      ["not refused", "not refused", "underground", "not refused"],
    );
    takeMessage(page, /The time .* is not within/);
  });

  test(`allocates nothing for 100 bursts, and leaks nothing in 20 layers, on ${backend}`, async () => {
    const result = await page.evaluate(async (backend) => {
      const widget = makeWidget({ terrainProvider: new Cesium.EllipsoidTerrainProvider() });
      look(widget, [0, -60, 15], [0, 0, 5]);
      shoot(widget);
      const { scene } = widget;
      const listeners = () =>
        [scene.preUpdate, scene.postRender, scene.terrainProviderChanged].map((event) => event.numberOfListeners);
      const before = listeners();
      const objects = watchObjects(widget.canvas.getContext("webgl2"));
      const small = spray({ rate: 0, lifetime: 0.1, bursts: [{ time: 0, count: 10 }] });

      const layer = await overlay(widget, small, { backend });
      let madeWhenWarm;
      for (let burst = 0; burst < 110; burst++) {
        if (burst === 10) madeWhenWarm = objects.made;
        setTime(widget, burst / 30);
        layer.emitter("vent").burst(200);
        shoot(widget);
      }
      const madeSince = objects.made - madeWhenWarm;
      layer.destroy();

      for (let round = 0; round < 19; round++) {
        const another = await overlay(widget, small, {
          backend: round < 2 ? backend : "cpu",
          mode: round % 3 === 2 ? "canvas" : "scene",
        });
        shoot(widget);
        another.destroy();
      }
      const canvases = widget.container.querySelectorAll("canvas").length;
      return {
        madeWhenWarm,
        madeSince,
        live: objects.live.size,
        canvases,
        listeners: [before, listeners()],
        red: redOf(shoot(widget)),
      };
    }, backend);
    assert.ok(result.madeWhenWarm > 0);
    assert.deepEqual([result.madeSince, result.live, result.canvases, result.red], [0, 0, 1, 0]);
    assert.deepEqual(...result.listeners);
  });

  test(`a lost context is restored to the same state, on ${backend}`, async () => {
    const result = await page.evaluate(async (backend) => {
      const widget = makeWidget();
      const layer = await overlay(widget, spray({ rate: 100 }), { backend, mode: "canvas" });
      setTime(widget, 0.5);
      layer.emitter("vent").burst(300);
      const before = await settledAt(widget, layer, 1.5);
      await loseAndRestore(widget.container.querySelector(".lapilli-canvas"));
      return { red: redOf(before), same: samePicture(before, await settledAt(widget, layer, 1.5)) };
    }, backend);
    assert.ok(result.red > 100 && result.same);
  });
}

test("has 5,000 alive wherever the clock jumps, and counts from the epoch", async () => {
  const result = await page.evaluate(async () => {
    const widget = makeWidget();
    const layer = await overlay(widget, spray());
    const alive = [];
    for (const time of [10, 20, 86400, 6]) alive.push((await settledAt(widget, layer, time), layer.stats.alive));
    await layer.setScene({ ...spray(), epoch: "2026-06-01T05:00:04+02:00" });
    await layer.settled();
    return { alive, time: layer.time, later: layer.stats.alive };
  });
  assert.deepEqual(result, { alive: [5000, 5000, 5000, 5000], time: 2, later: 2001 });
});

test("stop, start, clear, burst, set and remove each do their own thing, and rewind", async () => {
  const result = await page.evaluate(async () => {
    const widget = makeWidget();
    const layer = await overlay(widget, spray());
    const vent = layer.emitter("vent");
    const alive = async (time) => (await settledAt(widget, layer, time), layer.stats.alive);
    const counts = [];
    for (const [time, act] of [
      [2, vent.stop],
      [4, vent.start],
      [6, vent.clear],
      [8, () => vent.burst(50_000)],
      [14, () => vent.set({ rate: 10 })],
    ]) {
      setTime(widget, time);
      act();
      counts.push(await alive(time + 0.9995));
    }
    const copy = await overlay(widget, { ...layer.scene, epoch: "2026-06-01T03:00:00Z" });
    const rewound = [await alive(3), copy.stats.alive];
    vent.remove();
    return { counts, rewound, removed: await alive(3), other: copy.stats.alive };
  });
  assert.deepEqual(result, {
    counts: [2000, 3000, 1000, 53_000, 4010],
    rewound: [2000, 2000],
    removed: 0,
    other: 2000,
  });
});

test("with a history, a long feed of edits stays short and shows the same particles", async () => {
  const [whole, short] = await page.evaluate(async () => {
    const widget = makeWidget();
    const layers = [];
    for (const history of [undefined, 20]) layers.push(await overlay(widget, spray({ rate: 10 }), { history }));
    for (let time = 1; time <= 600; time++) {
      setTime(widget, time);
      for (const layer of layers) layer.emitter("vent").set({ rate: 5 + (time % 7) });
    }
    return layers.map((layer) => ({
      kept: layer.scene.emitters[0].revisions.length,
      particles: [580, 600].map((time) => layer.particles(time)),
    }));
  });
  assert.equal(whole.kept, 600);
  assert.ok(short.kept < 400, `${short.kept} revisions`);
  assert.ok(whole.particles[0].length > 20);
  assert.deepEqual(short.particles, whole.particles);
});

test("emits given particles, whose impacts emit others", async () => {
  const counts = await page.evaluate(async () => {
    const widget = makeWidget();
    const scene = spray({ rate: 0, on_impact: { emit: "dust", count: 4, kill: true } });
    scene.emitters.push({ name: "dust", motion: "analytic" });
    const layer = await overlay(widget, scene, { backend: "mrt" });
    setTime(widget, 1);
    layer.emitter("vent").emit([{ velocity: [0, 0, 5] }, { velocity: [0, 0, 60], lifetime: 20 }]);
    const alive = async (time) => (await settledAt(widget, layer, time), layer.stats.alive);
    return [await alive(0.5), await alive(1.2), await alive(5)];
  });
  assert.deepEqual(counts, [0, 2, 5]);
});

test("asks a host that renders on demand for frames only while particles move", async () => {
  const frames = await page.evaluate(async () => {
    const widget = makeWidget({ requestRenderMode: true, maximumRenderTimeChange: Infinity });
    const layer = await overlay(widget, spray({ start: 10, stop: 11, lifetime: 1 }));
    await layer.settled();
    for (let i = 0; i < 3; i++) shoot(widget);
    let rendered = 0;
    widget.scene.postRender.addEventListener(() => rendered++);
    return [
      [1, 2, 3],
      [10.1, 10.2, 10.3],
      [10.3, 10.3],
      [13, 14, 15],
    ].map((times) => {
      rendered = 0;
      for (const time of times) (setTime(widget, time), shoot(widget));
      return rendered;
    });
  });
  assert.deepEqual(frames, [0, 3, 0, 1]);
});

test("settles under Cesium's own loop, with the clock running fast or backwards", async () => {
  const stats = await page.evaluate(async () => {
    const widget = makeWidget({ useDefaultRenderLoop: true });
    const layer = await overlay(widget, spray(), { stepBudget: 20_000 });
    const stats = [];
    for (const multiplier of [1, 1000, -3]) {
      setTime(widget, 1000);
      Object.assign(widget.clock, { multiplier, shouldAnimate: true });
      await pause(100);
      await layer.settled();
      stats.push({ ...layer.stats });
    }
    return stats;
  });
  for (const { alive, thinning } of stats) {
    assert.equal(thinning, 1);
    assertNear(alive, 5000, 1);
  }
});

test("names the fault in what it is given, and keeps what it had", async () => {
  const { refusals, alive, canvases } = await page.evaluate(async () => {
    const widget = makeWidget();
    const layer = await overlay(widget, spray());
    const gone = await overlay(widget, spray());
    gone.destroy();
    gone.destroy();
    const refusals = [];
    for (const work of [
      () => overlay({}, spray()),
      () => overlay(widget),
      () => overlay(widget, spray({ sped: 3 }), { mode: "canvas" }),
      () => overlay(widget, spray(), { mode: "above" }),
      () => overlay(widget, spray(), { backend: "webgpu" }),
      () => overlay(widget, spray({ position: { enu: [0, 0, 0] } })),
      () => overlay(widget, { ...spray(), terrain: { dem: "etna.tif" } }),
      () => overlay(widget, spray({ rate: 1e8 })),
      () => layer.setScene(spray({ position: { lon: 138.8, lat: 35.36, height: 0 } })),
      () => layer.emitter("crater"),
      () => layer.emitter("vent").burst(0.5),
      () => layer.emitter("vent").set({ rate: -1 }),
      () => gone.stats,
    ]) {
      refusals.push(await refusalOf(work));
    }
    await settledAt(widget, layer, 9);
    return { refusals, alive: layer.stats.alive, canvases: widget.container.querySelectorAll("canvas").length };
  });
  const causes = [
    /not a Cesium Viewer/,
    /no scene/,
    /sped.*speed/,
    /scene, canvas/,
    /auto, cpu, mrt/,
    /no place on Earth/,
    /lapilli bake/,
    /memory holds/,
    /underground/,
    /\["vent"\]/,
    /whole number/,
    /rate/,
    /destroyed/,
  ];
  causes.forEach((cause, i) => assert.match(refusals[i], new RegExp(`^LapilliError: .*${cause.source}`)));
  assert.deepEqual([alive, canvases], [5000, 1]);
});
