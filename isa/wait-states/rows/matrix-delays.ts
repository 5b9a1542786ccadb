// How long the results of an MFMA take, where AGPRs and VGPRs share a file.

import { isSameOpcode } from "../../semantics/traits/index.js";
import type { Footprint } from "../footprint.js";
import type { MatrixTiming } from "../matrix-timing.js";
import { accumulator } from "./parties.js";

export type Pipeline = MatrixTiming["pipeline"];

/** Wait states after an MFMA, by its pipeline, from its passes. */
export type Delay = Partial<Record<Pipeline, (passes: number) => number>>;

export const after =
  (delay: Delay) =>
  ({ matrix }: Footprint): number =>
    (matrix && delay[matrix.pipeline]?.(matrix.passes)) ?? 0;

export function takesExactResult(first: Footprint, second: Footprint): boolean {
  const [result] = first.vectorWrites;
  return accumulator(second).some(({ register, count }) => register === result.register && count === result.count);
}

export const takesPartOfResult = (first: Footprint, second: Footprint): boolean => !takesExactResult(first, second);

/** The result is forwarded to operand C only along a chain of one opcode, whose formats take equally long. */
export function takesResultOfOtherShape(first: Footprint, second: Footprint): boolean {
  const isAlike = isSameOpcode(first.instruction, second.instruction) && first.matrix?.passes === second.matrix?.passes;
  return !isAlike && takesExactResult(first, second);
}

export interface MatrixDelays {
  /** Before the result is read, other than as C, or overwritten. f64 has its own figures. */
  readonly result: Delay;
  /** Before a VALU instruction or operand A or B reads the result of the f64 16x16 shape. */
  readonly largeF64Result: number;
  /** Before an MFMA takes exactly the result as C. */
  readonly exactC?: Delay;
  /** Before an MFMA of each pipeline takes a range that overlaps the result as C. */
  readonly overlappingC: Partial<Record<Pipeline, Delay>>;
}

const SMALL_F64_PASSES = 4;

export const f64BySize = (small: number, large: number) => (passes: number) =>
  passes === SMALL_F64_PASSES ? small : large;
export const plus = (extra: number) => (passes: number) => passes + extra;

/** gfx950 adds a wait state to every XDL shape but those of two passes. */
const plusUnlessShort = (extra: number) => (passes: number) => passes + extra - (passes === 2 ? 1 : 0);
const ifShort = (passes: number): number => (passes === 2 ? 2 : 0);

export const CDNA2_DELAYS: MatrixDelays = {
  result: { xdl: plus(3) },
  largeF64Result: 11,
  overlappingC: { xdl: { xdl: plus(0) }, f64: { xdl: plus(1), f64: f64BySize(4, 9) } },
};

const CDNA3_INTO_WIDE: Delay = { xdl: plus(1), f32: plus(0), f64: f64BySize(4, 9) };

export const CDNA3_DELAYS: MatrixDelays = {
  result: { xdl: plus(3), f32: plus(2) },
  largeF64Result: 11,
  exactC: { xdl: ifShort, f32: ifShort },
  overlappingC: { xdl: { xdl: plus(1) }, f32: CDNA3_INTO_WIDE, f64: CDNA3_INTO_WIDE },
};

const CDNA4_INTO_WIDE: Delay = { xdl: plusUnlessShort(2), f32: plus(0), f64: f64BySize(4, 17) };

export const CDNA4_DELAYS: MatrixDelays = {
  result: { xdl: plusUnlessShort(4), f32: plus(2) },
  largeF64Result: 19,
  exactC: { xdl: ifShort, f32: ifShort },
  overlappingC: { xdl: { xdl: plus(2) }, f32: CDNA4_INTO_WIDE, f64: CDNA4_INTO_WIDE },
};
