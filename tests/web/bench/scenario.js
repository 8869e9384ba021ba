// The one scene every peer simulates. Local frame: metres, x east, y north, z up, vent at the origin.
export const S = {
  width: 1280,
  height: 720,
  fovY: Math.PI / 3,
  eyeDistance: 120,
  eyeHeight: 15,
  pointPx: 4,
  gravity: 9.81,
  drag: 0.1,
  speed: [15, 35],
  life: [6, 10],
  coneHalfAngle: Math.PI / 6,
  restitution: 0.3,
  friction: 0.5,
  color: [1, 0.55, 0.2, 0.9],
  dt: 1 / 60,
};
export const meanLife = (S.life[0] + S.life[1]) / 2;
// World size that covers pointPx pixels at the vent, for peers without a size in pixels.
export const pointMetres = (S.pointPx * 2 * S.eyeDistance * Math.tan(S.fovY / 2)) / S.height;

// A gullied cone whose summit is 1 m under the vent.
export function ground(x, y) {
  const r = Math.hypot(x, y);
  return -1 - 1000 * (1 - Math.exp(-r / 1800)) + 6 * Math.sin(9 * Math.atan2(y, x)) * Math.min(r / 150, 1);
}

export function heightGrid(size = 512, extent = 1024) {
  const cell = extent / (size - 1),
    data = new Float32Array(size * size);
  for (let j = 0; j < size; j++)
    for (let i = 0; i < size; i++) data[j * size + i] = ground(i * cell - extent / 2, j * cell - extent / 2);
  return { size, extent, cell, data };
}

export function makeCanvas(width = S.width, height = S.height) {
  return Object.assign(document.createElement("canvas"), { width, height });
}

export function softDot() {
  const canvas = makeCanvas(16, 16),
    g = canvas.getContext("2d");
  g.fillStyle = g.createRadialGradient(8, 8, 1.6, 8, 8, 8);
  g.fillStyle.addColorStop(0, "#ffffffff");
  g.fillStyle.addColorStop(1, "#ffffff00");
  g.fillRect(0, 0, 16, 16);
  return canvas;
}

export const nextTask = () => new Promise((resolve) => setTimeout(resolve));
