// What the Emscripten build makes. tools/build.js resolves these names.

declare module "built:lapilli.wasm.gz" {
  const bytes: Uint8Array<ArrayBuffer>;
  export default bytes;
}

declare module "built:lapilli.mjs" {
  export default function instantiate(settings: {
    instantiateWasm(imports: WebAssembly.Imports, receive: (instance: WebAssembly.Instance) => void): void;
  }): Promise<unknown>;
}
