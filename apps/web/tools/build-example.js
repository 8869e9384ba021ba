// Gathers the example page, with Cesium and dist/, into build/web/example, which any static server can serve.
import { cp, rm } from "node:fs/promises";
import { fileURLToPath } from "node:url";

import { build } from "esbuild";

const pathOf = (relative) => fileURLToPath(new URL(`../${relative}`, import.meta.url));
const out = pathOf("../../build/web/example");

await rm(out, { recursive: true, force: true });
for (const [from, to] of [
  ["example/index.html", "index.html"],
  ["example/style.css", "style.css"],
  ["dist", "lapilli"],
  ["node_modules/cesium/Build/Cesium", "cesium"],
  ["../../data/volcano.tif", "volcano.tif"],
]) {
  await cp(pathOf(from), `${out}/${to}`, { recursive: true });
}
await build({
  entryPoints: [pathOf("example/main.js")],
  outdir: out,
  bundle: true,
  splitting: true,
  format: "esm",
  external: ["cesium", "lapilli/cesium"],
  logLevel: "warning",
});
