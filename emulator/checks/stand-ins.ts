import type { Expr } from "../../isa/semantics/expr.js";
import type { Use } from "../../isa/semantics/footprint.js";
import type { ScalarWrite } from "../../isa/semantics/operation.js";
import type { PathState } from "../code/paths.js";
import type { Site } from "../code/site.js";
import type { AccessStep } from "../code/steps.js";
import type { Space } from "../state/in-flight.js";
import { signature } from "../wasm/code.js";
import type { Callable } from "../wasm/module.js";
import { Type } from "../wasm/opcodes.js";
import type { AccessTest } from "./access-test.js";

// Translated code calls no check. It can take a group through barriers, make calls and returns, and run whole groups,
// all without leaving WebAssembly. It does each only if every check that has such events says what stands in for them.
//
// A `suspect` is a uniform expression over a wave's registers. Where it is not zero, the events arrive after all.

export const scalarWrite = (register: number, value: Expr): ScalarWrite => ({ kind: "scalar", register, value });

/** That of a stand-in's functions, which take a wave. */
export const WAVE_SIGNATURE = signature([Type.i32]);

/** What the waves bring to a barrier is combined, and put in this register of each. The maximum is unsigned. */
export interface Gathered {
  readonly register: number;
  readonly value: Expr | (() => Callable);
  readonly by: "union" | "maximum";
}

/** Stands in for `signalBarrier`, `releaseBarrier` and `passBarrier`, where all waves of a group meet. */
export interface BarrierStandIn {
  readonly suspect: Expr;
  readonly gathers?: readonly Gathered[];
  /** Made in each wave after that, and then this function is called. */
  readonly atRelease: readonly ScalarWrite[];
  afterRelease?(): Callable;
}

/** Stands in for `call` and `return`. If the wave leaves translated code before the return, `call` arrives then. */
export interface CallStandIn {
  /** Tested at both the call and the return, and at the call alone. */
  readonly suspect?: Expr;
  readonly suspectCall?: Expr;
  /**
   * Scalar registers that `call` finds as they were, however late it arrives. Those in `kept` must be the same at the
   * return, and those in `restored` are put back then.
   */
  readonly recorded?: readonly number[];
  readonly kept?: readonly number[];
  readonly restored?: readonly number[];
  /** Made at the call, before and after registers are recorded, and at the return, before they are restored. */
  readonly beforeCall?: readonly ScalarWrite[];
  readonly atCall?: readonly ScalarWrite[];
  readonly atReturn?: readonly ScalarWrite[];
  mayReturnIn?(state: PathState): boolean;
  /** At most one check has them. */
  readonly checksums?: Checksums;
}

/** Takes a wave, and gives a sum of the registers that a function must keep. It takes the function's inactive lanes too. */
export const CHECKSUM_SIGNATURE = signature([Type.i32, Type.i32, Type.i32]);

/** A callee's checksum must be the same at its return as at its call. */
export interface Checksums {
  /** Absent while calls to this address must be seen. */
  of(callee: number): Callable | undefined;
  /** Rises whenever one that was given no longer holds. */
  readonly revision: number;
}

/**
 * Stands in for `startGroup`, `endWave` and `endGroup`, and for a `releaseVgprs` just before a wave's end, in a group
 * whose calls are all quiet and have returned. The first group of a launch on each thread always has its events, and
 * later waves start with the registers that `startGroup` gave to its waves.
 */
export interface GroupStandIn {
  /** Tested for each wave at its end. */
  readonly suspect?: Expr;
  readonly atStart: readonly ScalarWrite[];
}

/** For a check whose events can show nothing in such a group. */
export const NOTHING_AT_START: GroupStandIn = { atStart: [] };

/** Stands in for `access` and `control`, where translated code follows unset bits. */
export interface UnsetTests {
  /** Whether an access merely carries the unset bits of a source. If not, they must be seen. */
  isCarried(step: AccessStep, source: Use): boolean;
  /** The staged register whose unset bits must be seen before a branch. */
  readonly decidesBranch: number;
  /** A flag for the lanes of a store to global memory that must be seen, from the unset bits of its dwords. */
  suspectStore(step: AccessStep, unsetBits: readonly Expr[]): Expr;
}

export interface StandIns {
  readonly barrier?: BarrierStandIn;
  readonly call?: CallStandIn;
  readonly group?: GroupStandIn;
  /** For each of global memory and LDS that an access may reach. */
  accessTestOf?(site: Site, step: AccessStep, space: Space): AccessTest | undefined;
  /** At most one check has them. */
  readonly unset?: UnsetTests;
}
