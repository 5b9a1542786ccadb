export const sumOf = <Item>(items: readonly Item[], amount: (item: Item) => number): number =>
  items.reduce((total, item) => total + amount(item), 0);

export function addTo<Key>(sums: Map<Key, number>, key: Key, amount: number): void {
  sums.set(key, (sums.get(key) ?? 0) + amount);
}

export function groupedBy<Item, Key>(items: Iterable<Item>, keyOf: (item: Item) => Key): Map<Key, Item[]> {
  const groups = new Map<Key, Item[]>();
  for (const item of items) {
    const key = keyOf(item);
    const group = groups.get(key);
    if (group) group.push(item);
    else groups.set(key, [item]);
  }
  return groups;
}

/** Zero where the whole is. */
export const ratio = (part: number, whole: number): number => (whole === 0 ? 0 : part / whole);

export const rounded = (value: number, digits: number): number => Number(value.toFixed(digits));

export const byCycles = (a: { readonly cycles: number }, b: { readonly cycles: number }): number => b.cycles - a.cycles;
