import type { Target } from "../../isa/targets.js";
import type { Local } from "../wasm/code.js";
import { I32, Op, Type } from "../wasm/opcodes.js";
import { Field } from "./layout.js";
import type { Wave } from "./wave.js";
import type { WaveCode } from "./wave-code.js";

// A group's LDS is cut into at most 32 granules, so that a word can say something of each. Most accesses are settled by
// such words, and never look at the shadows of single bytes.

const GRANULES = 32;
const SMALLEST_GRANULE = 16;

/** Byte offsets in the summary, which follows the most LDS that a group can have. */
export const LdsSummary = {
  /** The granules whose bytes are all written, and those that were found not to be and have had no store since. */
  whole: 0,
  holed: 4,
  /** See `checks/races/granules.ts`. */
  epoch: 8,
  used: 16,
  shared: 32,
  untagged: 48,
} as const;
/** A group starts with zeros in so many bytes of it. */
export const CLEARED_SUMMARY_BYTES = 16;

/** From the start of LDS. */
export const summaryOffset = ({ ldsBytes }: Target): number => ldsBytes;

/** For a store that leaves unset bits. */
export function forgetWholeGranules(wave: Wave, target: Target): void {
  wave.words[(wave.scalar(Field.lds) + summaryOffset(target) + LdsSummary.whole) >>> 2] = 0;
}

/** Pushes the log2 of a granule's bytes. */
export function pushGranuleShift(code: WaveCode): WaveCode {
  code
    .i32(32 - Math.log2(GRANULES))
    .scalar(Field.ldsBytes)
    .i32(1)
    .op(I32.sub);
  return code
    .i32(GRANULES * SMALLEST_GRANULE - 1)
    .op(I32.or)
    .op(I32.clz)
    .op(I32.sub);
}

/** The granules from that of one offset in LDS to that of another. */
export function granulesBetween(code: WaveCode, pushFirst: () => void, pushLast: () => void): Local {
  const shift = pushGranuleShift(code).keep(Type.i32);
  const pushBit = (bit: number, pushOffset: () => void): WaveCode => {
    code.i32(bit);
    pushOffset();
    return code.get(shift).op(I32.shrU).op(I32.shl);
  };
  pushBit(2, pushLast);
  return pushBit(1, pushFirst).op(I32.sub).keep(Type.i32);
}

/** Pushes the lesser of two unsigned locals. */
export const pushLesser = (code: WaveCode, a: Local, b: Local): WaveCode =>
  code.get(a).get(b).get(a).get(b).op(I32.ltU).op(Op.select);
