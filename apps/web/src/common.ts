// What both entry points export.
export { LapilliError } from "./error.js";
export type { EmitterControl, Layer } from "./layer.js";
export type * from "./types.js";
