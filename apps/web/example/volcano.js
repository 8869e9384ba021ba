// The demo volcano as Cesium terrain and imagery, so that the page needs no network.
import * as Cesium from "cesium";
import { fromArrayBuffer } from "geotiff";

const CENTRE = { lon: 14.3973, lat: 39.2528 };
const METRES_A_CELL = 10;
const METRES_A_DEGREE = { east: 86_320, north: 111_020 };
const SEA = [18, 38, 58];

/** The place of a point that is `east` and `north` metres from the island's middle. */
export function placeAt(east, north) {
  return { lon: CENTRE.lon + east / METRES_A_DEGREE.east, lat: CENTRE.lat + north / METRES_A_DEGREE.north };
}

/** The DEM's heights, lowered towards its edge to make an island. */
async function readHeights(url) {
  const image = await (await fromArrayBuffer(await (await fetch(url)).arrayBuffer())).getImage();
  const [decimetres] = await image.readRasters();
  const side = image.getWidth();
  const heights = Float32Array.from(decimetres, (value, i) => {
    const outwards = Math.hypot((i % side) - side / 2, i / side - side / 2) / (side / 2);
    return Math.max(value / 10 - 150 * outwards ** 4, 0);
  });
  const heightAt = (x, y) => {
    if (!(x >= 0 && y >= 0 && x < side - 1 && y < side - 1)) return 0;
    const first = Math.floor(y) * side + Math.floor(x);
    const along = (i) => Cesium.Math.lerp(heights[i], heights[i + 1], x % 1);
    return Cesium.Math.lerp(along(first), along(first + side), y % 1);
  };
  return { side, heightAt };
}

function terrainOf({ side, heightAt }) {
  const samples = 65;
  const tilingScheme = new Cesium.GeographicTilingScheme();
  const callback = (x, y, level) => {
    const { west, east, north, south } = tilingScheme.tileXYToNativeRectangle(x, y, level);
    return new Float32Array(samples * samples).map((_, i) => {
      const lon = Cesium.Math.lerp(west, east, (i % samples) / (samples - 1));
      const lat = Cesium.Math.lerp(north, south, Math.floor(i / samples) / (samples - 1));
      return heightAt(
        side / 2 - 0.5 + ((lon - CENTRE.lon) * METRES_A_DEGREE.east) / METRES_A_CELL,
        side / 2 - 0.5 - ((lat - CENTRE.lat) * METRES_A_DEGREE.north) / METRES_A_CELL,
      );
    });
  };
  return new Cesium.CustomHeightmapTerrainProvider({ width: samples, height: samples, tilingScheme, callback });
}

/** Scrub below and ash above, lit from the west. */
function imageryOf({ side, heightAt }) {
  const image = new ImageData(2 * side, 2 * side);
  for (let i = 0; i < image.width * image.height; i++) {
    const [x, y] = [i % image.width, Math.floor(i / image.width)].map((pixel) => pixel / 2 - 0.25);
    const height = heightAt(x, y);
    const [eastwards, southwards] = [
      heightAt(x + 0.5, y) - heightAt(x - 0.5, y),
      heightAt(x, y + 0.5) - heightAt(x, y - 0.5),
    ];
    const sun =
      (0.8 * eastwards - 0.3 * southwards + 0.5 * METRES_A_CELL) / Math.hypot(eastwards, southwards, METRES_A_CELL);
    const bare = Math.min(height / 450, 1);
    const land = [
      [72, 104],
      [92, 92],
      [58, 88],
    ].map(([low, high]) => Cesium.Math.lerp(low, high, bare) * (0.3 + 0.9 * Math.max(sun, 0)));
    image.data.set([...(height > 0.5 ? land : SEA), 255], 4 * i);
  }
  const canvas = Object.assign(document.createElement("canvas"), { width: image.width, height: image.height });
  canvas.getContext("2d").putImageData(image, 0, 0);
  const half = (side * METRES_A_CELL) / 2;
  const [southWest, northEast] = [placeAt(-half, -half), placeAt(half, half)];
  return new Cesium.SingleTileImageryProvider({
    url: canvas.toDataURL(),
    tileWidth: image.width,
    tileHeight: image.height,
    rectangle: Cesium.Rectangle.fromDegrees(southWest.lon, southWest.lat, northEast.lon, northEast.lat),
  });
}

export async function addVolcano(viewer) {
  const heights = await readHeights("volcano.tif");
  viewer.terrainProvider = terrainOf(heights);
  viewer.scene.globe.baseColor = Cesium.Color.fromBytes(...SEA);
  viewer.imageryLayers.addImageryProvider(imageryOf(heights));
}
