// What every command that has findings does with them: suppress, cut, print, and set the exit status.

import { type Command, Option } from "commander";
import { hasFailed } from "../api/results.js";
import type { Suppression } from "../api/suppressions.js";
import { WavesanError } from "../isa/errors.js";
import { mostImportant } from "../report/grouping.js";
import { FORMATS, type Format, type Report, type ReportedFinding, totalsOf } from "../report/report.js";
import { checkOutputs, type Output } from "./output.js";
import { checks, wholeNumber } from "./parsers.js";
import { type Destination, printReport } from "./print.js";
import { EXIT_CLEAN, EXIT_FINDING, EXIT_INTERRUPTED, EXIT_OF_FAILURE } from "./status.js";

/** For JUnit and the page, whose viewers are slow with more. */
const MOST_FINDINGS_IN_VIEWERS = 200;

export interface ReportFlags {
  readonly format: Format;
  readonly maxFindings?: number;
  readonly suppressions?: string;
  readonly writeSuppressions?: string;
  readonly destination?: Destination;
}

export function addCheckFlags(command: Command): Command {
  return command
    .option("--checks <all|none|rule,...>", "the rules to check (default: all)", checks)
    .option("--strict", "also report what LLVM avoids but the hardware is not known to need");
}

export function addReportFlags(command: Command, what = "the report, on standard output"): Command {
  return addCheckFlags(command)
    .addOption(new Option("--format <format>", what).choices(FORMATS).default("text"))
    .option(
      "--max-findings <n>",
      "list this many findings one by one; 0 lists all (default: text groups them by kind, JSON and SARIF list all)",
      wholeNumber,
    )
    .option("--suppressions <file>", "findings to leave out")
    .option("--write-suppressions <file>", "write a file that suppresses today's findings");
}

/** What a command found, before anything is suppressed or cut. */
export interface Verdict extends Omit<Report, "totals" | "unusedSuppressions" | "error"> {
  readonly error?: WavesanError;
  readonly interrupted?: boolean;
  /** The exit status if there is no finding. */
  readonly cleanStatus?: number;
  /** Joins the findings that are not suppressed. */
  readonly merge?: (findings: readonly ReportedFinding[]) => ReportedFinding[];
  /** Each writes files that go with the finished report. */
  readonly saves?: readonly Save[];
}

export type Save = (report: Report) => void | Promise<void>;

/** Reading suppressions costs start-up time, so only a command that has some loads the code for it. */
const suppressionFiles = () => import("./suppression-files.js");

function suppressionOutput({ writeSuppressions: path }: ReportFlags): Output | undefined {
  return path === undefined ? undefined : { path, flag: "--write-suppressions" };
}

/** Runs every save, whatever becomes of the others, and gives those that failed. */
async function failuresOf(saves: readonly Save[], report: Report): Promise<WavesanError[]> {
  const failures: WavesanError[] = [];
  for (const save of saves) {
    try {
      await save(report);
    } catch (error) {
      if (!(error instanceof WavesanError)) throw error;
      failures.push(error);
    }
  }
  return failures;
}

function statusOf(
  { totals, expectations = [] }: Report,
  { interrupted, cleanStatus }: Verdict,
  error?: WavesanError,
): number {
  if (totals.findings > 0 || expectations.some(hasFailed)) return EXIT_FINDING;
  if (cleanStatus) return cleanStatus;
  if (interrupted) return EXIT_INTERRUPTED;
  return error ? EXIT_OF_FAILURE[error.kind] : EXIT_CLEAN;
}

/** Does a command's work and reports it. A bad suppression file is refused before the work starts. */
export async function reportOn(
  flags: ReportFlags,
  work: (suppressions: readonly Suppression[]) => Promise<Verdict>,
): Promise<void> {
  const { format, maxFindings, suppressions: givenPath } = flags;
  const given = givenPath === undefined ? [] : (await suppressionFiles()).readSuppressionFile(givenPath);
  const output = suppressionOutput(flags);
  if (output) {
    (await suppressionFiles()).textToExtend(output);
    checkOutputs([output]);
  }

  const verdict = await work(given);
  const { error, interrupted, cleanStatus, merge, saves = [], ...facts } = verdict;
  // Before any is suppressed or cut, so that those left keep theirs.
  const findings =
    format === "sarif" ? (await import("../report/fingerprints.js")).withFingerprints(facts.findings) : facts.findings;
  const { kept: unsuppressed, unused } =
    given.length > 0 ? (await suppressionFiles()).sift(findings, given) : { kept: findings, unused: [] };
  const kept = merge?.(unsuppressed) ?? unsuppressed;
  const report: Report = {
    ...facts,
    findings: kept,
    totals: totalsOf(kept, findings.length - unsuppressed.length),
    unusedSuppressions: unused.length > 0 ? unused : undefined,
    error: error?.message,
  };
  const cutTo = (count: number): Report => ({ ...report, findings: mostImportant(kept, count || Infinity) });
  // Unused suppressions stay, since one file may serve many kernels.
  const saveSuppressions: Save = async () =>
    output && (await suppressionFiles()).saveSuppressions(output, unsuppressed, given);
  const failures = await failuresOf([...saves, saveSuppressions], cutTo(maxFindings ?? MOST_FINDINGS_IN_VIEWERS));

  const listed = maxFindings ?? (format === "junit" ? MOST_FINDINGS_IN_VIEWERS : 0);
  const unwritten = failures.length > 0 ? failures.map(({ message }) => message) : undefined;
  await printReport({ ...cutTo(listed), unwritten }, format, maxFindings !== undefined, flags.destination);
  process.exitCode = statusOf(report, verdict, error ?? failures[0]);
}
