import { doubtFinder, type Tolerance } from "./closeness.js";
import { type Dtype, type ElementType, elementsOf, type Numeric } from "./types.js";

/** Values are text, since JSON has no NaN, negative zero or 64-bit integer. */
export interface Difference {
  readonly index: number;
  readonly actual: string;
  readonly expected: string;
  /** The absolute error. */
  readonly error: string;
}

export interface Mismatch {
  readonly dtype: Dtype;
  /** How many elements differ. */
  readonly count: number;
  readonly worst: Difference;
  readonly first: readonly Difference[];
}

export interface Comparison {
  /** How many elements were compared. */
  readonly compared: number;
  readonly mismatch?: Mismatch;
}

export interface Reference {
  readonly type: ElementType;
  /** No longer than the buffer. */
  readonly bytes: Uint8Array;
  /** Absent: bit for bit. */
  readonly tolerance?: Tolerance;
}

const DIFFERENCES_SHOWN = 5;
const MAX_FLOAT_DIGITS = 9;

export function sameBytes(a: Uint8Array, b: Uint8Array, start: number, size: number): boolean {
  for (let offset = start; offset < start + size; offset++) if (a[offset] !== b[offset]) return false;
  return true;
}

export function errorOf(actual: Numeric, expected: Numeric): number {
  const areBig = typeof actual === "bigint" && typeof expected === "bigint";
  return Math.abs(areBig ? Number(actual - expected) : Number(actual) - Number(expected));
}

function isClose(actual: Numeric, expected: Numeric, { rtol, atol }: Tolerance): boolean {
  if (!Number.isFinite(Number(expected))) return Object.is(actual, expected);
  return errorOf(actual, expected) <= atol + rtol * Math.abs(Number(expected));
}

/** A float gets the fewest digits that tell it from its neighbours, and a NaN gets its bits. */
export function textOf(bytes: Uint8Array, index: number, type: ElementType): string {
  const own = bytes.subarray(index * type.size, (index + 1) * type.size);
  const value = type.load(elementsOf(own, type)[0]);
  if (Number.isNaN(value)) return `NaN(0x${Buffer.from(own).reverse().toString("hex")})`;
  if (Object.is(value, -0)) return "-0";
  if (type.name !== "f32") return String(value);
  const roundings = Array.from({ length: MAX_FLOAT_DIGITS }, (_, more) => Number(Number(value).toPrecision(more + 1)));
  return String(roundings.find((rounded) => Math.fround(rounded) === value));
}

/** A flag for each byte of the buffer. */
export interface ByteFlags {
  /** An element is compared only if all its bytes have this one. */
  readonly known?: Uint8Array;
  /** An element with such a byte has no value, and so differs from any. */
  readonly unwritten?: Uint8Array;
}

function hasByte(flags: Uint8Array | undefined, flag: number, index: number, { size }: ElementType): boolean {
  for (let at = index * size; flags && at < (index + 1) * size; at++) if (flags[at] === flag) return true;
  return false;
}

/** Compares the start of a buffer with its reference. */
export function compare(buffer: Uint8Array, reference: Reference, { known, unwritten }: ByteFlags = {}): Comparison {
  const { type, bytes, tolerance } = reference;
  const length = bytes.length / type.size;
  if (!known && !unwritten && Buffer.compare(buffer.subarray(0, bytes.length), bytes) === 0)
    return { compared: length };

  const [actual, expected] = [elementsOf(buffer, type), elementsOf(bytes, type)];
  const isUnwritten = (index: number): boolean => hasByte(unwritten, 1, index, type);
  const errorAt = (index: number): number =>
    isUnwritten(index) ? Number.NaN : errorOf(type.load(actual[index]), type.load(expected[index]));
  const agrees = (index: number): boolean =>
    sameBytes(buffer, bytes, index * type.size, type.size) ||
    (tolerance !== undefined && isClose(type.load(actual[index]), type.load(expected[index]), tolerance));
  const first: number[] = [];
  let [compared, count, worst, worstError] = [0, 0, 0, -1];
  const nextInDoubt = tolerance && !known && !unwritten ? doubtFinder(type, actual, expected, tolerance) : undefined;
  for (let index = 0; index < length; index++) {
    const next = nextInDoubt?.(index) ?? index;
    compared += next - index;
    index = next;
    if (index === length || hasByte(known, 0, index, type)) continue;
    compared++;
    if (!isUnwritten(index) && agrees(index)) continue;
    if (count++ < DIFFERENCES_SHOWN) first.push(index);
    // An error of NaN is the worst there is.
    const error = errorAt(index);
    if (!Number.isNaN(worstError) && !(error <= worstError)) [worst, worstError] = [index, error];
  }
  if (count === 0) return { compared };

  const differenceAt = (index: number): Difference => ({
    index,
    actual: isUnwritten(index) ? "unset" : textOf(buffer, index, type),
    expected: textOf(bytes, index, type),
    error: String(Number(errorAt(index).toPrecision(6))),
  });
  return {
    compared,
    mismatch: { dtype: type.name, count, worst: differenceAt(worst), first: first.map(differenceAt) },
  };
}
