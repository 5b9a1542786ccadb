import type { Elements, ElementType } from "./types.js";

// Nearly all elements of a large buffer are well within their tolerance. These loops pass over those.

export interface Tolerance {
  readonly rtol: number;
  readonly atol: number;
}

type Numbers = ArrayLike<number>;

const isPlainlyClose = (value: number, wanted: number, rtol: number, atol: number): boolean =>
  Math.abs(value - wanted) < atol + rtol * Math.abs(wanted) || value === wanted;

function firstInDoubt(actual: Numbers, expected: Numbers, from: number, { rtol, atol }: Tolerance): number {
  const { length } = expected;
  let index = from;
  while (index < length && isPlainlyClose(actual[index], expected[index], rtol, atol)) index++;
  return index;
}

/** The same for floats that are stored as their bits. */
function firstCodeInDoubt(
  values: Numbers,
  actual: Numbers,
  expected: Numbers,
  from: number,
  { rtol, atol }: Tolerance,
): number {
  const { length } = expected;
  let index = from;
  while (index < length && isPlainlyClose(values[actual[index]], values[expected[index]], rtol, atol)) index++;
  return index;
}

/** Gives a function that finds, from an index on, the first element that is not plainly close, or else the end. */
export function doubtFinder(
  type: ElementType,
  actual: Elements,
  expected: Elements,
  tolerance: Tolerance,
): ((from: number) => number) | undefined {
  if (typeof expected[0] !== "number") return undefined;
  const [ours, theirs] = [actual, expected] as Numbers[];
  if (type.kind !== "float" || type.size >= 4) return (from) => firstInDoubt(ours, theirs, from, tolerance);
  const values = new Float32Array(2 ** (8 * type.size));
  if (theirs.length < values.length) return undefined;
  for (let code = 0; code < values.length; code++) values[code] = Number(type.load(code));
  return (from) => firstCodeInDoubt(values, ours, theirs, from, tolerance);
}
