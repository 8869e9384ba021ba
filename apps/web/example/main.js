import * as Cesium from "cesium";
import { overlay } from "lapilli/cesium";

import eruption from "../../../data/presets/eruption.json";
import { addVolcano, placeAt } from "./volcano.js";

const EPOCH = "2026-06-01T17:30:00Z";
const vent = placeAt(0, 20);
const fountain = placeAt(-900, -1700);
const scene = {
  epoch: EPOCH,
  emitters: [
    { name: "vent", preset: "eruption", position: vent },
    ...eruption.companions.map((companion) => ({ ...companion, position: vent })),
    { name: "fountain", preset: "fountain", position: fountain },
  ],
};

const viewer = new Cesium.Viewer("globe", {
  baseLayer: false,
  baseLayerPicker: false,
  geocoder: false,
  homeButton: false,
  navigationHelpButton: false,
  shouldAnimate: true,
  msaaSamples: 1,
  requestRenderMode: true,
});
// For trying things out in the console, with `layer`.
window.viewer = viewer;

const at = (seconds) =>
  Cesium.JulianDate.addSeconds(Cesium.JulianDate.fromIso8601(EPOCH), seconds, new Cesium.JulianDate());
Object.assign(viewer.clock, {
  startTime: at(0),
  stopTime: at(300),
  currentTime: at(25),
  clockRange: Cesium.ClockRange.LOOP_STOP,
});
viewer.timeline.zoomTo(at(0), at(300));
viewer.scene.globe.showGroundAtmosphere = false;

function lookAt({ lon, lat }, height, range, duration) {
  const target = new Cesium.BoundingSphere(Cesium.Cartesian3.fromDegrees(lon, lat, height));
  viewer.camera.flyToBoundingSphere(target, { offset: new Cesium.HeadingPitchRange(0.5, -0.2, range), duration });
}
lookAt(vent, 950, 4300, 0);
await addVolcano(viewer);

const status = document.querySelector("#status");
const onProgress = (share) => (status.textContent = `Sampling the terrain: ${Math.round(100 * share)} %`);
const layer = await overlay(viewer, scene, { onProgress });

const { elements: controls } = document.querySelector("#panel");
const { rate, speed, cone_angle: cone } = eruption.defaults;
for (const [name, first, unit, settingsFor] of [
  ["rate", rate, "/s", (value) => ({ rate: value })],
  ["speed", speed[1], " m/s", (value) => ({ speed: [speed[0], value] })],
  ["cone", cone, "°", (value) => ({ cone_angle: value })],
]) {
  const slider = controls[name];
  const label = () => (slider.nextElementSibling.value = slider.value + unit);
  slider.value = first;
  label();
  slider.oninput = () => {
    label();
    layer.emitter("vent").set(settingsFor(slider.valueAsNumber));
  };
}
controls.burst.onclick = () => layer.emitter("vent").burst(50_000);
controls.volcano.onclick = () => lookAt(vent, 950, 4300, 2);
controls.fountain.onclick = () => lookAt(fountain, layer.groundAt(fountain.lon, fountain.lat) + 2, 16, 2);
controls[0].disabled = false;

let vents = 0;
new Cesium.ScreenSpaceEventHandler(viewer.canvas).setInputAction(({ position: pixel }) => {
  const point = viewer.scene.globe.pick(viewer.camera.getPickRay(pixel), viewer.scene);
  if (!point) return;
  const { longitude, latitude } = Cesium.Cartographic.fromCartesian(point);
  const position = { lon: Cesium.Math.toDegrees(longitude), lat: Cesium.Math.toDegrees(latitude) };
  layer.addEmitter({ name: `vent ${++vents}`, preset: "eruption", position, rate: 600, speed: [15, 70] });
}, Cesium.ScreenSpaceEventType.LEFT_CLICK);

setInterval(() => {
  const { alive, thinning, backend } = layer.stats;
  const shown = thinning > 1 ? `, 1 in ${thinning} shown` : "";
  status.textContent = `${alive.toLocaleString("en")} particles on ${backend}${shown}`;
}, 1000);

window.layer = layer;
