// What the tables of a comparison word alike.
import { rounded } from "../../emulator/profile/sums.js";
import type { Column, Ranking, Row } from "../profile/ranking.js";
import { numbers } from "../profile/reader.js";
import type { Change } from "./baseline.js";

/** For the side that lacks a thing. */
const ABSENT = "-";
const LONGEST_CELL = 120;

/** With a decimal only where it is small. */
export const figure = (value: number): string => String(rounded(value, Math.abs(value) < 100 ? 1 : 0));

/** The cells under `tableOf`'s first three columns. */
export function changeCells({ before, after }: Change<number>, show: (value: number) => string = figure): string[] {
  const added = (after ?? 0) - (before ?? 0);
  const size = show(Math.abs(added));
  const change = size === show(0) ? size : `${added > 0 ? "+" : "-"}${size}`;
  return [change, ...[before, after].map((value) => (value === undefined ? ABSENT : show(value)))];
}

/** As in "16 -> 8", or one figure if there is no other. */
export function courseOf({ before, after }: Change<number>): string {
  const figures = [before, after].flatMap((value) => (value === undefined ? [] : figure(value)));
  return [...new Set(figures)].join(" -> ");
}

export function statusOf({ before, after }: Change<unknown>): string {
  if (!before) return " (new)";
  return after ? "" : " (gone)";
}

/** Anything can stand in a baseline, and must stay on its line. */
const oneLine = (text: string): string => text.replace(/\s+/g, " ");

function cellOf(text: string): string {
  const line = oneLine(text);
  return line.length > LONGEST_CELL ? `${line.slice(0, LONGEST_CELL)}...` : line;
}

/** Each table starts with the change, and the two figures. */
export function tableOf(title: string, further: readonly Column[], rows: readonly Row[]): Ranking {
  return {
    topic: "baseline",
    title: oneLine(title),
    columns: [...numbers("change", "before", "now"), ...further],
    rows: rows.map((row) => ({
      ...row,
      cells: row.cells.map(cellOf),
      details: row.details?.map((detail) => ({ ...detail, text: oneLine(detail.text) })),
    })),
  };
}
