import type * as Library from "cesium";

import type { BakedHeightfield } from "../heightfield_file.js";
import type { Layer } from "../layer.js";

declare const Cesium: typeof Library;

const TILE_SAMPLES = 33;
const MOST_PIXELS_A_SIDE = 1024;
const LOW_COLOR = [74, 88, 60];
const HIGH_COLOR = [112, 100, 94];

function rectangleOf({ origin, grid }: BakedHeightfield): Library.Rectangle {
  const frame = Cesium.Transforms.eastNorthUpToFixedFrame(
    Cesium.Cartesian3.fromDegrees(origin.lon, origin.lat, origin.height),
  );
  const [width, height] = [grid.columns * grid.cellEast, grid.rows * grid.cellNorth];
  const sides = [
    [0, 0.5],
    [1, 0.5],
    [0.5, 0],
    [0.5, 1],
  ].map(([x, y]) => new Cesium.Cartesian3(grid.westEdge + x * width, grid.northEdge - y * height, 0));
  return Cesium.Rectangle.fromCartesianArray(sides.map((side) => Cesium.Matrix4.multiplyByPoint(frame, side, side)));
}

/** Lit from the west, and clear where there is no ground. */
function hillshadeOf({ grid, heights }: BakedHeightfield): HTMLCanvasElement {
  const stride = Math.ceil(Math.max(grid.columns, grid.rows) / MOST_PIXELS_A_SIDE);
  const [width, height] = [grid.columns, grid.rows].map((cells) => Math.ceil(cells / stride));
  const at = (x: number, y: number) =>
    heights[Math.min(y, height - 1) * stride * grid.columns + Math.min(x, width - 1) * stride];
  const [lowest, highest] = heights.reduce(
    (range, up) => (up < range[0] || up > range[1] ? [Math.min(range[0], up), Math.max(range[1], up)] : range),
    [Infinity, -Infinity],
  );
  const image = new ImageData(width, height);
  for (let i = 0; i < width * height; i++) {
    const [x, y] = [i % width, Math.floor(i / width)];
    const eastwards = (at(x + 1, y) - at(x, y)) / (stride * grid.cellEast);
    const southwards = (at(x, y + 1) - at(x, y)) / (stride * grid.cellNorth);
    const sun = (0.8 * eastwards - 0.3 * southwards + 0.5) / Math.hypot(eastwards, southwards, 1);
    if (Number.isNaN(sun)) continue;
    const share = (at(x, y) - lowest) / (highest - lowest || 1);
    const light = 0.3 + 0.9 * Math.max(sun, 0);
    image.data.set([...LOW_COLOR.map((low, k) => (low + (HIGH_COLOR[k] - low) * share) * light), 255], 4 * i);
  }
  const canvas = Object.assign(document.createElement("canvas"), { width, height });
  canvas.getContext("2d")?.putImageData(image, 0, 0);
  return canvas;
}

/** Makes the ground that a layer's particles meet the globe's own, with no terrain server. */
export function showGround(viewer: Library.Viewer, layer: Layer, heightfields: BakedHeightfield[]): void {
  const tilingScheme = new Cesium.GeographicTilingScheme();
  const rectangles = heightfields.map(rectangleOf);
  // Around the terrain lies a plain at its lowest height, so that it stands on no cliff.
  const { origin, heights } = heightfields[heightfields.length - 1];
  const plain = origin.height + heights.reduce((lowest, up) => (up < lowest ? up : lowest), Infinity);
  const callback = (x: number, y: number, level: number) => {
    const samples = new Float32Array(TILE_SAMPLES ** 2).fill(plain);
    const tile = tilingScheme.tileXYToRectangle(x, y, level);
    if (!rectangles.some((rectangle) => Cesium.Rectangle.intersection(tile, rectangle))) return samples;
    const { west, east, north, south } = tilingScheme.tileXYToNativeRectangle(x, y, level);
    const along = (from: number, to: number, step: number) => from + ((to - from) * step) / (TILE_SAMPLES - 1);
    return samples.map(
      (_, i) =>
        layer.groundAt(along(west, east, i % TILE_SAMPLES), along(north, south, Math.floor(i / TILE_SAMPLES))) ?? plain,
    );
  };
  const size = { width: TILE_SAMPLES, height: TILE_SAMPLES };
  viewer.terrainProvider = new Cesium.CustomHeightmapTerrainProvider({ ...size, tilingScheme, callback });

  for (let i = heightfields.length - 1; i >= 0; i--) {
    const canvas = hillshadeOf(heightfields[i]);
    viewer.imageryLayers.addImageryProvider(
      new Cesium.SingleTileImageryProvider({
        url: canvas.toDataURL(),
        tileWidth: canvas.width,
        tileHeight: canvas.height,
        rectangle: rectangles[i],
      }),
    );
  }
}
