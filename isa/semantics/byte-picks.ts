// What the selectors of `v_perm_b32` pick from the eight bytes of high:low.

export interface BytePick {
  /** Absent for a byte that is `fill`. */
  readonly byte?: number;
  /** Whether it is eight copies of that byte's top bit. */
  readonly spreadsSign?: boolean;
  readonly fill?: number;
}

/** Selectors below this one copy a byte, and the next four spread the sign of a half. */
const FIRST_SIGN_SELECTOR = 8;
const ZERO_SELECTOR = 12;
/** All above it give ones too. */
export const ONES_SELECTOR = 13;

export function bytePickOf(selector: number): BytePick {
  if (selector < FIRST_SIGN_SELECTOR) return { byte: selector };
  if (selector < ZERO_SELECTOR) return { byte: 2 * (selector - FIRST_SIGN_SELECTOR) + 1, spreadsSign: true };
  return { fill: selector === ZERO_SELECTOR ? 0 : 0xff };
}

const PICKS = Array.from({ length: ONES_SELECTOR + 1 }, (_, selector) => bytePickOf(selector));

export function permuteBytes(high: number, low: number, selectors: number): number {
  let word = 0;
  for (let shift = 0; shift < 32; shift += 8) {
    const { byte, spreadsSign, fill = 0 } = PICKS[Math.min((selectors >>> shift) & 0xff, ONES_SELECTOR)];
    const picked = byte === undefined ? fill : (byte < 4 ? low : high) >> (8 * byte);
    word |= ((spreadsSign ? (picked << 24) >> 31 : picked) & 0xff) << shift;
  }
  return word;
}
