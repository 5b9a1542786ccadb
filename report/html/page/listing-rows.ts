import type { PageFunction, PageLine } from "../data.js";

export type Row =
  | { readonly kind: "function" | "label"; readonly name: string }
  | { readonly kind: "line"; readonly line: PageLine }
  | { readonly kind: "fold"; readonly hidden: number };

/** The rows that stay on each side of a marked one. */
const CONTEXT = 2;

export function rowsOf(listing: readonly PageFunction[]): Row[] {
  return listing.flatMap(({ name, lines }): Row[] => [
    { kind: "function", name },
    ...lines.flatMap((line): Row[] => [
      ...(line.labels ?? []).map((label): Row => ({ kind: "label", name: label })),
      { kind: "line", line },
    ]),
  ]);
}

export function placesOf(rows: readonly Row[], addresses: ReadonlySet<number>): number[] {
  return rows.flatMap((row, place) => (row.kind === "line" && addresses.has(row.line.address) ? place : []));
}

/** Folds what lies between the rows of some addresses, unless they fit into `room` rows as they are. */
export function folded(rows: readonly Row[], addresses: ReadonlySet<number>, room: number): readonly Row[] {
  const places = placesOf(rows, addresses);
  if (places.length < 2 || places[places.length - 1] - places[0] < room) return rows;
  const pieces: Row[][] = [];
  let kept = 0;
  for (let index = 1; index < places.length; index++) {
    const [from, to] = [places[index - 1] + 1 + CONTEXT, places[index] - CONTEXT];
    if (to - from < 2) continue;
    pieces.push(rows.slice(kept, from), [{ kind: "fold", hidden: to - from }]);
    kept = to;
  }
  return [...pieces, rows.slice(kept)].flat();
}
