import type { Modifiers } from "../../instruction.js";
import { type Expr, OPS } from "../expr.js";
import { fieldS, fieldU, signExtend, zeroExtend } from "../logic.js";

// Sub-dword addressing: a source or a result is one byte or half of its register.

/** Part of a register's new value. */
export interface Placed {
  readonly value: Expr;
  /** The bits that are written, if not all. */
  readonly bits?: number;
}

/** BYTE_0 to BYTE_3, WORD_0 and WORD_1. Any other selector is DWORD. */
const FIELDS: readonly (readonly [offset: number, width: number] | undefined)[] = [
  [0, 8],
  [8, 8],
  [16, 8],
  [24, 8],
  [0, 16],
  [16, 16],
];
const UNUSED_SEXT = 1;
const UNUSED_PRESERVE = 2;

export function selectSource(word: Expr, selector = 0, extendsSign = false): Expr {
  const field = FIELDS[selector];
  if (!field) return word;
  return (extendsSign ? fieldS : fieldU)(word, ...field);
}

/** Writes `width` bits at `offset`, and keeps the rest of the register. */
export function placeField(value: Expr, offset: number, width: number): Placed {
  return { value: OPS.shl(value, offset), bits: (2 ** width - 1) << offset };
}

export function placeResult(value: Expr, resultBits: number, { dst_sel = 0, dst_unused }: Modifiers): Placed {
  const field = FIELDS[dst_sel];
  if (!field) return { value: zeroExtend(value, resultBits) };
  const [offset, width] = field;
  if (dst_unused === UNUSED_PRESERVE) return placeField(value, offset, width);
  return { value: OPS.shl((dst_unused === UNUSED_SEXT ? signExtend : zeroExtend)(value, width), offset) };
}
