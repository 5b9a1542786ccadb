import { closest, distance } from "fastest-levenshtein";
import type { Row, Rows } from "../rows.js";

const SUFFIX = /(?:_e64_dpp|_e32|_e64|_dpp|_sdwa)$/;

function suits({ encoding: { layout } }: Row, suffix: string): boolean {
  const isLong = layout.format === "vop3" || layout.format === "vop3p";
  const isDpp = layout.extension === "dpp16" || layout.extension === "dpp8";
  switch (suffix) {
    case "_e32":
      return !isLong && !layout.extension;
    case "_e64":
      return isLong;
    case "_dpp":
      return isDpp;
    case "_e64_dpp":
      return isLong && isDpp;
    case "_sdwa":
      return layout.extension === "sdwa";
    default:
      return true;
  }
}

/** The rows that a word can stand for, in the order in which to try them. */
export function rowsForWord(rows: Rows, word: string): readonly Row[] {
  const lower = word.toLowerCase();
  const suffix = SUFFIX.exec(lower)?.[0] ?? "";
  const name = lower.slice(0, lower.length - suffix.length);
  const own = rows.named(name);
  const all = own.length > 0 ? own : rows.named(rows.aliased(name) ?? name);
  return suffix ? all.filter((row) => suits(row, suffix)) : all;
}

/** Longer than any mnemonic, so that comparing stays quick. */
const LONGEST_COMPARED = 64;
const MOST_TYPOS = 4;

export function whyUnknownMnemonic(rows: Rows, word: string): string {
  const name = word.toLowerCase().replace(SUFFIX, "").slice(0, LONGEST_COMPARED);
  const { target } = rows;
  if (rowsForWord(rows, name).length > 0) return `${name} has no ${word.slice(name.length)} encoding on ${target.name}`;
  const nearest = closest(name, rows.mnemonics());
  const hint = distance(name, nearest) <= Math.min(MOST_TYPOS, name.length / 2) ? `; did you mean ${nearest}?` : "";
  return `${target.name} has no instruction ${word}${hint}`;
}
