import type { Loop } from "../../../../emulator/profile/profile.js";
import type { PageFunction, PageLine } from "../../data.js";
import type { Costs } from "../costs.js";

/** `loops` are those whose brackets pass the row, outermost first. */
export type Row = { readonly loops: readonly Loop[] } & (
  | { readonly kind: "function" | "label"; readonly name: string }
  /** It opens one range of the last of its loops. */
  | { readonly kind: "loop"; readonly loop: Loop; readonly isContinued: boolean }
  /** Its brackets from `closesFrom` on end here. */
  | { readonly kind: "line"; readonly line: PageLine; readonly closesFrom: number }
  | { readonly kind: "fold"; readonly hidden: readonly Row[] }
);

/** The rows that stay on each side of a marked one: the first of these that lets all marks fit. */
const CONTEXTS = [2, 1, 0];

function commonDepth(a: readonly Loop[], b: readonly Loop[]): number {
  let depth = 0;
  while (depth < a.length && a[depth] === b[depth]) depth++;
  return depth;
}

function rowsOfFunction({ name, lines }: PageFunction, costs: Costs): Row[] {
  const loopsOf = (line: PageLine | undefined): readonly Loop[] => (line ? costs.loopsAt(line.address) : []);
  const rows: Row[] = [{ kind: "function", name, loops: [] }];
  for (const [place, line] of lines.entries()) {
    const loops = loopsOf(line);
    for (let depth = commonDepth(loopsOf(lines[place - 1]), loops); depth < loops.length; depth++) {
      const loop = loops[depth];
      const isContinued = line.address > loop.ranges[0].start;
      rows.push({ kind: "loop", loop, isContinued, loops: loops.slice(0, depth + 1) });
    }
    for (const label of line.labels ?? []) rows.push({ kind: "label", name: label, loops });
    rows.push({ kind: "line", line, loops, closesFrom: commonDepth(loops, loopsOf(lines[place + 1])) });
  }
  return rows;
}

export const rowsOf = (listing: readonly PageFunction[], costs: Costs): Row[] =>
  listing.flatMap((one) => rowsOfFunction(one, costs));

export const addressOf = (row: Row | undefined): number | undefined =>
  row?.kind === "line" ? row.line.address : undefined;

export function placesOf(rows: readonly Row[], addresses: { has(address: number): boolean }): number[] {
  const places: number[] = [];
  for (const [place, row] of rows.entries()) {
    if (row.kind === "line" && addresses.has(row.line.address)) places.push(place);
  }
  return places;
}

function foldedBetween(rows: readonly Row[], places: readonly number[], context: number): Row[] {
  const pieces: (readonly Row[])[] = [];
  let kept = 0;
  for (let index = 1; index < places.length; index++) {
    const [from, to] = [places[index - 1] + 1 + context, places[index] - context];
    if (to - from < 2) continue;
    const loops = rows[to].loops.slice(0, commonDepth(rows[from - 1].loops, rows[to].loops));
    pieces.push(rows.slice(kept, from), [{ kind: "fold", hidden: rows.slice(from, to), loops }]);
    kept = to;
  }
  return [...pieces, rows.slice(kept)].flat();
}

/** Folds what lies between the rows of some addresses, no more than it takes to fit them into `room` rows. */
export function folded(rows: readonly Row[], addresses: ReadonlySet<number>, room: number): readonly Row[] {
  const places = placesOf(rows, addresses);
  const span = places[places.length - 1] - places[0] + 1;
  let result = rows;
  for (const context of CONTEXTS) {
    if (places.length < 2 || span - (rows.length - result.length) <= room) break;
    result = foldedBetween(rows, places, context);
  }
  return result;
}
