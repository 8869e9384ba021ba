// A file of its own, loaded on first use. The WebAssembly travels inside it, so that no bundler or server needs
// to be told about it.
import instantiate from "built:lapilli.mjs";
import gzipped from "built:lapilli.wasm.gz";

let compiled: Promise<WebAssembly.Module> | undefined;

async function compile(): Promise<WebAssembly.Module> {
  const stream = new Blob([gzipped]).stream().pipeThrough(new DecompressionStream("gzip"));
  return WebAssembly.compile(await new Response(stream).arrayBuffer());
}

export async function newInstance(): Promise<unknown> {
  const module = await (compiled ??= compile());
  return new Promise((resolve, reject) => {
    instantiate({
      instantiateWasm(imports, receive) {
        WebAssembly.instantiate(module, imports).then(receive, reject);
      },
    }).then(resolve, reject);
  });
}
