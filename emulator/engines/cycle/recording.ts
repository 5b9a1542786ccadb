import type { Location, SourceFrame } from "../../../isa/finding.js";
import type { Occupancy } from "../../../isa/occupancy.js";

// What the cycle engine records of one dispatch. `RunOptions.record` asks for it, and `Outcome.recordings` has one for
// each dispatch that started. Cycles count from the start of the dispatch, and addresses are in the code object.

/** Why a wave could not issue its next instruction. Timelines hold an index into this list. */
export const STALL_CAUSES = [
  "vector-memory",
  "lds",
  "scalar-memory",
  "export",
  "counter-full",
  "barrier",
  "dependency",
  "alu-busy",
  "transcendental-busy",
  "matrix-busy",
  "memory-busy",
  "arbitration",
  "branch",
  "sleep",
] as const;

export type StallCause = (typeof STALL_CAUSES)[number];

export const STALL_MEANINGS: Readonly<Record<StallCause, string>> = {
  "vector-memory": "waiting for global memory or scratch",
  lds: "waiting for LDS",
  "scalar-memory": "waiting for a scalar load or a message",
  export: "waiting for an export or a parameter load",
  "counter-full": "a wait counter is at its maximum",
  barrier: "waiting for the other waves of the group",
  dependency: "waiting for an ALU result",
  "alu-busy": "the vector ALU is in use",
  "transcendental-busy": "the transcendental pipe is in use",
  "matrix-busy": "the matrix core is in use",
  "memory-busy": "the queue to LDS or vector memory is full",
  arbitration: "another wave took the issue slot",
  branch: "fetching after a branch",
  sleep: "s_sleep, s_nop or a spin loop",
};

/** Cycles summed over waves. A cause with none is left out. */
export type Stalls = Readonly<Partial<Record<StallCause, number>>>;

/** Cycles summed over waves. Over all instructions, `cost` adds up to `Profile.waveCycles`. */
export interface Cost {
  readonly runs: number;
  readonly issueCycles: number;
  /** How long waves stood here before they could issue. */
  readonly stallCycles: number;
  readonly stalls: Stalls;
  /** How long waits, wherever they are, stalled for the memory operations issued here. */
  readonly chargedCycles: number;
  /** Issue, stalls and charges, less the stalls that are charged to a memory operation. */
  readonly cost: number;
}

/** Sums over the runs of a memory instruction. */
export interface MemoryCost {
  /** From issue to completion. */
  readonly latencyCycles: number;
  /** Cache lines that it asked for, and how many of them came from the first and from the second cache. */
  readonly lines: number;
  readonly firstLevelHits: number;
  readonly secondLevelHits: number;
  /** Cycles that LDS took beyond those of an access with no bank conflict. */
  readonly bankConflictCycles: number;
}

export interface InstructionCost extends Cost {
  readonly at: Location;
  /** For a wait: the operations that its stall is charged to, costliest first. */
  readonly waitedFor?: readonly { readonly address: number; readonly cycles: number }[];
  readonly memory?: MemoryCost;
}

/** The line that an instruction's cost goes to. Code that was inlined from a header counts where it was called. */
export function ownLineOf(at: Location): SourceFrame {
  const frames = [at, ...(at.inlinedAt ?? [])];
  return frames.find(({ file }) => file === frames.at(-1)?.file) ?? at;
}

export interface LineCost extends Cost {
  readonly file: string;
  readonly line: number;
}

export interface Profile {
  readonly kernel: string;
  /** From the start of the first wave to the end of the last. */
  readonly cycles: number;
  readonly waves: number;
  /** The sum of the lives of all waves. */
  readonly waveCycles: number;
  /** The device that was modelled. A pair of compute units that shares work-groups counts as one. */
  readonly computeUnits: number;
  readonly simdsPerUnit: number;
  /** `achieved` is the mean number of resident waves on the SIMDs that had any. */
  readonly occupancy: Occupancy & { readonly achieved: number };
  readonly stalls: Stalls;
  /** Those that ran, by address. */
  readonly instructions: readonly InstructionCost[];
  /** Costliest first. Empty if the code has no line information. */
  readonly lines: readonly LineCost[];
}

/** Columns of equal length: row `i` is entry `i` of each. */
export type Table<Column extends string> = { readonly length: number } & { readonly [Name in Column]: Uint32Array };

/** `wave` is a row of `waves`. Tables mix the rows of all waves, but those of one wave are in the order of time. */
export interface Timeline {
  /** `group` is the work-group's number, with x changing fastest, and `index` the wave's place in it. */
  readonly waves: Table<"group" | "index" | "unit" | "simd" | "start" | "end">;
  /** The instruction holds its wave from `start` up to `end`. */
  readonly issues: Table<"wave" | "address" | "start" | "end">;
  /** The wave stands at `address`. `blamed` is the address of the operation that a wait waits for, or else `address`. */
  readonly stalls: Table<"wave" | "address" | "start" | "end" | "cause" | "blamed">;
  /** Memory operations from issue to completion, with a row for each counter that one raises. */
  readonly operations: Table<"wave" | "address" | "start" | "end" | "counter">;
  /** From `cycle` on, the wave's counter is at `level`. */
  readonly levels: Table<"wave" | "cycle" | "counter" | "level">;
  /** The names that `counter` indexes. */
  readonly counters: readonly string[];
  /** The size of the grid in work-groups. */
  readonly groups: readonly [number, number, number];
  /** The last cycle that is recorded. */
  readonly end: number;
  /** Whether the limit on events cut it short. Units run in batches, so later waves may be missing altogether. */
  readonly truncated: boolean;
}

export interface Recording {
  readonly profile: Profile;
  readonly timeline?: Timeline;
}

export interface RecordingRequest {
  /** The most rows that the timeline of a dispatch may have, over all its tables. Absent: no timeline. */
  readonly timelineEvents?: number;
}

export const DEFAULT_TIMELINE_EVENTS = 1_000_000;
