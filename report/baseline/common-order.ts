// The longest common subsequence, by the method of Hunt and Szymanski, which looks only at pairs of equal items.
import { groupedBy } from "../../emulator/profile/sums.js";
import type { KeyOf, Pair } from "./matching.js";

/** Unrolled assembly has a line thousands of times, and its nth copy is compared only with those near the other's nth. */
const NEARBY_COPIES = 100;

interface Link<T> {
  readonly pair: Pair<T>;
  /** In the second list. */
  readonly index: number;
  readonly previous?: Link<T>;
}

function countEndingBefore<T>(chains: readonly Link<T>[], index: number): number {
  let [low, high] = [0, chains.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (chains[middle].index < index) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** As many pairs with equal keys as there can be, if no two of them may cross. */
export function commonOrder<T>(before: readonly T[], after: readonly T[], keyOf: KeyOf<T>): Pair<T>[] {
  const indices = groupedBy(after.keys(), (index) => keyOf(after[index]));
  const copiesSeen = new Map<string | number, number>();
  // For each length, the chain of pairs that ends earliest in `after`.
  const chains: Link<T>[] = [];
  for (const item of before) {
    const key = keyOf(item);
    if (key === undefined) continue;
    const copy = copiesSeen.get(key) ?? 0;
    copiesSeen.set(key, copy + 1);
    const nearby = indices.get(key)?.slice(Math.max(0, copy - NEARBY_COPIES), copy + NEARBY_COPIES) ?? [];
    // Backwards, so that no chain gets this item twice.
    for (const index of nearby.reverse()) {
      const length = countEndingBefore(chains, index);
      if (chains[length]?.index === index) continue;
      chains[length] = { pair: [item, after[index]], index, previous: chains[length - 1] };
    }
  }
  const pairs: Pair<T>[] = [];
  for (let link = chains.at(-1); link; link = link.previous) pairs.push(link.pair);
  return pairs.reverse();
}
