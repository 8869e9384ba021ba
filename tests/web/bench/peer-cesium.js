// Cesium.ParticleSystem. Variants: none (no collision), getheight (globe.getHeight), grid (own height grid).
// The globe is loaded, then hidden, so only the particles are timed; "globe" keeps it visible, without collision.
import * as C from "cesium";
import { S, meanLife, ground, heightGrid, softDot, nextTask } from "./scenario.js";

const { Cartesian3: V, Matrix4: M } = C;
export const site = C.Cartographic.fromDegrees(138.73, 35.36, 1200);
export const toWorld = C.Transforms.eastNorthUpToFixedFrame(C.Cartographic.toCartesian(site));
const toLocal = M.inverseTransformation(toWorld, new M());
const metresNorth = 6356800,
  metresEast = 6385300 * Math.cos(site.latitude); // per radian, at the site

export function volcanoTerrain() {
  const n = 33,
    tilingScheme = new C.GeographicTilingScheme();
  const callback = (x, y, level) => {
    const tile = tilingScheme.tileXYToRectangle(x, y, level),
      heights = new Float32Array(n * n);
    for (let j = 0; j < n; j++)
      for (let i = 0; i < n; i++)
        heights[j * n + i] =
          site.height +
          ground(
            (tile.west + (tile.width * i) / (n - 1) - site.longitude) * metresEast,
            (tile.north - (tile.height * j) / (n - 1) - site.latitude) * metresNorth,
          );
    return heights;
  };
  return new C.CustomHeightmapTerrainProvider({ width: n, height: n, tilingScheme, callback });
}

export function makeWidget(options) {
  C.Ion.defaultAccessToken = "";
  const widget = new C.CesiumWidget(document.body, {
    baseLayer: false,
    skyBox: false,
    skyAtmosphere: false,
    msaaSamples: 1,
    orderIndependentTranslucency: false,
    terrainProvider: volcanoTerrain(),
    useDefaultRenderLoop: false,
    creditContainer: document.createElement("div"),
    ...options,
  });
  widget.resize();
  widget.scene.rethrowRenderErrors = true;
  widget.camera.frustum.fov = 2 * Math.atan((Math.tan(S.fovY / 2) * S.width) / S.height);
  widget.camera.setView({
    destination: M.multiplyByPoint(toWorld, new V(0, -S.eyeDistance, S.eyeHeight), new V()),
    orientation: { heading: 0, pitch: -Math.atan2(S.eyeHeight, S.eyeDistance), roll: 0 },
  });
  return widget;
}

// Streams terrain with all draw commands filtered out, because drawing the globe in software is slow.
export async function loadTerrain(scene, time) {
  const gl = scene.canvas.getContext("webgl2");
  scene.debugCommandFilter = () => false;
  for (let calm = 0; calm < 5; await nextTask()) {
    scene.initializeFrame();
    scene.render(time);
    gl.readPixels(0, 0, 1, 1, gl.RGBA, gl.UNSIGNED_BYTE, new Uint8Array(4)); // keeps the GPU queue short
    calm = scene.globe.tilesLoaded ? calm + 1 : 0;
  }
  scene.debugCommandFilter = undefined;
}

export function eruption(globe, count, variant) {
  const up = M.multiplyByPointAsVector(toWorld, V.UNIT_Z, new V());
  const local = new V(),
    tmp = new V(),
    normal = new V(),
    carto = new C.Cartographic();
  const push = (target, direction, amount) => V.add(target, V.multiplyByScalar(direction, amount, tmp), target);
  const bounce = (p, depth, slopeX, slopeY, dt) => {
    M.multiplyByPointAsVector(toWorld, V.normalize(V.fromElements(-slopeX, -slopeY, 1, normal), normal), normal);
    push(p.position, up, depth);
    const into = V.dot(p.velocity, normal);
    if (into < 0) push(p.velocity, normal, -(1 + S.restitution) * into);
    V.multiplyByScalar(p.velocity, Math.max(0, 1 - S.friction * dt), p.velocity);
  };
  const { size, extent, cell, data } = heightGrid();
  const collide = {
    getheight(p, dt) {
      // one query in the air, two more for the slope on contact
      C.Cartographic.fromCartesian(p.position, undefined, carto);
      const h = globe.getHeight(carto),
        depth = h - carto.height;
      if (!(depth > 0)) return;
      carto.longitude += 1 / metresEast;
      const east = globe.getHeight(carto) ?? h;
      carto.longitude -= 1 / metresEast;
      carto.latitude += 1 / metresNorth;
      bounce(p, depth, east - h, (globe.getHeight(carto) ?? h) - h, dt);
    },
    grid(p, dt) {
      M.multiplyByPoint(toLocal, p.position, local);
      const u = (local.x + extent / 2) / cell,
        v = (local.y + extent / 2) / cell;
      if (u < 0 || v < 0 || u >= size - 1 || v >= size - 1) return;
      const k = (v | 0) * size + (u | 0),
        fu = u - (u | 0),
        fv = v - (v | 0);
      const a = data[k],
        b = data[k + 1],
        c = data[k + size],
        d = data[k + size + 1];
      const south = a + (b - a) * fu,
        north = c + (d - c) * fu,
        depth = south + (north - south) * fv - local.z;
      if (depth > 0) bounce(p, depth, ((b - a) * (1 - fv) + (d - c) * fv) / cell, (north - south) / cell, dt);
    },
  }[variant];
  return new C.ParticleSystem({
    image: softDot().toDataURL(),
    imageSize: new C.Cartesian2(S.pointPx, S.pointPx),
    color: new C.Color(...S.color),
    modelMatrix: toWorld,
    emitter: new C.ConeEmitter(S.coneHalfAngle),
    emissionRate: count / meanLife,
    minimumSpeed: S.speed[0],
    maximumSpeed: S.speed[1],
    minimumParticleLife: S.life[0],
    maximumParticleLife: S.life[1],
    updateCallback(p, dt) {
      push(p.velocity, up, -S.gravity * dt);
      V.multiplyByScalar(p.velocity, 1 - S.drag * dt, p.velocity);
      collide?.(p, dt);
    },
  });
}

export async function create(count, variant) {
  const { scene } = makeWidget();
  const time = C.JulianDate.fromIso8601("2026-06-01T03:00:00Z"),
    gl = scene.canvas.getContext("webgl2");
  if (variant === "getheight" || variant === "globe") await loadTerrain(scene, time);
  scene.globe.show = variant === "globe";
  const system = scene.primitives.add(eruption(scene.globe, count, variant));
  const frame = (dt) => scene.render(C.JulianDate.addSeconds(time, dt, time));
  for (let i = 0; i < 5; i++) (frame(0), await nextTask()); // lets the sprite load
  return {
    gl,
    frame,
    warmStep: 0.5,
    alive: () => system._particles.length, // private: there is no public count
    update(dt) {
      // private: there is no public way to step without drawing. Includes the vertex upload.
      const state = scene.frameState;
      C.JulianDate.clone(C.JulianDate.addSeconds(time, dt, time), state.time);
      state.passes.render = true;
      system.update(state);
      state.commandList.length = 0;
    },
  };
}
