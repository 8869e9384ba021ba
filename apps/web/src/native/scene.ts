import type { Scene } from "../generated/scene.js";
import type { Place } from "../types.js";
import type { Native, Pointer } from "./native.js";
import { type Grid, GRID_SIZE, gridFields, readGrid, writePlace, writeStructs } from "./structs.js";

const MAX_LAYERS = 8;

/** A change to one emitter. See <lapilli/core/scene_edit.hpp>. */
export type Edit =
  | { kind: "add"; time: number; keys: { name: string } }
  | { kind: "revise"; emitter: string; time: number; keys: object }
  | { kind: "burst"; emitter: string; time: number; count: number }
  | { kind: "emit"; emitter: string; time: number; particles: readonly object[] }
  | { kind: "remove"; emitter: string };

/** What every edit needs to know of a scene, kept apart since writing out all its keys is slow. */
interface Outline {
  epoch?: string;
  names: readonly string[];
}

function outlineAfter(edit: Edit, { epoch, names }: Outline): Outline {
  if (edit.kind === "add") return { epoch, names: [...names, edit.keys.name] };
  return { epoch, names: edit.kind === "remove" ? names.filter((name) => name !== edit.emitter) : names };
}

/** A `lapilli_scene` whose keys never change. */
export class NativeScene {
  private parsed?: Scene;
  private outlined?: Outline;
  private complete = false;

  private constructor(
    private readonly native: Native,
    readonly pointer: Pointer,
  ) {}

  static parse(native: Native, json: string, name: string): NativeScene {
    return new NativeScene(native, native.word("scene_parse", json, name));
  }

  /** With presets expanded, and defaults left out. */
  get keys(): Scene {
    this.parsed ??= JSON.parse(this.native.textAt(this.native.word("scene_format", this.pointer))) as Scene;
    return this.parsed;
  }

  get outline(): Outline {
    return (this.outlined ??= { epoch: this.keys.epoch, names: this.keys.emitters?.map(({ name }) => name) ?? [] });
  }

  /** For each layer of terrain, its path as it was written, or nothing if it is not baked. */
  heightfieldPaths(): (string | undefined)[] {
    return [this.keys.terrain ?? []].flat().map((_, layer) => {
      const path = this.native.word("scene_heightfield", this.pointer, layer);
      return path === 0 ? undefined : this.native.textAt(path);
    });
  }

  /** A texture, model or grid that it still needs, as it was written. Throws if one that it has is unusable. */
  missingFile(): string | undefined {
    if (this.complete) return undefined;
    const path = this.native.word("scene_load_files", this.pointer);
    this.complete = path === 0;
    return this.complete ? undefined : this.native.textAt(path);
  }

  addFile(path: string, bytes: Uint8Array): void {
    const { native } = this;
    native.scope(() => native.call("scene_add_file", this.pointer, path, native.copy(bytes), bytes.length));
  }

  shareFilesOf(other: NativeScene): void {
    this.native.call("scene_share_files", this.pointer, other.pointer);
  }

  /** `history` is the seconds before the edit that must still replay. */
  edited(edit: Edit, history = Infinity): NativeScene {
    const { native } = this;
    const next = new NativeScene(native, native.word("scene_copy", this.pointer));
    try {
      if (edit.kind === "add") native.call("scene_add_emitter", next.pointer, edit.time, JSON.stringify(edit.keys));
      else if (edit.kind === "remove") native.call("scene_remove_emitter", next.pointer, edit.emitter);
      else if (edit.kind === "burst")
        native.call("scene_burst", next.pointer, edit.emitter, edit.time, BigInt(edit.count));
      else if (edit.kind === "emit")
        native.call("scene_emit", next.pointer, edit.emitter, edit.time, JSON.stringify(edit.particles));
      else native.call("scene_revise", next.pointer, edit.emitter, edit.time, JSON.stringify(edit.keys));
      if (edit.kind !== "remove" && history < Infinity)
        native.call("scene_prune_history", next.pointer, edit.time - history);
    } catch (error) {
      next.free();
      throw error;
    }
    next.outlined = outlineAfter(edit, this.outline);
    return next;
  }

  /** Where to sample the host's ground. Those of `sampled` that still serve are among them. */
  grids(origin: Place, sampled: Grid[]): Grid[] {
    const { native } = this;
    return native.scope(() => {
      const grids = writeStructs(native, GRID_SIZE, sampled.map(gridFields), MAX_LAYERS);
      const count = native.copy(Uint32Array.of(sampled.length));
      native.call("scene_grids", this.pointer, writePlace(native, origin), grids, count);
      const length = native.memory.getUint32(count, true);
      return Array.from({ length }, (_, i) => readGrid(native, grids + i * GRID_SIZE));
    });
  }

  free(): void {
    this.native.invoke("scene_free", this.pointer);
  }
}
