/** More arguments than this could overflow the stack. */
const MOST_ARGUMENTS = 10_000;

/** As `flat`, which takes many times as long for each element. */
export function concatenated<Item>(lists: readonly (readonly Item[])[]): Item[] {
  if (lists.length <= MOST_ARGUMENTS) return ([] as Item[]).concat(...lists);
  const half = lists.length >> 1;
  return concatenated(lists.slice(0, half)).concat(concatenated(lists.slice(half)));
}
