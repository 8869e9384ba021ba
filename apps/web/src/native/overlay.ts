import { keepingBindings } from "../gl_bindings.js";
import type { HostFrame } from "../host.js";
import type { Options, Particle, Vector } from "../types.js";
import type { Native, Pointer } from "./native.js";
import type { NativeScene } from "./scene.js";
import { writeStructs } from "./structs.js";
import type { NativeTerrain } from "./terrain.js";

const DEPTH_FORMS = ["standard", "reversed", "logarithmic"];
const CONTACTS = ["flying", "sliding", "resting"] as const;
const PARTICLE_SIZE = 72;

/** A `lapilli_overlay` in a WebGL context, which every method leaves as it found it. */
export class NativeOverlay {
  private readonly context: number;
  private readonly pointer: Pointer;
  /** The names by which C++ knows the host's depth textures during a frame. */
  private readonly borrowedNames: number[] = [];

  constructor(
    private readonly native: Native,
    private readonly gl: WebGL2RenderingContext,
    scene: NativeScene,
    terrain: NativeTerrain,
    { backend = "auto", draw = "auto" }: Options,
  ) {
    for (const name of ["EXT_color_buffer_float", "EXT_float_blend", "WEBGL_debug_renderer_info"])
      gl.getExtension(name);
    this.context = native.gl.registerContext(gl, { majorVersion: 2, enableExtensionsByDefault: false });
    try {
      this.pointer = this.withGl(() => {
        const options = writeStructs(native, 12, [
          { doubles: [], words: [native.text(backend), native.text(draw), 1] },
        ]);
        return native.word("overlay_create", scene.pointer, terrain.pointer, native.invoke("webgl_loader"), options);
      });
    } catch (error) {
      native.gl.deleteContext(this.context);
      throw error;
    }
  }

  setScene(scene: NativeScene): void {
    this.withGl(() => this.native.call("overlay_set_scene", this.pointer, scene.pointer));
  }

  setStepBudget(steps: number): void {
    this.native.call("overlay_set_step_budget", this.pointer, BigInt(Math.ceil(Math.min(steps, 2 ** 53))));
  }

  setFrameBudget(milliseconds: number): void {
    this.native.call("overlay_set_frame_budget", this.pointer, milliseconds);
  }

  /** Blends the frame's particles over the canvas. */
  draw({ time, width, height, worldToClip, localToWorld, depths }: HostFrame): void {
    const { native } = this;
    this.withGl(() => {
      const structs = depths.map(({ texture, form, near, far, range = 1, packed = false }, i) => {
        const name = (this.borrowedNames[i] ??= native.gl.getNewId(native.gl.textures));
        native.gl.textures[name] = texture;
        return { doubles: [near, far, range], words: [DEPTH_FORMS.indexOf(form), name, Number(packed)] };
      });
      const matrices = [worldToClip, localToWorld].map((matrix) =>
        matrix ? native.copy(Float64Array.from(matrix)) : 0,
      );
      const words = [width, height, ...matrices, writeStructs(native, 48, structs), depths.length];
      native.call("overlay_draw", this.pointer, writeStructs(native, 32, [{ doubles: [time], words }]));
    });
  }

  catchUp(time: number): boolean {
    return this.withGl(() => this.native.word("overlay_catch_up", this.pointer, time) !== 0);
  }

  activeAt(time: number): boolean {
    return this.native.word("overlay_active_at", this.pointer, time) !== 0;
  }

  alive(): number {
    return this.withGl(() => Number(this.native.receive("overlay_alive", 8, this.pointer).getBigInt64(0, true)));
  }

  state(): { backend: string; draw: string; thinning: number } {
    const state = this.native.receive("overlay_state", 12, this.pointer);
    const [backend, draw] = [0, 4].map((offset) => this.native.textAt(state.getUint32(offset, true)));
    return { backend, draw, thinning: state.getInt32(8, true) };
  }

  particles(time: number, emitterNames: readonly string[]): Particle[] {
    const { native } = this;
    return this.withGl(() => {
      const length = native.word("overlay_particles", this.pointer, time, 0, 0);
      const first = native.allocate(length * PARTICLE_SIZE);
      native.word("overlay_particles", this.pointer, time, first, length);
      const { memory } = native;
      const vectorAt = (start: Pointer) =>
        [0, 8, 16].map((offset) => memory.getFloat64(start + offset, true)) as Vector;
      return Array.from({ length }, (_, i) => {
        const start = first + i * PARTICLE_SIZE;
        return {
          emitter: emitterNames[memory.getInt32(start + 64, true)],
          id: Number(memory.getBigInt64(start + 56, true)),
          position: vectorAt(start),
          velocity: vectorAt(start + 24),
          age: memory.getFloat64(start + 48, true),
          state: CONTACTS[memory.getInt32(start + 68, true)],
        };
      });
    });
  }

  free(): void {
    this.withGl(() => this.native.invoke("overlay_free", this.pointer));
    this.native.gl.deleteContext(this.context);
  }

  private withGl<Result>(work: () => Result): Result {
    this.native.gl.makeContextCurrent(this.context);
    return keepingBindings(this.gl, () => this.native.scope(work));
  }
}
