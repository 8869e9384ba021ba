// What both worlds share: a hill, scenes on it, and the reading of pictures.

export const SITE = { lon: 138.73, lat: 35.36 };

/** Metres a degree at the site. */
const EAST = 90_890;
const NORTH = 110_950;

export const lonLatAt = (east, north) => ({ lon: SITE.lon + east / EAST, lat: SITE.lat + north / NORTH });

/** A hill 400 m high on a plain at 800 m, with its top at the site. */
export function hillHeight(lon, lat) {
  return 800 + 400 * Math.exp(-(((lon - SITE.lon) * EAST) ** 2 + ((lat - SITE.lat) * NORTH) ** 2) / 600 ** 2);
}

/** One red light that hangs still. It adds to the red channel alone, so a green marker under it can be told apart. */
export function lamp(position, size) {
  const emitter = { name: "lamp", position, size, bursts: [{ time: 0, count: 1 }], lifetime: 1000 };
  return { gravity: 0, emitters: [{ ...emitter, color: "#ff0000", blend: "additive" }] };
}

/** 1,000 a second that live 5 s, and bounce on the hill. */
export function spray(keys) {
  const position = { ...SITE, above_ground: 1 };
  const emitter = { name: "vent", position, rate: 1000, lifetime: 5, speed: [5, 20], cone_angle: 40, size: 1.5 };
  return { emitters: [{ ...emitter, color: "#ff0000", ...keys }] };
}

export function makeContainer() {
  const container = document.body.appendChild(document.createElement("div"));
  Object.assign(container.style, { width: "200px", height: "150px" });
  return container;
}

/** Images laid over each other on black. A WebGL canvas must have been drawn in this same task. */
export function pictureOf(...images) {
  const [{ width, height }] = images;
  const context = new OffscreenCanvas(width, height).getContext("2d", { willReadFrequently: true });
  context.fillRect(0, 0, width, height);
  for (const image of images) context.drawImage(image, 0, 0);
  return context.getImageData(0, 0, width, height);
}

/** The sum of a channel, in pixels at full strength, and its centre. */
export function spotOf({ data, width }, channel) {
  let [sum, x, y] = [0, 0, 0];
  for (let i = 0; i < data.length / 4; i++) {
    const value = data[4 * i + channel] / 255;
    sum += value;
    x += value * ((i % width) + 0.5);
    y += value * (Math.floor(i / width) + 0.5);
  }
  return { sum, x: x / sum, y: y / sum };
}

export const redOf = (picture) => spotOf(picture, 0).sum;

/** Pixels from the red spot to the green one. Infinite if either is missing. */
export function missOf(picture) {
  const [red, green] = [spotOf(picture, 0), spotOf(picture, 1)];
  return Math.min(red.sum, green.sum) > 2 ? Math.hypot(red.x - green.x, red.y - green.y) : Infinity;
}

export const samePicture = (a, b) => a.data.length === b.data.length && a.data.every((value, i) => value === b.data[i]);

export const pause = (milliseconds = 0) => new Promise((resolve) => setTimeout(resolve, milliseconds));

export const refusalOf = async (work) => {
  try {
    await work();
    return "not refused";
  } catch (error) {
    return `${error.name}: ${error.message}`;
  }
};

export async function loseAndRestore(canvas) {
  const extension = canvas.getContext("webgl2").getExtension("WEBGL_lose_context");
  const event = (name) => new Promise((resolve) => canvas.addEventListener(name, resolve, { once: true }));
  await Promise.all([event("webglcontextlost"), extension.loseContext()]);
  await pause();
  await Promise.all([event("webglcontextrestored"), extension.restoreContext()]);
}
