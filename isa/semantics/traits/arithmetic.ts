// Counts operations as data sheets do: a multiplication and an addition are one each, and the zeros of a sparse matrix count.
import type { Instruction } from "../../instruction.js";
import type { WaveSize } from "../../targets.js";
import { factorNames, type Shape, shapeOf } from "../matrix/shape.js";

export interface Arithmetic {
  /** Such as "f32 vector" or "sparse f16 matrix". Each kind has a peak of its own. */
  readonly kind: string;
  /** Operations whatever EXEC is, and for each active lane. */
  readonly ofWave: number;
  readonly ofLane: number;
}

const FLOAT_ARITHMETIC = /^v_(dual_)?(pk_)?(?:(add|sub|mul(?!lit))|fma|mad|mac|(dot2))\w*?_(b?f16|f32|f64)$/;

function vectorArithmeticOf({ mnemonic }: Instruction): Arithmetic[] {
  const match = FLOAT_ARITHMETIC.exec(mnemonic);
  if (!match) return [];
  const [, , packed, single, dot, type] = match;
  return [{ kind: `${type} vector`, ofWave: 0, ofLane: (single ? 1 : 2) * (packed || dot ? 2 : 1) }];
}

/** Types that differ only in their signs, or in how they split their bits, are equally fast. */
const SAME_SPEED: Readonly<Record<string, string | undefined>> = { bf8: "fp8", bf6: "fp6", iu8: "i8", iu4: "i4" };
const RESULT_BITS = /\d+$/;

function matrixArithmeticOf(shape: Shape, instruction: Instruction, waveSize: WaveSize): Arithmetic {
  const { unit, rows, depth, result, isSparse } = shape;
  const fields = unit === "mfma" ? ["cbsz", "blgp"] : ["matrix_a_fmt", "matrix_b_fmt"];
  const types = factorNames(shape, fields, instruction).map((name) => SAME_SPEED[name] ?? name);
  const { dst } = instruction.operands;
  const resultBits = (dst?.kind === "vector" ? dst.count : 0) * 32 * waveSize;
  // An MFMA may make several blocks, and a WMMA may leave half of each register unused.
  const elements = unit === "mfma" ? resultBits / Number(RESULT_BITS.exec(result)) : rows * 16;
  const kind = `${isSparse ? "sparse " : ""}${types.sort().at(-1)} matrix`;
  return { kind, ofWave: 2 * elements * depth, ofLane: 0 };
}

/** Of vector instructions, only the additions and multiplications of floats count. */
export function arithmeticOf(instruction: Instruction, waveSize: WaveSize): Arithmetic[] {
  const shape = shapeOf(instruction.mnemonic);
  if (shape) return [matrixArithmeticOf(shape, instruction, waveSize)];
  return [instruction, instruction.second ?? []].flat().flatMap(vectorArithmeticOf);
}
