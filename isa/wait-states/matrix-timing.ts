import type { Instruction } from "../instruction.js";
import type { Family, Target } from "../targets.js";

export interface MatrixTiming {
  /** "xdl" has inputs narrower than f32, or xf32. Before gfx942, f32 inputs go through the same pipeline. */
  readonly pipeline: "xdl" | "f32" | "f64";
  /** The passes of four cycles for which it holds the matrix core. */
  readonly passes: number;
}

const SHAPE = /^v_s?mfmac?_(?:scale_)?([fi]\d+)_(\d+)x\d+x\d+(_\d+b)?_?(\w+)$/;

/** The passes of the narrow, single-block shapes by their rows, and of the f64 ones. */
const GFX908 = { splitsF32: false, passes: { 4: 2, 16: 8, 32: 16 }, f64: { 4: 4, 16: 8 } };
const GFX942 = { ...GFX908, splitsF32: true, passes: { 4: 2, 16: 4, 32: 8 } };
const CORES: Partial<Record<Family, typeof GFX908>> = {
  gfx908: GFX908,
  gfx90a: GFX908,
  gfx942: GFX942,
  gfx950: { ...GFX942, f64: { 4: 4, 16: 16 } },
};

/** `cbsz` and `blgp` give the formats of A and B in an f8f6f4 product; those below this have 8 bits. */
const FIRST_NARROW_FORMAT = 2;

/** Undefined for anything but an MFMA or a sparse MFMA. */
export function matrixTiming({ mnemonic, modifiers }: Instruction, target: Target): MatrixTiming | undefined {
  const core = CORES[target.family];
  const shape = core && SHAPE.exec(mnemonic);
  if (!shape) return undefined;
  const [, result, rowsText, blocks, input] = shape;
  const rows = Number(rowsText) as 4 | 16 | 32;
  if (result === "f64") return { pipeline: "f64", passes: core.f64[rows as 4 | 16] };
  if (!core.splitsF32) return { pipeline: "xdl", passes: core.passes[rows] };

  const hasBytes = input === "f8f6f4" && Math.min(modifiers.cbsz ?? 0, modifiers.blgp ?? 0) < FIRST_NARROW_FORMAT;
  const isHalfRate = rows > 4 && (blocks !== undefined || input === "f32" || hasBytes);
  return { pipeline: input === "f32" ? "f32" : "xdl", passes: core.passes[rows] * (isHalfRate ? 2 : 1) };
}
