// Small Cesium widgets whose frames are driven by hand. The globe is hidden, since it is slow in software.
import * as Cesium from "/node_modules/cesium/Build/Cesium/index.js";

import { hillHeight, lonLatAt, makeContainer, pause, pictureOf } from "./pictures.js";

export { overlay } from "/lapilli/cesium.js";
export { Cesium };

const START = Cesium.JulianDate.fromIso8601("2026-06-01T03:00:00Z");
const widgets = [];

export function heightmapTerrain(heightAt = hillHeight) {
  const side = 65;
  const tilingScheme = new Cesium.GeographicTilingScheme();
  const callback = (x, y, level) => {
    const { west, north, width, height } = tilingScheme.tileXYToNativeRectangle(x, y, level);
    return new Float32Array(side * side).map((_, i) =>
      heightAt(west + (width * (i % side)) / (side - 1), north - (height * Math.floor(i / side)) / (side - 1)),
    );
  };
  return new Cesium.CustomHeightmapTerrainProvider({ width: side, height: side, tilingScheme, callback });
}

/** The hill as quantized meshes down to `deepest`, as from a terrain server. */
export function meshTerrain(deepest) {
  const side = 33;
  const provider = new Cesium.EllipsoidTerrainProvider();
  provider.getTileDataAvailable = (x, y, level) => level <= deepest;
  provider.requestTileGeometry = async (x, y, level) => {
    if (level > deepest) throw new Error("This tile is not available.");
    const { west, south, width, height } = provider.tilingScheme.tileXYToNativeRectangle(x, y, level);
    const corners = Array.from({ length: side * side }, (_, i) => [
      (i % side) / (side - 1),
      Math.floor(i / side) / (side - 1),
    ]);
    const heights = corners.map(([u, v]) => (hillHeight(west + u * width, south + v * height) - 800) / 400);
    const shares = [...corners.map(([u]) => u), ...corners.map(([, v]) => v), ...heights];
    const edges = Object.fromEntries(
      ["west", "south", "east", "north"].flatMap((edge) => [
        [`${edge}Indices`, []],
        [`${edge}SkirtHeight`, 0],
      ]),
    );
    return new Cesium.QuantizedMeshTerrainData({
      ...edges,
      minimumHeight: 800,
      maximumHeight: 1200,
      quantizedVertices: Uint16Array.from(shares, (share) => Math.round(32767 * share)),
      indices: Uint16Array.from(
        corners.flatMap(([u, v], i) => (u < 1 && v < 1 ? [i, i + 1, i + side, i + 1, i + side + 1, i + side] : [])),
      ),
      boundingSphere: new Cesium.BoundingSphere(),
      horizonOcclusionPoint: new Cesium.Cartesian3(),
    });
  };
  return provider;
}

export function makeWidget(options) {
  const widget = new Cesium.CesiumWidget(makeContainer(), {
    baseLayer: false,
    skyBox: false,
    skyAtmosphere: false,
    msaaSamples: 1,
    orderIndependentTranslucency: false,
    terrainProvider: heightmapTerrain(),
    useDefaultRenderLoop: false,
    creditContainer: document.createElement("div"),
    ...options,
  });
  widgets.push(widget);
  widget.scene.rethrowRenderErrors = true;
  widget.scene.globe.show = false;
  widget.clock.currentTime = START.clone();
  look(widget, [0, -60, 1215], [0, 0, 1205]);
  widget.resize();
  return widget;
}

export function destroyHosts() {
  for (const widget of widgets.splice(0)) {
    const { container, canvas } = widget;
    widget.destroy();
    container.remove();
    canvas.getContext("webgl2")?.getExtension("WEBGL_lose_context").loseContext();
  }
}

/** Metres east and north of the site, and a height. */
export function pointAt([east, north, height]) {
  const { lon, lat } = lonLatAt(east, north);
  return Cesium.Cartesian3.fromDegrees(lon, lat, height);
}

export function look({ camera }, eye, target) {
  const [east, north, up] = target.map((value, axis) => value - eye[axis]);
  const orientation = { heading: Math.atan2(east, north), pitch: Math.atan2(up, Math.hypot(east, north)), roll: 0 };
  camera.setView({ destination: pointAt(eye), orientation });
}

export function setTime(widget, seconds) {
  widget.clock.currentTime = Cesium.JulianDate.addSeconds(START, seconds, new Cesium.JulianDate());
}

/** Renders a frame, and gives what the user sees of it. */
export function shoot(widget) {
  widget.resize();
  widget.render();
  return pictureOf(...widget.container.querySelectorAll("canvas"));
}

export async function settledAt(widget, layer, seconds) {
  setTime(widget, seconds);
  await layer.settled();
  return shoot(widget);
}

export async function renderUntil(widget, isDone) {
  do {
    shoot(widget);
    await pause(5);
  } while (!isDone());
}

export function addMarker({ scene }, point) {
  const markers = scene.primitives.add(new Cesium.PointPrimitiveCollection());
  return markers.add({ position: pointAt(point), pixelSize: 9, color: Cesium.Color.LIME });
}

/** A blue cube as a 3D Tiles tileset. */
export async function addTilesBox(widget, centre, side) {
  const corners = Float32Array.from({ length: 24 }, (_, i) =>
    (Math.floor(i / 3) >> (i % 3)) & 1 ? side / 2 : -side / 2,
  );
  const faces = Uint16Array.from("021123456574014154263367042246135375", Number);
  const urlOf = (...parts) => URL.createObjectURL(new Blob(parts));
  const gltf = {
    asset: { version: "2.0" },
    extensionsUsed: ["KHR_materials_unlit"],
    scene: 0,
    scenes: [{ nodes: [0] }],
    nodes: [{ mesh: 0 }],
    meshes: [{ primitives: [{ attributes: { POSITION: 0 }, indices: 1, material: 0 }] }],
    materials: [
      {
        doubleSided: true,
        pbrMetallicRoughness: { baseColorFactor: [0, 0, 1, 1] },
        extensions: { KHR_materials_unlit: {} },
      },
    ],
    buffers: [{ uri: urlOf(corners, faces), byteLength: 168 }],
    bufferViews: [
      { buffer: 0, byteLength: 96 },
      { buffer: 0, byteOffset: 96, byteLength: 72 },
    ],
    accessors: [
      {
        bufferView: 0,
        componentType: 5126,
        count: 8,
        type: "VEC3",
        min: [...corners.slice(0, 3)],
        max: [...corners.slice(-3)],
      },
      { bufferView: 1, componentType: 5123, count: 36, type: "SCALAR" },
    ],
  };
  const root = {
    transform: Cesium.Matrix4.toArray(Cesium.Transforms.eastNorthUpToFixedFrame(pointAt(centre))),
    boundingVolume: { sphere: [0, 0, 0, side] },
    geometricError: 0,
    refine: "ADD",
    content: { uri: urlOf(JSON.stringify(gltf)) },
  };
  const description = JSON.stringify({ asset: { version: "1.1" }, geometricError: 1e6, root });
  const tileset = await Cesium.Cesium3DTileset.fromUrl(urlOf(description), {
    environmentMapOptions: { enabled: false },
  });
  widget.scene.primitives.add(tileset);
  await renderUntil(widget, () => tileset.tilesLoaded && tileset.root.contentReady);
  return tileset;
}
