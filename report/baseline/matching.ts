import { byCycles, groupedBy } from "../../emulator/profile/sums.js";
import type { Change } from "./baseline.js";

/** Items with the same key belong together. An item whose key is undefined is left alone. */
export type KeyOf<T> = (item: T) => string | number | undefined;

export type Pair<T> = readonly [before: T, after: T];

/** Picks the pairs from the items, before and after, that have one key. */
export type Chooser<T> = (before: readonly T[], after: readonly T[]) => Pair<T>[];

function inOrder<T>(before: readonly T[], after: readonly T[]): Pair<T>[] {
  return before.slice(0, after.length).map((item, index) => [item, after[index]]);
}

/** In order too, but where one side has more, its cheapest stay single, as the remainder of an unrolled loop should. */
export function costliestInOrder<T extends { readonly cycles: number }>(
  before: readonly T[],
  after: readonly T[],
): Pair<T>[] {
  const count = Math.min(before.length, after.length);
  const costliest = (items: readonly T[]): T[] => {
    const kept = new Set(items.toSorted(byCycles).slice(0, count));
    return items.filter((item) => kept.has(item));
  };
  return inOrder(costliest(before), costliest(after));
}

/** Pairs the items of two lists by one rule after another. Each rule sees only the items that are still single. */
export class Matching<T extends object> {
  private readonly partners = new Map<T, T>();
  private readonly pairNumbers = new Map<T, number>();

  constructor(
    private readonly before: readonly T[],
    private readonly after: readonly T[],
  ) {}

  add(pairs: readonly Pair<T>[]): void {
    for (const [before, after] of pairs) {
      const number = this.partners.size;
      this.partners.set(after, before);
      this.pairNumbers.set(before, number).set(after, number);
    }
  }

  /** Gives the new pairs. */
  pairBy(keyOf: KeyOf<T>, choose: Chooser<T> = inOrder): Pair<T>[] {
    const [before, after] = [this.before, this.after].map((items) => groupedBy(this.singlesOf(items), keyOf));
    before.delete(undefined);
    const pairs = [...before].flatMap(([key, group]) => choose(group, after.get(key) ?? []));
    this.add(pairs);
    return pairs;
  }

  /** What an item has in common with its partner, if it has one. */
  pairNumberOf(item: T | undefined): number | undefined {
    return item && this.pairNumbers.get(item);
  }

  /** A key that is the same for items which come after the same one of the pairs `anchors`, or before them all. */
  gaps(anchors: readonly Pair<T>[] = this.pairs()): KeyOf<T> {
    const anchored = new Set(anchors.flat());
    const gaps = new Map<T, number | undefined>();
    for (const items of [this.before, this.after]) {
      let gap: number | undefined = -1;
      for (const item of items) {
        if (anchored.has(item)) gap = this.pairNumbers.get(item);
        gaps.set(item, gap);
      }
    }
    return (item) => gaps.get(item);
  }

  pairs(): Pair<T>[] {
    return [...this.partners].map(([after, before]) => [before, after]);
  }

  /** The items of `after` in their order, then those that are gone. */
  changes(): Change<T>[] {
    return [
      ...this.after.map((after) => ({ before: this.partners.get(after), after })),
      ...this.singlesOf(this.before).map((before) => ({ before })),
    ];
  }

  private singlesOf(items: readonly T[]): T[] {
    return items.filter((item) => !this.pairNumbers.has(item));
  }
}
