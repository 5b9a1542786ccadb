import type { Command } from "commander";
import { type ProfileResult, profile } from "../../api/profile.js";
import type { Baseline } from "../../report/baseline/baseline.js";
import { parametersText, profileText } from "../../report/profile/text.js";
import { addInputArguments, readInput } from "../input.js";
import { wholeNumber } from "../parsers.js";
import { watched } from "../progress.js";
import { addReportFlags, type ReportFlags, reportOn } from "../reporting.js";
import { addLaunchFlags, type LaunchFlags, runOptionsOf, verdictOf } from "../running.js";
import { withSourceText } from "../source-texts.js";
import { printParts } from "../standard-output.js";
import { addViewFlags } from "../views.js";

const DEFAULT_TOP = 10;

interface ProfileFlags extends LaunchFlags, ReportFlags {
  readonly top: number;
  readonly parameters?: boolean;
  readonly baseline?: string;
  readonly wholeGrid?: boolean;
}

const baselineFile = () => import("../baseline-file.js");

/** The tables come before the findings, so that a fault is the last thing on the screen. */
async function printTables(
  { profiles, parameters }: ProfileResult,
  flags: ProfileFlags,
  baseline?: Baseline,
): Promise<void> {
  const top = flags.top || Infinity;
  const tables = profiles.map((one) => profileText(one, top));
  if (baseline) tables.push(...(await baselineFile()).baselineTables(baseline, top));
  if (flags.parameters) tables.push(parametersText(parameters));
  printParts(tables.map((text) => `${text}\n`));
}

export function define(command: Command): void {
  addReportFlags(addInputArguments(addViewFlags(addLaunchFlags(command))))
    .option("--top <n>", "how many rows each table of the text report has; 0 lists all", wholeNumber, DEFAULT_TOP)
    .option("--baseline <report>", "show what changed since this report of `profile --format json`")
    .option("--parameters", "also list the parameters of the timing model, and where each comes from")
    .option("--whole-grid", "time every work-group of a large grid, and not only a sample")
    .action((file: string, compilerFlags: string[], flags: ProfileFlags) =>
      reportOn(flags, async () => {
        const compare = flags.baseline === undefined ? undefined : (await baselineFile()).comparerWith(flags.baseline);
        const input = await readInput(file, compilerFlags, flags);
        const options = await runOptionsOf(input, flags);
        const sampling = { sample: !flags.wholeGrid, needsBuffers: flags.out !== undefined };
        const { result, signal } = await watched(async (watch) => ({
          result: await profile(input.program, { ...options, ...sampling, ...watch }),
          signal: watch.signal,
        }));
        const { parameters } = result;
        const profiles = withSourceText(result.profiles, input.program.name);
        const baseline = compare?.({ ...result, profiles, error: result.error?.message });
        if (flags.format === "text") await printTables({ ...result, profiles }, flags, baseline);
        const verdict = verdictOf(result, input, flags, signal);
        return { ...verdict, profiles, baseline, parameters: flags.parameters ? parameters : undefined };
      }),
    );
}
