/**
 * An object that keeps what is remembered of it. A result that refers to its key outlives every minor collection in a
 * WeakMap, and the key with it.
 */
export interface Remembering {
  readonly memo: Map<object, unknown>;
}

/** Makes a function of an immutable object remember its results. */
export function remembered<Key extends object, Result>(compute: (key: Key) => Result): (key: Key) => Result {
  const results = new WeakMap<object, unknown>();
  return (key) => {
    const { memo } = key as Partial<Remembering>;
    const table = memo ?? results;
    const name = memo ? results : key;
    const known = table.get(name);
    if (known !== undefined) return known as Result;
    if (!table.has(name)) table.set(name, compute(key));
    return table.get(name) as Result;
  };
}
