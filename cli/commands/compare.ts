import { type Command, InvalidArgumentError, Option } from "commander";
import { type CompareOptions, compare } from "../../api/compare/index.js";
import { forBuild } from "../../api/compare/prepare-builds.js";
import type { CompareResult } from "../../api/compare/result.js";
import { ENGINES } from "../../api/run-options.js";
import { comparisonText } from "../../report/comparison.js";
import { jsonParts } from "../../report/report.js";
import { type BuildFlags, checkStandardInput, recipesOf } from "../compare/recipes.js";
import { declaredReturns, returnType } from "../compare/return-types.js";
import { defsym } from "../defsym.js";
import { type Input, readInput } from "../input.js";
import { repeated, waveSize, wholeNumber } from "../parsers.js";
import { hasColours, printErrorLine } from "../print.js";
import { watched } from "../progress.js";
import { addCheckFlags } from "../reporting.js";
import { addRunChoiceFlags, type LaunchFlags, runOptionsOf } from "../running.js";
import { printParts } from "../standard-output.js";
import { EXIT_CLEAN, EXIT_FINDING, EXIT_INTERRUPTED, EXIT_OF_FAILURE } from "../status.js";
import { readSuppressionFile } from "../suppression-files.js";

interface Flags
  extends Omit<LaunchFlags, keyof BuildFlags>,
    BuildFlags,
    Pick<CompareOptions, "rtol" | "atol" | "returns"> {
  readonly format: "text" | "json";
  readonly suppressions?: string;
}

function tolerance(text: string): number {
  const value = Number(text);
  if (!/\d/.test(text) || !(Number.isFinite(value) && value >= 0))
    throw new InvalidArgumentError("It must be a number of at least 0.");
  return value;
}

/** The parser joins what stands before and after `--`. */
function splitOperands(operands: readonly string[]): [files: string[], compilerFlags: string[]] {
  const dashes = process.argv.indexOf("--");
  const files = operands.length - (dashes < 0 ? 0 : process.argv.length - dashes - 1);
  return [operands.slice(0, files), operands.slice(files)];
}

function statusOf({ verdict, error }: CompareResult, signal: AbortSignal): number {
  if (verdict === "differ") return EXIT_FINDING;
  if (signal.aborted) return EXIT_INTERRUPTED;
  return error ? EXIT_OF_FAILURE[error.kind] : EXIT_CLEAN;
}

function print(result: CompareResult, { format }: Flags): void {
  const error = result.error?.message;
  printParts(
    format === "json" ? jsonParts({ ...result, error }) : [comparisonText(result, hasColours(process.stdout))],
  );
  if (error) printErrorLine(error);
}

async function compareBuilds(operands: readonly string[], flags: Flags): Promise<void> {
  const [files, sharedFlags] = splitOperands(operands);
  const recipes = recipesOf(files, sharedFlags, flags);
  checkStandardInput([...recipes.map(({ file }) => file), flags.launch]);
  const suppressions = flags.suppressions === undefined ? [] : readSuppressionFile(flags.suppressions);
  const inputs: Input[] = [];
  for (const { name, file, compilerFlags, flags: own } of recipes)
    inputs.push(await forBuild(name, readInput(file, compilerFlags, { ...flags, ...own })));
  const options: CompareOptions = {
    ...(await runOptionsOf(inputs.find(({ triton }) => triton) ?? inputs[0], { ...flags, ...recipes[0].flags })),
    names: recipes.map(({ name }) => name),
    declaredReturns: declaredReturns(files),
    suppressions,
  };
  await watched(async (watch) => {
    const programs = inputs.map(({ program }) => program);
    const result = await compare(programs, { ...options, ...watch });
    print(result, flags);
    process.exitCode = statusOf(result, watch.signal);
  });
}

export function define(command: Command): void {
  command
    .usage("[options] <files...> [-- flags for every compiler]")
    .argument("<files...>", "one input for all builds, or one for each; any that `run` takes")
    .option("--with <flags>", "a build's flags for llc or clang; repeat it for each build", repeated)
    .option("--llvm <dir>", "the LLVM that compiles source input; once, or for each build", repeated)
    .option("--target <gfx>", "the processor; once, or for each build", repeated)
    .option("--wave-size <32|64>", "once, or for each build", (text, earlier: number[] = []) => [
      ...earlier,
      waveSize(text),
    ])
    .option("-I, --include-dir <dir>", "where else to look for included files", repeated)
    .option("--defsym <name=value>", "set a symbol to an integer before the first line of assembly", defsym)
    .option("--rtol <x>", "the relative tolerance for floats (default: the launch file's, or by type)", tolerance)
    .option("--atol <x>", "the absolute tolerance for floats", tolerance)
    .option(
      "--returns <type>",
      "what a callable function returns, as in i32 or 4xf32 (default: what its IR says)",
      returnType,
    );
  addCheckFlags(addRunChoiceFlags(command))
    .addOption(new Option("--engine <engine>", "how to execute").choices(ENGINES).default("jit"))
    .option("--threads <n>", "default: all cores, once the launch is large enough to gain", wholeNumber)
    .option("--suppressions <file>", "findings to leave out")
    .addOption(
      new Option("--format <format>", "the report, on standard output").choices(["text", "json"]).default("text"),
    )
    .action(compareBuilds);
}
