/** A set of bytes of a region: the start and the end of each of its stretches, in rising order. No two of them touch. */
export type Ranges = readonly number[];

/** `signals` and `polls` are stores and loads with the bits of atomic ones. `atomics` read and write. */
export const USES = ["reads", "writes", "atomics", "signals", "polls"] as const;
export type Use = (typeof USES)[number];

/** What something did to the bytes of one region. */
export type Footprint = Readonly<Partial<Record<Use, Ranges>>>;

/** Adds a stretch that starts no lower than the last. */
export function appendRange(ranges: number[], start: number, end: number): void {
  const last = ranges.length - 1;
  if (last > 0 && start <= ranges[last]) ranges[last] = Math.max(ranges[last], end);
  else if (end > start) ranges.push(start, end);
}

/** The index of the start of the first stretch that ends after a byte. */
function firstEndingAfter(ranges: Ranges, byte: number): number {
  let [low, high] = [0, ranges.length / 2];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (ranges[2 * middle + 1] <= byte) low = middle + 1;
    else high = middle;
  }
  return 2 * low;
}

export function firstCommonByte(a: Ranges, b: Ranges): number | undefined {
  if (a.length > b.length) return firstCommonByte(b, a);
  for (let at = 0; at < a.length; at += 2) {
    const other = firstEndingAfter(b, a[at]);
    if (b[other] < a[at + 1]) return Math.max(a[at], b[other]);
  }
  return undefined;
}

export function covers(outer: Ranges, inner: Ranges): boolean {
  for (let at = 0; at < inner.length; at += 2) {
    const other = firstEndingAfter(outer, inner[at]);
    if (!(outer[other] <= inner[at] && inner[at + 1] <= outer[other + 1])) return false;
  }
  return true;
}

export function* stretchesOf(ranges: Ranges): Generator<[start: number, end: number]> {
  for (let at = 0; at < ranges.length; at += 2) yield [ranges[at], ranges[at + 1]];
}
