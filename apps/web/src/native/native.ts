import { LapilliError } from "../error.js";

/** An address in WebAssembly's memory. 0 is null. */
export type Pointer = number;

/** Emscripten's tables of WebGL objects. */
export interface GlTables {
  textures: (WebGLTexture | null)[];
  getNewId(table: unknown[]): number;
  registerContext(gl: WebGL2RenderingContext, attributes: object): number;
  makeContextCurrent(handle: number): void;
  deleteContext(handle: number): void;
}

interface Instance extends Record<`_${string}`, (...parameters: (number | bigint)[]) => number> {
  GL: GlTables;
  HEAPU8: Uint8Array<ArrayBuffer>;
  UTF8ToString(text: Pointer): string;
  stringToNewUTF8(text: string): Pointer;
}

/** One instance of the C API of <lapilli/lapilli.h>. Its memory never shrinks, so each layer has its own. */
export class Native {
  private temporaries: Pointer[] = [];

  private constructor(private readonly instance: Instance) {}

  static async create(): Promise<Native> {
    const { newInstance } = await import("./binary.js");
    return new Native((await newInstance()) as Instance);
  }

  get gl(): GlTables {
    return this.instance.GL;
  }

  /** Good until the next call, which may grow the memory. */
  get memory(): DataView<ArrayBuffer> {
    return new DataView(this.instance.HEAPU8.buffer);
  }

  /** Calls `lapilli_NAME`, which gives no status. */
  invoke(name: string, ...parameters: (number | bigint)[]): number {
    return this.instance[`_lapilli_${name}`](...parameters);
  }

  /** Calls `lapilli_NAME`, and throws its error. */
  call(name: string, ...parameters: (number | bigint | string)[]): void {
    this.scope(() => {
      const values = parameters.map((value) => (typeof value === "string" ? this.text(value) : value));
      if (this.invoke(name, ...values) !== 0) throw new LapilliError(this.textAt(this.invoke("last_error")));
    });
  }

  /** The same for a function whose last parameter receives `size` bytes. */
  receive(name: string, size: number, ...parameters: (number | bigint | string)[]): DataView {
    return this.scope(() => {
      const result = this.allocate(size);
      this.call(name, ...parameters, result);
      return new DataView(this.memory.buffer.slice(result, result + size));
    });
  }

  /** The same for a pointer, a size or a flag. */
  word(name: string, ...parameters: (number | bigint | string)[]): number {
    return this.receive(name, 4, ...parameters).getUint32(0, true);
  }

  /** Frees, after `work`, all that it allocated. */
  scope<Result>(work: () => Result): Result {
    const first = this.temporaries.length;
    try {
      return work();
    } finally {
      for (const pointer of this.temporaries.splice(first)) this.instance._free(pointer);
    }
  }

  allocate(size: number): Pointer {
    return this.hold(size < 2 ** 31 ? this.instance._malloc(Math.max(size, 1)) : 0);
  }

  copy(values: ArrayBufferView): Pointer {
    const pointer = this.allocate(values.byteLength);
    this.instance.HEAPU8.set(new Uint8Array(values.buffer, values.byteOffset, values.byteLength), pointer);
    return pointer;
  }

  text(text: string): Pointer {
    return this.hold(this.instance.stringToNewUTF8(text));
  }

  textAt(pointer: Pointer): string {
    return this.instance.UTF8ToString(pointer);
  }

  private hold(pointer: Pointer): Pointer {
    if (pointer === 0) throw new LapilliError("Memory ran out. Ask for fewer particles or a coarser terrain.");
    this.temporaries.push(pointer);
    return pointer;
  }
}
