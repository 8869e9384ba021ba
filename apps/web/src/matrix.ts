import type { Place, Vector } from "./types.js";

/** 16 numbers, column by column. */
export type Matrix = ArrayLike<number>;

/** The affine map from the scene's frame that best matches a host's own map of places, where the particles are. */
export type Linearise = (toWorld: (place: Place) => Vector) => Matrix;

export function multiply(a: Matrix, b: Matrix): Matrix {
  const product = new Float64Array(16);
  for (let i = 0; i < 16; i++) {
    for (let k = 0; k < 4; k++) product[i] += a[4 * k + (i % 4)] * b[i - (i % 4) + k];
  }
  return product;
}

export function mix(a: Matrix, b: Matrix, share: number): Matrix {
  return Float64Array.from(a, (value, i) => value + (b[i] - value) * share);
}

export function stretchUp(factor: number): Matrix {
  return [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, factor, 0, 0, 0, 0, 1];
}

/** The affine map that touches `map` at `point`. */
export function tangentAt(point: Vector, map: (point: Vector) => Vector): Matrix {
  const columns = [0, 1, 2].map((axis) => {
    const [ahead, behind] = [1, -1].map((step) => map(point.with(axis, point[axis] + step) as Vector));
    return [...ahead.map((value, row) => (value - behind[row]) / 2), 0];
  });
  const shift = map(point).map((value, row) =>
    columns.reduce((rest, column, k) => rest - column[row] * point[k], value),
  );
  return [...columns.flat(), ...shift, 1];
}
