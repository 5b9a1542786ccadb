// What every command that has findings does with them: suppress, cut, print, and set the exit status.

import { type Command, Option } from "commander";
import { MAX_JSON_BYTES } from "../api/limits.js";
import type { Sifted, Suppression } from "../api/suppressions.js";
import type { WavesanError } from "../isa/errors.js";
import type { Finding } from "../isa/finding.js";
import { mostImportant } from "../report/grouping.js";
import { FORMATS, type Format, type Report, totalsOf } from "../report/report.js";
import { readFile, writeOutput } from "./files.js";
import { checks, wholeNumber } from "./parsers.js";
import { printReport } from "./print.js";
import { EXIT_CLEAN, EXIT_FINDING, EXIT_INTERRUPTED, EXIT_OF_FAILURE } from "./status.js";

/** For JUnit and the page, whose viewers are slow with more. */
const MOST_FINDINGS_IN_VIEWERS = 200;

export interface ReportFlags {
  readonly format: Format;
  readonly maxFindings?: number;
  readonly suppressions?: string;
  readonly writeSuppressions?: string;
}

export function addCheckFlags(command: Command): Command {
  return command
    .option("--checks <all|none|rule,...>", "the rules to check (default: all)", checks)
    .option("--strict", "also report what LLVM avoids but the hardware is not known to need");
}

export function addReportFlags(command: Command): Command {
  return addCheckFlags(command)
    .addOption(new Option("--format <format>", "the report, on standard output").choices(FORMATS).default("text"))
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
  /** Writes the files that show the finished report. */
  readonly save?: (report: Report) => Promise<void>;
}

async function readSuppressionFile(path: string | undefined): Promise<Suppression[]> {
  if (path === undefined) return [];
  return (await import("../api/suppressions.js")).readSuppressions(readFile(path, MAX_JSON_BYTES), path);
}

async function suppress(
  findings: readonly Finding[],
  given: readonly Suppression[],
  flags: ReportFlags,
): Promise<Sifted> {
  if (given.length === 0 && flags.writeSuppressions === undefined) return { kept: findings, unused: [] };
  const { sift, suppressionFile } = await import("../api/suppressions.js");
  const sifted = sift(findings, given);
  // Unused ones stay, since one file may serve many kernels.
  if (flags.writeSuppressions !== undefined) writeOutput(flags.writeSuppressions, suppressionFile(sifted.kept, given));
  return sifted;
}

function statusOf({ totals, expectations = [] }: Report, { error, interrupted }: Verdict): number {
  if (totals.findings > 0 || expectations.some(({ passed }) => !passed)) return EXIT_FINDING;
  if (error) return EXIT_OF_FAILURE[error.kind];
  return interrupted ? EXIT_INTERRUPTED : EXIT_CLEAN;
}

/** Does a command's work and reports it. A bad suppression file is refused before the work starts. */
export async function reportOn(flags: ReportFlags, work: () => Promise<Verdict>): Promise<void> {
  const suppressions = await readSuppressionFile(flags.suppressions);
  const verdict = await work();
  const { error, interrupted, save, ...facts } = verdict;
  const { kept, unused } = await suppress(verdict.findings, suppressions, flags);
  const report: Report = {
    ...facts,
    findings: kept,
    totals: totalsOf(kept, verdict.findings.length - kept.length),
    unusedSuppressions: unused.length > 0 ? unused : undefined,
    error: error?.message ?? (interrupted ? "interrupted" : undefined),
  };
  const { format, maxFindings } = flags;
  const cutTo = (count: number): Report => ({ ...report, findings: mostImportant(kept, count || Infinity) });
  await save?.(cutTo(maxFindings ?? MOST_FINDINGS_IN_VIEWERS));
  const listed = maxFindings ?? (format === "junit" ? MOST_FINDINGS_IN_VIEWERS : 0);
  await printReport(cutTo(listed), format, maxFindings !== undefined);
  process.exitCode = statusOf(report, verdict);
}
