// Registers folded into one word. Ranges whose signatures share no bit share no register.

import type { RegisterFile, RegisterRange } from "../../isa/registers.js";

const SIGNATURE_BITS = 32;

export function signatureOfRange(register: number, count: number): number {
  if (count >= SIGNATURE_BITS) return -1;
  const bits = ~(-1 << count);
  return (bits << register) | (bits >>> -register);
}

export function signatureOf(ranges: readonly RegisterRange[], file: RegisterFile): number {
  let signature = 0;
  for (let index = 0; index < ranges.length; index++) {
    const range = ranges[index];
    if (range.file === file) signature |= signatureOfRange(range.register, range.count);
  }
  return signature;
}
