import type { Location, SourceFrame } from "../../isa/finding.js";
import type { Occupancy } from "../../isa/occupancy.js";
import type { StallCause, Stalls } from "./causes.js";

// Where the cycles of one dispatch went. Addresses are in the code object. Unless a comment says otherwise, cycles and
// counts are sums over the waves that ran.

/** Over all instructions, `cost` adds up to `Profile.waveCycles`. */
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
  /** What its active lanes moved. */
  readonly bytes: number;
  /** Cache lines that it asked for, and how many of them came from the first and from the second cache. */
  readonly lines: number;
  readonly firstLevelHits: number;
  readonly secondLevelHits: number;
  /** The lines that would have held its bytes, had they lain side by side. */
  readonly fewestLines: number;
  /** Cycles that LDS took beyond those of an access with no bank conflict. */
  readonly bankConflictCycles: number;
}

/** A part of a wait's stall, with the address of the other party: the operation, or the wait. */
export interface Charge {
  readonly address: number;
  readonly cycles: number;
}

export const PIPES = ["matrix", "vector", "transcendental", "lds", "memory"] as const;
export type PipeName = (typeof PIPES)[number];

/** The cycles for which each pipe was held. A pipe with none is left out. */
export type BusyCycles = Readonly<Partial<Record<PipeName, number>>>;

export interface InstructionCost extends Cost {
  readonly at: Location;
  /** The pipe that executes it. Scalar instructions and waits have none. */
  readonly pipe?: PipeName;
  /** For a wait: the operations that it completed, with their shares of its stall, costliest first. */
  readonly waitedFor?: readonly Charge[];
  /** For a memory operation: the waits that completed it, costliest first. */
  readonly awaitedBy?: readonly Charge[];
  readonly memory?: MemoryCost;
}

export interface SourceLine {
  readonly file: string;
  readonly line: number;
}

export interface LineCost extends Cost, SourceLine {
  /** From the command, if the file is at hand. */
  readonly text?: string;
  /** The parts of `cost` that came from inlined code, costliest first. A chain starts with the innermost frame. */
  readonly inlined?: readonly { readonly chain: readonly SourceFrame[]; readonly cost: number }[];
}

/** From `start` up to `end`. */
export interface AddressRange {
  readonly start: number;
  readonly end: number;
}

export interface Loop {
  /** Its place in `Profile.loops`, counted from 1. */
  readonly number: number;
  /** The number of the loop around it in the same function, and how many are around it. */
  readonly parent?: number;
  readonly depth: number;
  readonly function: string;
  /** The instruction at which a trip starts, and its last one by address. */
  readonly head: number;
  readonly last: number;
  /** Its code, inner loops included, by address. */
  readonly ranges: readonly AddressRange[];
  /** The line of the branch that closes it. */
  readonly file?: string;
  readonly line?: number;
  /** How often a wave came to it, and how many trips all waves made. */
  readonly entries: number;
  readonly trips: number;
  /** What waves spent in it, with inner loops and calls. `issueCycles` and `stalls` add up to `cycles`. */
  readonly cycles: number;
  readonly cyclesPerTrip: number;
  readonly issueCycles: number;
  readonly stalls: Stalls;
  readonly busyCycles: BusyCycles;
}

export interface PipeUse {
  readonly busyCycles: number;
  /** From 0 to 1: of the time for which the units that ran a wave had one. */
  readonly share: number;
}

export interface Throughput {
  /** Such as "matrix operations (f16)" or "LDS bytes". */
  readonly name: string;
  /** For the whole grid and the whole device. */
  readonly amount: number;
  readonly perCycle: number;
  readonly peakPerCycle: number;
}

export interface Limit {
  /** A pipe, the bandwidth of memory, the rate at which a wave issues, or a cause of stalls that no other wave hides. */
  readonly by: PipeName | "bandwidth" | "issue" | StallCause;
  readonly sentence: string;
}

export interface WaitCost {
  readonly address: number;
  /** Its stall, and the operations that share it. */
  readonly cycles: number;
  readonly operations: readonly Charge[];
  /** Set if `enough` can take its place on every path. `cycles` is what waves stood here beyond what that asks. */
  readonly tooStrong?: { readonly enough: string; readonly cycles: number };
  /** Set if no path needs `operation` before `neededAt`. `cycles` is what the work between the two could hide. */
  readonly tooEarly?: { readonly operation: number; readonly neededAt: number; readonly cycles: number };
}

export interface Spill {
  readonly address: number;
  /** A fixed slot of scratch, an indexed array there, or a lane of a VGPR that keeps an SGPR. */
  readonly kind: "slot" | "array" | "lane";
  readonly cycles: number;
}

/** The part of a large grid that ran under the clock. */
export interface Sample {
  readonly groups: number;
  readonly ofGroups: number;
  /** The units that ran it, and how long they took. */
  readonly units: number;
  readonly cycles: number;
  /** Whether all groups ran on the JIT too. If not, the others gave no results and were not checked. */
  readonly othersRan: boolean;
}

export interface Profile {
  readonly kernel: string;
  /** From the dispatch to the end of the last wave. */
  readonly cycles: number;
  readonly waves: number;
  /** If set, `cycles`, `busyUnits`, `throughput` and `limit` are estimates for the whole grid, and the rest is the sample's. */
  readonly sample?: Sample;
  /** The sum of the lives of all waves. */
  readonly waveCycles: number;
  /** The device that was modelled. A pair of compute units that shares work-groups counts as one. */
  readonly computeUnits: number;
  readonly simdsPerUnit: number;
  /** The units to which the grid gives a work-group. */
  readonly busyUnits: number;
  /** `achieved` is the mean number of resident waves on the SIMDs that had any. */
  readonly occupancy: Occupancy & { readonly achieved: number };
  readonly limit: Limit;
  readonly pipes: Readonly<Record<PipeName, PipeUse>>;
  readonly throughput: readonly Throughput[];
  readonly stalls: Stalls;
  /** Those that ran, each before those inside it. */
  readonly loops: readonly Loop[];
  /** Those that ran, by address. */
  readonly instructions: readonly InstructionCost[];
  /** This list and the next ones are costliest first. It is empty if the code has no line information. */
  readonly lines: readonly LineCost[];
  /** Those that stalled. */
  readonly waits: readonly WaitCost[];
  /** `cycles` are those that LDS spent on the conflicts. */
  readonly bankConflicts: readonly { readonly address: number; readonly cycles: number }[];
  /** `extraLines` are those beyond `MemoryCost.fewestLines`. */
  readonly scatteredAccesses: readonly { readonly address: number; readonly extraLines: number }[];
  readonly spills: readonly Spill[];
}
