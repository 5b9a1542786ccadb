import { existsSync, readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import type { Command } from "commander";
import { combineResults, type LintOptions, type LintResult, lint, skippedResult } from "../../api/lint.js";
import { counted } from "../../api/wording.js";
import { badInput, unsupported, WavesanError } from "../../isa/errors.js";
import { displayName } from "../files.js";
import { addInputArguments, type InputFlags, readInput } from "../input.js";
import { addReportFlags, type ReportFlags, reportOn, type Verdict } from "../reporting.js";

interface Flags extends InputFlags, ReportFlags, LintOptions {
  readonly certain?: boolean;
}

/** What a folder is searched for. Triton's `.amdgcn` is left out, as its `.hsaco` lies beside it. */
const CODE_FILE = /\.(hsaco|co|o|a|s|asm|elf|hipfb|so(\.\d+)*)$/i;
const MOST_SKIP_NOTES = 10;

/** Links are not followed, so that nothing is checked twice and no loop is entered. */
function codeFilesIn(folder: string): string[] {
  const entries = readdirSync(folder, { withFileTypes: true }).sort((a, b) => (a.name < b.name ? -1 : 1));
  return entries.flatMap((entry) => {
    const path = join(folder, entry.name);
    if (entry.isDirectory()) return codeFilesIn(path);
    return entry.isFile() && CODE_FILE.test(entry.name) ? [path] : [];
  });
}

async function lintFile(file: string, compilerFlags: readonly string[], flags: Flags): Promise<LintResult> {
  return lint((await readInput(file, compilerFlags, flags)).program, flags);
}

async function lintFolder(folder: string, flags: Flags): Promise<LintResult> {
  const files = codeFilesIn(folder);
  if (files.length === 0) throw badInput(`${folder} holds no code object, library or assembly`);
  const results: LintResult[] = [];
  for (const file of files) {
    const result = await lintFile(file, [], flags).catch((error: unknown) => {
      if (!(error instanceof WavesanError)) throw error;
      return skippedResult(file, error.message);
    });
    results.push({ ...result, findings: result.findings.map((finding) => ({ ...finding, input: file })) });
  }
  return combineResults(results);
}

function notesOf({ checked: { objects, functions, instructions }, skipped }: LintResult): string[] {
  const unlisted = skipped.length - MOST_SKIP_NOTES;
  const scope = `${counted(functions, "function")} (${counted(instructions, "instruction")})`;
  return [
    ...skipped.slice(0, MOST_SKIP_NOTES).map(({ name, reason }) => `not checked: ${name}: ${reason}`),
    ...(unlisted > 0 ? [`not checked: ${unlisted} more, which --format json lists`] : []),
    `checked ${scope} in ${counted(objects, "code object")}; ${skipped.length} skipped`,
  ];
}

function verdictOf(file: string, result: LintResult, flags: Flags): Verdict {
  const { targets, checked, skipped } = result;
  const findings = result.findings
    .filter(({ certain }) => certain || !flags.certain)
    .map((each) => (checked.objects > 1 ? { ...each, message: `${each.message}, in ${each.object}` } : each));
  const refuse = skipped.length > 0 ? unsupported : badInput;
  const error = checked.functions === 0 ? refuse(`${file} has no function that could be checked`) : undefined;
  return { file, target: targets.join(", ") || undefined, findings, checked, skipped, notes: notesOf(result), error };
}

export function define(command: Command): void {
  addReportFlags(addInputArguments(command))
    .option("--kernel <name>", "check only this kernel and what it calls")
    .option("--certain", "leave out the faults that need a path which may be impossible")
    .addHelpText("after", "\nFILE may also be a folder, such as Triton's cache; all code in and below it is checked.")
    .action((file: string, compilerFlags: string[], flags: Flags) =>
      reportOn(flags, async () => {
        const isFolder = existsSync(file) && statSync(file).isDirectory();
        if (isFolder && compilerFlags.length > 0) throw badInput(`unexpected argument ${compilerFlags[0]}`);
        const result = await (isFolder ? lintFolder(file, flags) : lintFile(file, compilerFlags, flags));
        return verdictOf(displayName(file), result, flags);
      }),
    );
}
