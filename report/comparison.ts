// The text report of `compare`.
import picocolors from "picocolors";
import { PRINTED_TEXT } from "../api/compare/printed-lines.js";
import type {
  BuildResult,
  ComparedFinding,
  CompareResult,
  Ending,
  LeftOut,
  PrintedDifference,
  Reason,
  ResultDifference,
  ValueInBuild,
} from "../api/compare/result.js";
import { hasFailed } from "../api/results.js";
import { counted } from "../api/wording.js";
import { plainName } from "../isa/code-object/demangle.js";
import { mismatchLines, printable, waveOf } from "./phrases.js";
import { type Colours, entryText, locationLines, type Row, table } from "./text.js";

const ENDINGS: Readonly<Record<Ending, string>> = {
  finished: "finishes",
  trapped: "traps",
  deadlocked: "deadlocks",
  crashed: "crashes",
  runaway: "runs away",
  unknown: "was stopped",
};

const REASONS: Readonly<Record<Reason, string>> = {
  unset: "as unset in some build, or computed from what is unset",
  order: "as changing with the order of waves or lanes, or with the clock",
  address: "as addresses that each build chooses",
  variable: "as variables that are local, or not alike in all builds",
};
/** Of the buffers that have elements left out for one reason. */
const MOST_NAMED = 4;

/** Words the parts of one result. */
class Paragraphs {
  constructor(
    private readonly builds: readonly BuildResult[],
    private readonly colours: Colours,
  ) {}

  endings(): string[] {
    if (this.builds.every(({ ending }) => ending === "finished")) return [];
    const rows = this.builds.map(({ ending, cause, stats }, build): Row => {
      const summary = `${ENDINGS[ending]} after ${counted(stats.instructions, "instruction")}`;
      return [this.nameOf(build), cause ? [summary, printable(cause)] : [summary]];
    });
    const some = this.builds.some(({ ending }) => ending === "finished");
    return [this.entry(some ? "not every build finishes" : "no build finishes", rows)];
  }

  difference({ buffer, index, dtype, count, values }: ResultDifference): string {
    const rows = values.map((one): Row => [this.nameOf(one.build), this.valueLines(one)]);
    return this.entry(`${buffer} differs in ${counted(count, "element")}, first at [${index}], as ${dtype}`, rows);
  }

  printed({ kind, lines }: PrintedDifference): string {
    const rows = lines.map(({ build, line, times }): Row => {
      const quote = printable(JSON.stringify(line));
      return [
        this.nameOf(build),
        [kind === "count" ? `prints ${quote} ${counted(times, "time")}` : `goes on with ${quote}`],
      ];
    });
    return this.entry(kind === "count" ? "the printed text differs" : "the printed lines differ in their order", rows);
  }

  expectations(): string[] {
    return this.builds.flatMap(({ expectations }, build) =>
      expectations.filter(hasFailed).map((expectation) => {
        const [heading, ...details] = mismatchLines(expectation).map(printable);
        const lines = [this.entry(`build ${this.nameOf(build)} is wrong: ${heading}`, []), ...details];
        return lines.join("\n  ");
      }),
    );
  }

  finding(finding: ComparedFinding): string {
    const names = finding.builds.map((build) => this.nameOf(build));
    const row: Row = finding.shared ? ["in", [`every build; shown for ${names[0]}`]] : ["only in", names];
    return entryText(finding, [row], this.colours);
  }

  private valueLines({ value, store }: ValueInBuild): string[] {
    if (store === undefined) return [value];
    if (store === null) return [`${value}, which no instruction wrote`];
    const [instruction, ...place] = locationLines(store.at, this.colours);
    return [`${value}, from ${instruction}`, ...place, waveOf(store.where)];
  }

  private nameOf(build: number): string {
    const { name } = this.builds[build];
    const isShared = this.builds.some((other, index) => index !== build && other.name === name);
    return printable(isShared ? `${name} (${build + 1})` : name);
  }

  private entry(heading: string, rows: readonly Row[]): string {
    const { colours } = this;
    return [colours.bold(`${colours.red("error:")} ${printable(heading)}`), ...table(rows, colours)].join("\n");
  }
}

/** One for each reason. */
function leftOutNotes(leftOut: readonly LeftOut[]): string[] {
  return Object.entries(REASONS).flatMap(([reason, words]) => {
    const parts = leftOut
      .filter((one) => one.reason === reason)
      .map(({ buffer, elements }) => `${counted(elements, buffer === PRINTED_TEXT ? "line" : "element")} of ${buffer}`);
    const more = parts.length > MOST_NAMED ? ` and some of ${parts.length - MOST_NAMED} more` : "";
    return parts.length > 0 ? `left out, ${words}: ${parts.slice(0, MOST_NAMED).join(", ")}${more}` : [];
  });
}

function notesOf({ guess, notes, leftOut }: CompareResult): string[] {
  return [
    ...(guess ? ["no launch file was given, so one was guessed for all builds"] : []),
    ...(guess?.rulesOff.length
      ? [`a guess could trip these rules, so they were off: ${guess.rulesOff.join(", ")}`]
      : []),
    ...notes,
    ...leftOutNotes(leftOut),
  ];
}

function summaryOf({ verdict, builds, findings, compared, tolerated }: CompareResult, colours: Colours): string {
  const distinct = (names: readonly string[]): string => [...new Set(names)].join(" and ");
  const subject = `${distinct(builds.map(({ kernel }) => plainName(kernel)))} on ${distinct(builds.map(({ target }) => target))}`;
  const shared = findings.filter((finding) => finding.shared).length;
  const figures = [
    `${counted(compared, "element")} compared`,
    tolerated > 0 && `${tolerated} equal only within the tolerance`,
    findings.length === 0 && "no findings",
    shared > 0 && `${counted(shared, "finding")} in every build`,
    findings.length > shared && `${counted(findings.length - shared, "finding")} in only some`,
  ];
  const words = `${builds.length} builds ${verdict === "unknown" ? "could not be compared" : verdict}`;
  const paint = verdict === "agree" ? colours.green : colours.red;
  return `${printable(subject)}: ${paint(words)} (${figures.filter(Boolean).join(", ")})`;
}

/** The result's `error` is left to the caller, since it belongs on standard error. */
export function comparisonText(result: CompareResult, colour: boolean): string {
  const colours = picocolors.createColors(colour);
  const words = new Paragraphs(result.builds, colours);
  const notes = notesOf(result).map((note) => `${colours.cyan("note:")} ${printable(note)}`);
  const paragraphs = [
    ...words.endings(),
    ...result.differences.map((difference) => words.difference(difference)),
    ...(result.printed ? [words.printed(result.printed)] : []),
    ...words.expectations(),
    ...result.findings.toSorted((a, b) => Number(a.shared) - Number(b.shared)).map((finding) => words.finding(finding)),
    [...notes, summaryOf(result, colours)].join("\n"),
  ];
  return `${paragraphs.join("\n\n")}\n`;
}
