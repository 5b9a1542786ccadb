import type { Access } from "../../../../isa/semantics/operation.js";
import type { WaveCode } from "../../../state/wave-code.js";
import { signature } from "../../../wasm/code.js";
import type { ModuleBuilder } from "../../../wasm/module.js";
import { Type } from "../../../wasm/opcodes.js";
import type { LastingMachine } from "../../machine.js";
import type { LateCalls } from "../late-calls.js";
import type { AccessFunctions } from "./access-functions.js";
import type { AccessTests } from "./access-tests.js";

export type RegionPart = "defined" | "data" | "unset";

/**
 * What the address of a lane is.
 * - `uniform`: the displacement.
 * - `row`: that, plus the lane's word of the address row.
 * - `pair`: the same with two rows, for 64 bits. In LDS and scratch, the high word must be the aperture.
 * - `based`: the pair of scalars at `STAGING.scalar.address`, plus the lane's word.
 * - `ranged`: the same, for the lanes that end within as many bytes of the base as the displacement says.
 */
export type AddressForm = "uniform" | "row" | "pair" | "based" | "ranged";

/** All that the code for an access depends on. Instructions of one shape share one function. */
export interface AccessShape {
  readonly space: "global" | "lds" | "scratch" | "flat";
  readonly address: AddressForm;
  readonly kind: Access["kind"];
  readonly bytes: number;
  readonly hasAllLanes: boolean;
  /** Whether it stands for several accesses of a dword each. */
  readonly isJoined: boolean;
  /** Whether written bits move with the data, to or from the `WRITTEN_BITS` rows. If not, data must be defined. */
  readonly movesWrittenBits: boolean;
  /** For global memory: the data of a region with no unset bits, or the data or the unset bits of one with a shadow. */
  readonly part: RegionPart;
  readonly tests: AccessTests;
}

/**
 * An access function takes the wave, then these. Rows are heap addresses. It returns 0 if the interpreter must make
 * the access, and otherwise `DONE` with the `Space` bit of what it touched. Before it fails it may have loaded or
 * stored some lanes, which the interpreter then repeats; it never makes an atomic.
 */
export const Parameter = { addressRow: 1, displacement: 2, dataRow: 3, lanes: 4 } as const;
export const ACCESS_SIGNATURE = signature([Type.i32, Type.i32, Type.i32, Type.i32, Type.i64]);
export const DONE = 8;

export const dwordsOf = (bytes: number): number[] => Array.from({ length: Math.ceil(bytes / 4) }, (_, dword) => dword);

/** The access function that is being emitted. */
export interface AccessContext {
  readonly machine: LastingMachine;
  readonly code: WaveCode;
  readonly module: ModuleBuilder;
  readonly late: LateCalls;
  readonly functions: AccessFunctions;
}

/** The distance from a byte to its written bits, or zero if translated code meets none. */
export function writtenPlaneOf(
  { tracksUnset, slotPlan }: LastingMachine,
  { space }: Pick<AccessShape, "space">,
): number {
  if (!tracksUnset || space === "global") return 0;
  return space === "lds" ? slotPlan.ldsPlane : slotPlan.scratchPlane;
}
