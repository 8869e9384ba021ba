// The C API's structs as bytes. Each is doubles and then 32-bit words; wasm/webgl.cpp checks their sizes.
import type { Place } from "../types.js";
import type { Native, Pointer } from "./native.js";

/** See `lapilli_grid`. */
export interface Grid {
  westEdge: number;
  northEdge: number;
  cellEast: number;
  cellNorth: number;
  columns: number;
  rows: number;
}

export const GRID_SIZE = 40;

export interface Fields {
  doubles: number[];
  words: number[];
}

/** An array of structs, allocated in the present scope, with room for at least `room` of them. */
export function writeStructs(native: Native, size: number, structs: Fields[], room = 0): Pointer {
  const buffer = new ArrayBuffer(size * Math.max(structs.length, room));
  structs.forEach(({ doubles, words }, i) => {
    if (doubles.length > 0) new Float64Array(buffer, i * size).set(doubles);
    new Uint32Array(buffer, i * size + 8 * doubles.length).set(words);
  });
  return native.copy(new Uint8Array(buffer));
}

export function writePlace(native: Native, { lon, lat, height }: Place): Pointer {
  return native.copy(Float64Array.of(lon, lat, height));
}

export function gridFields(grid: Grid): Fields {
  return { doubles: [grid.westEdge, grid.northEdge, grid.cellEast, grid.cellNorth], words: [grid.columns, grid.rows] };
}

export function readGrid(native: Native, pointer: Pointer): Grid {
  const [westEdge, northEdge, cellEast, cellNorth] = new Float64Array(native.memory.buffer, pointer, 4);
  const [columns, rows] = new Int32Array(native.memory.buffer, pointer + 32, 2);
  return { westEdge, northEdge, cellEast, cellNorth, columns, rows };
}
