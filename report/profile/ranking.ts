// The tables of a profile, already worded. The text report and the page only lay them out, so the two cannot disagree.
import type { SourceLine } from "../../emulator/profile/profile.js";

/** What a row is about, which the page marks when the row is chosen. */
export type Subject = { readonly address: number } | { readonly loop: number } | SourceLine;

/** A further line under a row. */
export interface Detail {
  readonly text: string;
  readonly subject?: Subject;
  /** Set if it tells what could be changed. */
  readonly isAdvice?: boolean;
}

export interface Row {
  readonly cells: readonly string[];
  readonly subject?: Subject;
  readonly details?: readonly Detail[];
  /** From 0 to 1, for a bar. */
  readonly share?: number;
}

export interface Column {
  readonly name: string;
  /** A number is aligned to the right, and code is in a fixed font. */
  readonly kind: "number" | "words" | "code";
}

/** The page has a tab for each. */
export type Topic = "overview" | "loops" | "lines" | "instructions" | "waits" | "memory" | "baseline";

export interface Ranking {
  readonly topic: Topic;
  readonly title: string;
  readonly columns: readonly Column[];
  readonly rows: readonly Row[];
}
