import { printedTextOf } from "../printed.js";
import { pointeeOf } from "./addresses.js";
import type { Entrant, Trial } from "./build.js";
import type { PrintedDifference, Reason } from "./result.js";
import type { Tally } from "./suspects.js";

export const PRINTED_TEXT = "printed text";
const ADDRESS = /\b(?:0x)?0*([\da-f]{12,13})\b/gi;

/** With the name of its memory in the place of each address that depends on the build. */
function linesOf(entrant: Entrant, { outcome }: Trial): string[] {
  const nameAddress = (text: string, digits: string): string => {
    const pointee = pointeeOf(entrant, Number.parseInt(digits, 16));
    return pointee ? `<in ${pointee.memory}>` : text;
  };
  return (printedTextOf(outcome.printed) ?? []).flatMap(({ stream, text }) => {
    const lines = text.replace(ADDRESS, nameAddress).match(/[^\n]*\n|[^\n]+/g) ?? [];
    return stream === "stderr" ? lines.map((line) => `stderr: ${line}`) : lines;
  });
}

function countsOf(lines: readonly string[]): Map<string, number> {
  const counts = new Map<string, number>();
  for (const line of lines) counts.set(line, (counts.get(line) ?? 0) + 1);
  return counts;
}

/** Compares what the builds print, line by line. The order of the lines counts unless it varies within a build. */
export class PrintedLines {
  private readonly lines: readonly string[][];
  private readonly counts: readonly Map<string, number>[];
  /** The lines that the builds do not print equally often. */
  private suspects: string[];
  private isOrderFixed = true;

  constructor(
    private readonly entrants: readonly Entrant[],
    private readonly tally: Tally,
  ) {
    this.lines = entrants.map((entrant) => linesOf(entrant, entrant));
    this.counts = this.lines.map(countsOf);
    const all = [...new Set(this.lines.flat())];
    this.suspects = all.filter((line) => this.counts.some((one) => one.get(line) !== this.counts[0].get(line)));
    tally.elements += all.length;
  }

  get difference(): PrintedDifference | undefined {
    const [suspect] = this.suspects;
    const inEach = (lineIn: (lines: readonly string[]) => string): PrintedDifference["lines"] =>
      this.entrants.map(({ build }, index) => {
        const line = lineIn(this.lines[index]);
        return { build: build.index, line, times: this.counts[index].get(line) ?? 0 };
      });
    if (suspect !== undefined) return { kind: "count", lines: inEach(() => suspect) };
    if (!this.isOrderFixed) return undefined;
    const at = this.lines[0].findIndex((line, index) => this.lines.some((lines) => lines[index] !== line));
    return at < 0 ? undefined : { kind: "order", lines: inEach((lines) => lines[at]) };
  }

  releaseVarying(entrant: Entrant, trial: Trial, reason: Reason): void {
    const index = this.entrants.indexOf(entrant);
    const lines = linesOf(entrant, trial);
    const counts = countsOf(lines);
    const before = this.suspects.length;
    // Where a build's own lines come and go, any line that it lacks may be among them.
    const hasNewLines = lines.some((line) => !this.counts[index].has(line));
    this.suspects = this.suspects.filter((line) => {
      const usual = this.counts[index].get(line);
      return usual === undefined ? !hasNewLines : usual === counts.get(line);
    });
    this.tally.leaveOut(PRINTED_TEXT, reason, before - this.suspects.length);
    this.isOrderFixed &&= lines.join("") === this.lines[index].join("");
  }
}
