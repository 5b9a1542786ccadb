import { DOUBLE_NAN_HIGH_WORD, FLOAT_NAN, HALF_NAN } from "./float-bits.js";

// One lane of the primitives that pass a NaN on. `vector/float/nans.ts` has the rule.

const MAGNITUDE = 0x7fffffff;

/** Which of a, b and c gives its NaN to a × b + c, from their magnitudes: 0, 1 or 2, or 3 for none. */
function sourceOfNan(a: number, b: number, c: number, infinity: number): number {
  if (a > infinity) return 0;
  if (b > infinity) return 1;
  const isProductInvalid = (a === 0 && b === infinity) || (a === infinity && b === 0);
  return c > infinity && !isProductInvalid ? 2 : 3;
}

function nanOfWords(a: number, b: number, c: number, quietBit: number, magnitude: number, invalid: number): number {
  const infinity = invalid & magnitude & ((invalid & magnitude) - 1);
  const source = sourceOfNan(a & magnitude, b & magnitude, c & magnitude, infinity);
  return source === 3 ? invalid : (source === 0 ? a : source === 1 ? b : c) | quietBit;
}

export const passHalfNan = (result: number, a: number, b: number, c: number, quietBit: number): number =>
  (result & 0x7fff) > 0x7c00 ? nanOfWords(a, b, c, quietBit, 0x7fff, HALF_NAN) : result;

export const passFloatNan = (result: number, a: number, b: number, c: number, quietBit: number): number =>
  (result & MAGNITUDE) > 0x7f800000 ? nanOfWords(a, b, c, quietBit, MAGNITUDE, FLOAT_NAN) : result;

/** `words` are the low and the high word of each source. `word` is 0 for the low word of the NaN, and 1 for the high. */
export function wordOfDoubleNan(word: 0 | 1, words: readonly number[], quietBit: number): number {
  const magnitude = (source: number) => (words[2 * source + 1] & MAGNITUDE) | (words[2 * source] === 0 ? 0 : 1);
  const source = sourceOfNan(magnitude(0), magnitude(1), magnitude(2), 0x7ff00000);
  if (word === 0) return source === 3 ? 0 : words[2 * source];
  return source === 3 ? DOUBLE_NAN_HIGH_WORD : words[2 * source + 1] | quietBit;
}
