import type { CodeObject, Kernel } from "../isa/code-object/types.js";
import type { WavesanError } from "../isa/errors.js";
import type { Finding, Location, Rule } from "../isa/finding.js";
import type { Parameters } from "./cycle/parameters.js";
import type { Recording, RecordingRequest } from "./cycle/recording.js";

// A job describes a run and holds no state, because the emulator may start it again to word a race.

export type Triple = readonly [number, number, number];

/** The guest address of a buffer of the job, by name. */
export type AddressOf = (buffer: string) => number;

export interface BufferSpec {
  readonly name: string;
  readonly size: number;
  /** Makes the buffer this device global of the code object, rather than new memory. */
  readonly symbol?: string;
  /** Whether its bytes count as never written, for the `uninitialized` rule. */
  readonly unset?: boolean;
  /** How many of its first bytes the caller will compare, for the same rule. */
  readonly comparedBytes?: number;
  /** Writes the first contents over zeros, or over the global's own. It gives the same bytes every time. */
  initialize?(bytes: Uint8Array, addressOf: AddressOf): void;
}

export interface RegisterValue {
  readonly file: "scalar" | "vector";
  readonly register: number;
  /** For a scalar register, `workItem` is the first of the wave. */
  value(group: Triple, workItem: Triple, addressOf: AddressOf): number;
}

/** What a graphics driver would set up for a shader. */
export interface ShaderState {
  readonly registers: readonly RegisterValue[];
  /** The lanes that start active, in every wave. */
  readonly exec?: bigint;
  /** The first bytes of LDS in each work-group, which hold a pixel shader's attributes. */
  lds?(group: Triple): Uint8Array;
  /** The buffers that take exports, by export target: four dwords for each work-item of the grid. */
  readonly exports?: ReadonlyMap<number, string>;
}

export interface Dispatch {
  readonly kernel: Kernel;
  readonly groups: Triple;
  readonly groupSize: Triple;
  /** The size of the last group in each dimension, where the grid is not a whole number of groups. */
  readonly lastGroupSize?: Triple;
  /** LDS bytes after the kernel's own, `__local` arguments included. */
  readonly dynamicLds: number;
  /** Scratch bytes for each lane that are added if the kernel has a dynamic stack. */
  readonly dynamicStack: number;
  /** The explicit arguments at their offsets. The emulator adds the hidden ones. */
  argumentBytes(addressOf: AddressOf): Uint8Array;
  /** Runs only these work-groups, numbered with x changing fastest. */
  readonly onlyGroups?: readonly number[];
  readonly shader?: ShaderState;
}

export interface Job {
  readonly code: CodeObject;
  readonly buffers: readonly BufferSpec[];
  /** Run one after another, on the same buffers. */
  readonly dispatches: readonly Dispatch[];
}

export type EngineName = "jit" | "interpreter" | "cycle";
export type Completion = "random" | "earliest" | "latest";

export interface Progress {
  readonly groupsDone: number;
  readonly groups: number;
  readonly instructions: number;
}

export interface RunOptions {
  readonly engine: EngineName;
  readonly checks: ReadonlySet<Rule>;
  /** Also reports what LLVM avoids but the hardware is not known to need. */
  readonly strict?: boolean;
  readonly seed: number;
  readonly completion: Completion;
  /** Absent: all cores, once the launch is large enough to gain. */
  readonly threads?: number;
  readonly maxInstructions: number;
  /** For testing the JIT: "eager" translates cold code too, and "hand-over" also leaves at every memory instruction. */
  readonly jitMode?: "eager" | "hand-over";
  /** Replaces parameters of the cycle engine's model. */
  readonly timing?: Partial<Parameters>;
  /** What the cycle engine should record. */
  readonly record?: RecordingRequest;
  /** Ends the run early, with what was found so far. */
  readonly signal?: AbortSignal;
  onProgress?(progress: Progress): void;
}

export interface Statistics {
  readonly instructions: number;
  readonly waves: number;
  readonly seconds: number;
  readonly cycles?: number;
  /** How many threads took part. */
  readonly threads: number;
}

/** What is known of a buffer's final bytes. `at` is an offset in it. */
export interface BufferShadows {
  /** Has a one for each unset bit. Absent if there can be none. */
  readonly unset: Uint8Array | undefined;
  /** Stores that put some of those there. */
  readonly unsetStores: readonly Location[];
  /** Tells an unset byte that was stored from one that nothing has touched. Exact for bytes that are compared. */
  hadUnsetStore(at: number): boolean;
  /** For a dispatch with `onlyGroups`: whether its groups alone decide the byte. */
  isDecided(at: number): boolean;
}

export interface Outcome {
  readonly findings: readonly Finding[];
  /** The final contents of each buffer, by name. */
  readonly buffers: ReadonlyMap<string, Uint8Array>;
  readonly shadows: ReadonlyMap<string, BufferShadows>;
  readonly stats: Statistics;
  /** The addresses of the instructions that ran. */
  readonly executed: ReadonlySet<number>;
  /** One for each dispatch that started, if `record` asked the cycle engine for them. */
  readonly recordings: readonly Recording[];
  /** Whether every wave ran to its end. A deadlock or an interruption leaves this false with no `error`. */
  readonly finished: boolean;
  /** Why the run could not go on. */
  readonly error?: WavesanError;
}
