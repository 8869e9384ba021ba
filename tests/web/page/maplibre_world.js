// Small black MapLibre maps of the hill, whose terrain tiles are made here.
import * as maplibre from "/node_modules/maplibre-gl/dist/maplibre-gl.mjs";

import { hillHeight, makeContainer, pictureOf, SITE } from "./pictures.js";

export { overlay } from "/lapilli/maplibre.js";

const TILE = 128;
const maps = [];

maplibre.addProtocol("hill", async ({ url }) => {
  const [level, x, y] = url.slice("hill://".length).split("/").map(Number);
  const image = new ImageData(TILE, TILE);
  for (let i = 0; i < TILE * TILE; i++) {
    const east = (x + ((i % TILE) + 0.5) / TILE) / 2 ** level;
    const south = (y + (Math.floor(i / TILE) + 0.5) / TILE) / 2 ** level;
    const { lng, lat } = new maplibre.MercatorCoordinate(east, south).toLngLat();
    const terrarium = Math.round(256 * (hillHeight(lng, lat) + 32768));
    image.data.set([terrarium >> 16, (terrarium >> 8) & 255, terrarium & 255, 255], 4 * i);
  }
  return { data: await createImageBitmap(image) };
});

/** Tiles that claim to be large are few, and so quick to draw. */
export function styleOf({ projection = "mercator", exaggeration = 1, tileSize = 512 } = {}) {
  return {
    version: 8,
    projection: { type: projection },
    sources: {
      dem: { type: "raster-dem", tiles: ["hill://{z}/{x}/{y}"], encoding: "terrarium", tileSize, maxzoom: 16 },
    },
    terrain: { source: "dem", exaggeration },
    layers: [{ id: "ground", type: "background", paint: { "background-color": "#000" } }],
  };
}

export function makeMap(style, camera) {
  const center = [SITE.lon, SITE.lat];
  const map = new maplibre.Map({
    container: makeContainer(),
    style,
    center,
    zoom: 15,
    pitch: 50,
    maxPitch: 85,
    attributionControl: false,
    ...camera,
  });
  maps.push(map);
  return map;
}

export function destroyHosts() {
  for (const map of maps.splice(0)) {
    map.remove();
    map.getContainer().remove();
  }
}

export function addLayer(map, geometry, layer) {
  map.addLayer({ ...layer, source: { type: "geojson", data: geometry } }, map.getLayersOrder()[1]);
}

export function addMarker(map, { lon, lat }) {
  const paint = { "circle-color": "#0f0", "circle-radius": 5 };
  addLayer(map, { type: "Point", coordinates: [lon, lat] }, { id: "marker", type: "circle", paint });
}

/** What the user sees once the map has loaded all that it needs. */
export async function shoot(map) {
  map.triggerRepaint();
  await map.once("idle");
  map.redraw();
  return pictureOf(...map.getContainer().querySelectorAll("canvas"));
}
