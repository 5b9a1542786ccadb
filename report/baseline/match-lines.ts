// Which line of the baseline each source line once was. Only lines that ran are known, so a report has gaps between them.
import { distance } from "fastest-levenshtein";
import { groupedBy, ratio } from "../../emulator/profile/sums.js";
import { baseName } from "../profile/figures.js";
import { commonOrder } from "./common-order.js";
import { type Chooser, type KeyOf, Matching, type Pair } from "./matching.js";
import type { ComparedLine, ComparedProfile } from "./read.js";

/** An edited line keeps at least this share of its characters, of which only so many are compared. */
const LEAST_LIKENESS = 0.5;
const LONGEST_TEXT = 200;
/** How far apart in their lists two lines or files may be for their likeness to be worked out. */
const REACH = 20;

interface SourceFile {
  readonly path: string;
  /** In the order of the file. */
  readonly lines: readonly ComparedLine[];
  /** How many ran in its profile. */
  readonly waves: number;
}

export interface LineMatching {
  readonly lines: Matching<ComparedLine>;
  /** The files whose lines had to be matched by number, for want of their text. */
  readonly byNumber: readonly string[];
}

/** Indenting a line, as a new loop around it does, is no change. */
const textOf = ({ text }: ComparedLine): string | undefined => text?.trim().replace(/\s+/g, " ");
const hasText = ({ lines }: SourceFile): boolean => lines.some(({ text }) => text !== undefined);

/** Pairs the most alike first, and none whose likeness is 0. */
function mostAlike<T>(likeness: (before: T, after: T) => number): Chooser<T> {
  return (before, after) => {
    const candidates = before.flatMap((one, index) =>
      after
        .slice(Math.max(0, index - REACH), index + REACH)
        .map((other) => ({ one, other, score: likeness(one, other) })),
    );
    const taken = new Set<T>();
    const pairs: Pair<T>[] = [];
    for (const { one, other, score } of candidates.sort((a, b) => b.score - a.score)) {
      if (score === 0 || taken.has(one) || taken.has(other)) continue;
      taken.add(one).add(other);
      pairs.push([one, other]);
    }
    return pairs;
  };
}

function likenessOfLines(before: ComparedLine, after: ComparedLine): number {
  const [one, other] = [before, after].map((line) => textOf(line)?.slice(0, LONGEST_TEXT) ?? "");
  // A comment that is added or dropped can be longer than the code.
  if (one && other && (one.startsWith(`${other} `) || other.startsWith(`${one} `))) return 1;
  const likeness = 1 - distance(one, other) / Math.max(one.length, other.length);
  return likeness >= LEAST_LIKENESS ? likeness : 0;
}

/** Files that share no line may still be two versions of one, so this is never 0. */
function likenessOfFiles(before: SourceFile, after: SourceFile): number {
  const keyOf = hasText(before) && hasText(after) ? textOf : ({ line }: ComparedLine) => line;
  const known = new Set(before.lines.map<unknown>(keyOf));
  return 1 + after.lines.filter((line) => known.has(keyOf(line))).length;
}

function filesOf({ lines, waves }: ComparedProfile): SourceFile[] {
  const groups = groupedBy(lines, ({ file }) => file).values();
  return [...groups].map((group) => ({ path: group[0].file, lines: group.sort((a, b) => a.line - b.line), waves }));
}

function matchFiles(before: ComparedProfile, after: ComparedProfile): Matching<SourceFile> {
  const files = new Matching(filesOf(before), filesOf(after));
  files.pairBy(({ path }) => path);
  files.pairBy(({ path }) => baseName(path), mostAlike(likenessOfFiles));
  files.pairBy(() => "renamed", mostAlike(likenessOfFiles));
  return files;
}

/** Tells a line in a loop from its copy before the loop. */
function textAndRunsIn(...files: SourceFile[]): KeyOf<ComparedLine> {
  const keys = new Map<ComparedLine, string>();
  for (const { lines, waves } of files) {
    for (const line of lines) keys.set(line, `${ratio(line.runs, waves)} ${textOf(line)}`);
  }
  return (line) => keys.get(line);
}

/** As a diff does: the lines that stayed come before those that moved, and last those that were edited where they stood. */
function pairsByText(before: SourceFile, after: SourceFile): Pair<ComparedLine>[] {
  const lines = new Matching(before.lines, after.lines);
  let stayed: Pair<ComparedLine>[] = [];
  for (const keyOf of [textAndRunsIn(before, after), textOf]) {
    stayed = stayed.concat(lines.pairBy(lines.gaps(stayed), (one, other) => commonOrder(one, other, keyOf)));
    lines.pairBy(keyOf);
  }
  lines.pairBy(lines.gaps(stayed), mostAlike(likenessOfLines));
  return lines.pairs();
}

export function matchLines(before: ComparedProfile, after: ComparedProfile): LineMatching {
  const lines = new Matching(before.lines, after.lines);
  const byNumber: string[] = [];
  for (const [old, file] of matchFiles(before, after).pairs()) {
    if (hasText(old) && hasText(file)) lines.add(pairsByText(old, file));
    else {
      lines.add(commonOrder(old.lines, file.lines, ({ line }) => line));
      byNumber.push(file.path);
    }
  }
  // What is left may have moved to another file.
  lines.pairBy(textOf, (one, other) => (one.length === 1 && other.length === 1 ? [[one[0], other[0]]] : []));
  return { lines, byNumber };
}
