// Bundles src/ with the Emscripten build into dist/.
import { readFile, rm } from "node:fs/promises";
import { fileURLToPath } from "node:url";

import zopfli from "@gfx/zopfli";
import { build } from "esbuild";

const root = fileURLToPath(new URL("..", import.meta.url));
const built = `${root}../../build/web/bin/`;

const emscriptenOutput = {
  name: "emscripten-output",
  setup(esbuild) {
    esbuild.onResolve({ filter: /^built:/ }, ({ path }) => ({ path: path.slice("built:".length), namespace: "built" }));
    esbuild.onLoad({ filter: /\.wasm\.gz$/, namespace: "built" }, async () => ({
      contents: await zopfli.gzipAsync(await readFile(`${built}lapilli.wasm`), { numiterations: 2 }),
      loader: "binary",
    }));
    // A bundler would go looking for the file that the glue names, though it is never fetched.
    esbuild.onLoad({ filter: /\.mjs$/, namespace: "built" }, async () => ({
      contents: (await readFile(`${built}lapilli.mjs`, "utf8")).replaceAll("import.meta.url", "location.href"),
    }));
  },
};

/** `lapilli bake` uses none of these, and they are several times the size of all else in geotiff.js. */
const withoutRareCodecs = {
  name: "without-rare-codecs",
  setup(esbuild) {
    esbuild.onLoad({ filter: /geotiff.*compression.(jpeg|lerc|zstd|webimage)\.js$/ }, () => ({
      contents: 'throw new Error("its compression is not Deflate, LZW or none");',
    }));
  },
};

/** Browsers inflate by themselves, so geotiff.js need not bring pako. */
const browsersInflate = {
  name: "browsers-inflate",
  setup(esbuild) {
    esbuild.onLoad({ filter: /geotiff.*compression.deflate\.js$/ }, () => ({
      contents: `import BaseDecoder from "./basedecoder.js";
        export default class extends BaseDecoder {
          decodeBlock(bytes) {
            return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"))).arrayBuffer();
          }
        }`,
    }));
  },
};

await rm(`${root}dist`, { recursive: true, force: true });
await build({
  absWorkingDir: root,
  entryPoints: ["src/cesium.ts", "src/desktop.ts", "src/maplibre.ts", "src/service_page.ts"],
  outdir: "dist",
  bundle: true,
  splitting: true,
  format: "esm",
  target: "es2022",
  minify: true,
  plugins: [emscriptenOutput, withoutRareCodecs, browsersInflate],
  logLevel: "warning",
});
