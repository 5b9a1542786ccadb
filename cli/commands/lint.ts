import { existsSync, statSync } from "node:fs";
import type { Command } from "commander";
import {
  combineResults,
  type LintOptions,
  type LintResult,
  lint,
  lintRulesOf,
  skippedResult,
  withVerdict,
} from "../../api/lint.js";
import { counted } from "../../api/wording.js";
import { tuneForLint } from "../../emulator/wasm/v8-flags.js";
import { badInput, NoSuchCode, WavesanError } from "../../isa/errors.js";
import { skipText } from "../../report/report.js";
import { codeFilesIn, type Entry } from "../code-files.js";
import { displayName } from "../files.js";
import { addInputArguments, type InputFlags, readInput } from "../input.js";
import { addReportFlags, type ReportFlags, reportOn, type Verdict } from "../reporting.js";
import { languageOf } from "../source/languages.js";

interface Flags extends InputFlags, ReportFlags, LintOptions {
  readonly certain?: boolean;
}

const MOST_SKIP_NOTES = 10;

async function lintFile(file: string, compilerFlags: readonly string[], flags: Flags): Promise<LintResult> {
  const { program } = await readInput(file, compilerFlags, { ...flags, isOnlyRead: true });
  return lint(program, { ...flags, allowEmpty: languageOf(file) === "ir" });
}

/** A file that was read whole, and holds none of the code that was asked for, hides nothing. */
async function lintEntry({ path, failure }: Entry, flags: Flags): Promise<LintResult[]> {
  try {
    if (failure) throw failure;
    const result = await lintFile(path, [], flags);
    return [{ ...result, findings: result.findings.map((finding) => ({ ...finding, input: path })) }];
  } catch (error) {
    if (!(error instanceof WavesanError)) throw error;
    return error instanceof NoSuchCode ? [] : [skippedResult(path, error)];
  }
}

async function lintFolder(folder: string, flags: Flags): Promise<LintResult> {
  await lintRulesOf(flags.checks);
  if (flags.target !== undefined) (await import("../../isa/containers/target-match.js")).parseTargetId(flags.target);
  const entries = codeFilesIn(folder);
  if (entries.length === 0) throw badInput(`${folder} holds no code object, library or assembly`);
  const results: LintResult[] = [];
  for (const entry of entries) results.push(...(await lintEntry(entry, flags)));
  return withVerdict(combineResults(results), folder, flags);
}

function notesOf({ checked: { objects, functions, instructions }, skipped }: LintResult): string[] {
  const unlisted = skipped.length - MOST_SKIP_NOTES;
  const scope = `${counted(functions, "function")} (${counted(instructions, "instruction")})`;
  return [
    ...skipped.slice(0, MOST_SKIP_NOTES).map(skipText),
    ...(unlisted > 0 ? [`not checked: ${unlisted} more, which --format json lists`] : []),
    `checked ${scope} in ${counted(objects, "code object")}; ${skipped.length} skipped`,
  ];
}

function verdictOf(file: string, result: LintResult, flags: Flags): Verdict {
  const { targets, checked, skipped, error } = result;
  const findings = result.findings
    .filter(({ certain }) => certain || !flags.certain)
    .map((each) => (checked.objects > 1 ? { ...each, message: `${each.message}, in ${each.object}` } : each));
  return { file, target: targets.join(", ") || undefined, findings, checked, skipped, notes: notesOf(result), error };
}

export function define(command: Command): void {
  addReportFlags(addInputArguments(command))
    .option("--kernel <name>", "check only this kernel and what it calls")
    .option("--certain", "leave out the faults that need a path which may be impossible")
    .option("--allow-skipped", "pass although some code could not be checked")
    .addHelpText("after", "\nFILE may also be a folder, such as Triton's cache; all code in and below it is checked.")
    .action((file: string, compilerFlags: string[], flags: Flags) =>
      reportOn(flags, async () => {
        tuneForLint();
        const isFolder = existsSync(file) && statSync(file).isDirectory();
        if (isFolder && compilerFlags.length > 0) throw badInput(`unexpected argument ${compilerFlags[0]}`);
        const result = await (isFolder ? lintFolder(file, flags) : lintFile(file, compilerFlags, flags));
        return verdictOf(displayName(file), result, flags);
      }),
    );
}
