import type { Instruction } from "../instruction.js";
import { mfmaShapeOf } from "../semantics/traits/hazards.js";
import type { MatrixCore } from "../targets/hazards.js";
import type { Target } from "../targets.js";

export interface MatrixTiming {
  /** "xdl" has inputs narrower than f32, or xf32. Before gfx942, f32 inputs go through the same pipeline. */
  readonly pipeline: "xdl" | "f32" | "f64";
  /** The passes of four cycles for which it holds the matrix core. */
  readonly passes: number;
}

/** The passes of the narrow, single-block shapes by their rows, and of the f64 ones. */
const CDNA1 = { splitsF32: false, passes: { 4: 2, 16: 8, 32: 16 }, f64: { 4: 4, 16: 8 } };
const CDNA3 = { ...CDNA1, splitsF32: true, passes: { 4: 2, 16: 4, 32: 8 } };
const CORES: Record<MatrixCore, typeof CDNA1 | undefined> = {
  none: undefined,
  cdna1: CDNA1,
  cdna2: CDNA1,
  cdna3: CDNA3,
  cdna4: { ...CDNA3, f64: { 4: 4, 16: 16 } },
};

/** `cbsz` and `blgp` give the formats of A and B in an f8f6f4 product; those below this have 8 bits. */
const FIRST_NARROW_FORMAT = 2;

/** Undefined for anything but an MFMA or a sparse MFMA. */
export function matrixTiming(instruction: Instruction, target: Target): MatrixTiming | undefined {
  const core = CORES[target.matrixCore];
  const shape = core && mfmaShapeOf(instruction);
  if (!shape) return undefined;
  const { rows, factors, hasBlocks } = shape;
  if (factors === "f64") return { pipeline: "f64", passes: core.f64[rows as 4 | 16] };
  if (!core.splitsF32) return { pipeline: "xdl", passes: core.passes[rows] };

  const { cbsz = 0, blgp = 0 } = instruction.modifiers;
  const hasBytes = factors === "f8f6f4" && Math.min(cbsz, blgp) < FIRST_NARROW_FORMAT;
  const isHalfRate = rows > 4 && (hasBlocks || factors === "f32" || hasBytes);
  return { pipeline: factors === "f32" ? "f32" : "xdl", passes: core.passes[rows] * (isHalfRate ? 2 : 1) };
}
