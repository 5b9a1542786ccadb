import type { Access } from "../../../../isa/semantics/operation.js";
import type { WaveCode } from "../../../state/wave-code.js";
import { signature } from "../../../wasm/code.js";
import type { ModuleBuilder } from "../../../wasm/module.js";
import { Type } from "../../../wasm/opcodes.js";
import type { LastingMachine } from "../../machine.js";
import type { AccessTests } from "./access-tests.js";

export type RegionPart = "defined" | "data" | "unset";

/** All that the code for an access depends on. Instructions of one shape share one function. */
export interface AccessShape {
  readonly space: "global" | "lds" | "scratch" | "flat";
  /** Whether the address is a flat one, whose high word must be the space's aperture. */
  readonly viaFlat: boolean;
  readonly kind: Access["kind"];
  readonly bytes: number;
  readonly hasAllLanes: boolean;
  /** Whether the displacement is the whole address. */
  readonly isUniform: boolean;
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
  /** The number of the callback for `saving.ts`. */
  readonly save: number;
}

/** The distance from a byte to its written bits, or zero if translated code meets none. */
export function writtenPlaneOf(
  { tracksUnset, slotPlan }: LastingMachine,
  { space }: Pick<AccessShape, "space">,
): number {
  if (!tracksUnset || space === "global") return 0;
  return space === "lds" ? slotPlan.ldsPlane : slotPlan.scratchPlane;
}
