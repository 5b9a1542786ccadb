import { stringifyChunked } from "@discoveryjs/json-ext";
import type { LintResult } from "../api/lint.js";
import type { PrintedText } from "../api/printed.js";
import type { Expectation, NotCompared, UnsetBytes } from "../api/results.js";
import type { Guess } from "../api/run.js";
import type { Suppression } from "../api/suppressions.js";
import type { TimingParameter } from "../api/timing.js";
import type { Statistics } from "../emulator/device/outcome.js";
import type { Profile } from "../emulator/profile/profile.js";
import type { LaunchIdentity, ProgramFinding } from "../hip/findings.js";
import type { Finding, Rule } from "../isa/finding.js";
import type { Baseline } from "./baseline/baseline.js";

/** These count every finding that is not suppressed, even if the list is cut. */
export interface Totals {
  readonly findings: number;
  readonly byRule: Readonly<Partial<Record<Rule, number>>>;
  readonly byKind: Readonly<Record<string, number>>;
  readonly suppressed: number;
}

/** The `file` of a report on standard input. */
export const STANDARD_INPUT_NAME = "<stdin>";

export interface ReportedFinding extends ProgramFinding {
  /** The file that has it, if the report's `file` is a folder. */
  readonly input?: string;
  /** From `lint`: the code object that has it. */
  readonly object?: string;
  /** For SARIF: what stays the same from commit to commit. */
  readonly fingerprint?: string;
}

export interface RecordedLaunch extends LaunchIdentity {
  readonly folder: string;
  /** For a shell: runs the launch again. */
  readonly command: string;
  /** Why that may not do the same. */
  readonly caveats?: readonly string[];
}

/** What a command has to say. The JSON report is this object. */
export interface Report {
  readonly file?: string;
  readonly target?: string;
  readonly kernel?: string;
  readonly findings: readonly ReportedFinding[];
  readonly totals: Totals;
  readonly expectations?: readonly Expectation[];
  readonly notCompared?: readonly NotCompared[];
  readonly unset?: readonly UnsetBytes[];
  /** `launches` is from `exec`. */
  readonly stats?: Statistics & { readonly launches?: number };
  readonly printed?: readonly PrintedText[];
  /** From `profile`: one for each launch, and the model behind them if it is asked for. */
  readonly profiles?: readonly Profile[];
  readonly parameters?: readonly TimingParameter[];
  /** From `profile --baseline`. */
  readonly baseline?: Baseline;
  readonly guess?: Guess;
  /** From `lint`. */
  readonly checked?: LintResult["checked"];
  readonly skipped?: LintResult["skipped"];
  /** From `exec --record`. */
  readonly records?: readonly RecordedLaunch[];
  readonly notes?: readonly string[];
  readonly unusedSuppressions?: readonly Suppression[];
  /** Why the command could not start or finish. */
  readonly error?: string;
  /** Why each file that the command should have written is missing. */
  readonly unwritten?: readonly string[];
}

export const errorsOf = ({ error, unwritten = [] }: Report): string[] => [...(error ? [error] : []), ...unwritten];

export const skipText = ({ name, reason }: LintResult["skipped"][number]): string => `not checked: ${name}: ${reason}`;

/** Code that was skipped is an error unless the user has accepted it. */
export function skipErrorsOf({ skipped = [], error }: Report): { name: string; message: string }[] {
  return error ? skipped.map((skip) => ({ name: skip.name, message: skipText(skip) })) : [];
}

export function totalsOf(findings: readonly Finding[], suppressed = 0): Totals {
  const byRule: Partial<Record<Rule, number>> = {};
  const byKind: Record<string, number> = {};
  for (const { rule, kind } of findings) {
    byRule[rule] = (byRule[rule] ?? 0) + 1;
    byKind[kind] = (byKind[kind] ?? 0) + 1;
  }
  return { findings: findings.length, byRule, byKind, suppressed };
}

export const FORMATS = ["text", "json", "sarif", "junit"] as const;
export type Format = (typeof FORMATS)[number];

export interface RenderOptions {
  readonly colour: boolean;
  /** Whether the text gives each finding an entry, and not each kind. */
  readonly listsEach?: boolean;
  /** wavesan's own. */
  readonly version: string;
  /** Gives the canonical absolute path of a file, if it exists. */
  readonly realPath: (path: string) => string | undefined;
}

/** In parts, since the findings in a large library can pass the length of a string. */
export function* jsonParts(value: unknown): Generator<string> {
  yield* stringifyChunked(value, { space: 2 });
  yield "\n";
}

export async function render(report: Report, format: Format, options: RenderOptions): Promise<Iterable<string>> {
  switch (format) {
    case "json":
      return jsonParts(report);
    case "text":
      return [(await import("./text.js")).textReport(report, options)];
    case "sarif":
      return jsonParts((await import("./sarif.js")).sarifLog(report, options));
    case "junit":
      return [(await import("./junit.js")).junitReport(report)];
  }
}
