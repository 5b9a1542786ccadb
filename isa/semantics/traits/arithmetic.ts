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

const dual = (name: string, type = "f32"): string =>
  `v_dual_${name}_${type} v0, v0, v1 :: v_dual_${name}_${type} v1, v2, v3`;

/** By kind: the instructions that may be faster than another of that kind, on the targets that have them. */
export const ARITHMETIC_AT_PEAK: Readonly<Record<string, readonly string[] | undefined>> = {
  "f64 vector": ["v_fma_f64 v[0:1], v[0:1], v[0:1], v[0:1]"],
  "f32 vector": ["v_fma_f32 v0, v0, v0, v0", "v_pk_fma_f32 v[0:1], v[0:1], v[0:1], v[0:1]", dual("fmac")],
  "f16 vector": ["v_pk_fma_f16 v0, v0, v0, v0", dual("dot2acc_f32", "f16")],
  "bf16 vector": ["v_pk_fma_bf16 v0, v0, v0, v0", dual("dot2acc_f32", "bf16")],
  "f16 matrix": ["v_mfma_f32_16x16x32_f16 v[0:3], v[4:7], v[4:7], 0"],
  "bf16 matrix": [
    "v_mfma_f32_16x16x16bf16_1k v[0:3], v[4:5], v[4:5], 0",
    "v_mfma_f32_16x16x32_bf16 v[0:3], v[4:7], v[4:7], 0",
  ],
  "i8 matrix": ["v_mfma_i32_16x16x64_i8 v[0:3], v[4:7], v[4:7], 0"],
  "fp8 matrix": [
    "v_mfma_f32_16x16x128_f8f6f4 v[0:3], v[4:11], v[4:11], 0",
    "v_wmma_f32_16x16x128_fp8_fp8 v[0:7], v[8:23], v[8:23], 0",
  ],
  "sparse f16 matrix": ["v_smfmac_f32_16x16x64_f16 v[0:3], v[4:7], v[8:15], v16"],
  "sparse bf16 matrix": ["v_smfmac_f32_16x16x64_bf16 v[0:3], v[4:7], v[8:15], v16"],
  "sparse i8 matrix": ["v_smfmac_i32_16x16x128_i8 v[0:3], v[4:7], v[8:15], v16"],
  "sparse fp8 matrix": ["v_smfmac_f32_16x16x128_fp8_fp8 v[0:3], v[4:7], v[8:15], v16"],
};
