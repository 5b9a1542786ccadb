import { extname } from "node:path";
import type { Command } from "commander";
import { type Explanation, type OutputFormat, runPasses } from "../../api/pass.js";
import { badInput } from "../../isa/errors.js";
import { PASSES } from "../../passes/registry.js";
import { displayName, readArgument, STANDARD_STREAM } from "../files.js";
import { type AssemblyFlags, addAssemblyFlags, loadOptionsOf } from "../input.js";
import { writeOutput } from "../output.js";
import { printParts } from "../standard-output.js";

interface Flags extends AssemblyFlags {
  readonly output: string;
  readonly explain?: boolean;
}

const FORMATS: ReadonlyMap<string, OutputFormat> = new Map([
  [".s", "assembly"],
  [".mir", "mir"],
  [".hsaco", "code-object"],
]);

function formatOf(output: string): OutputFormat {
  const format = output === STANDARD_STREAM ? "assembly" : FORMATS.get(extname(output).toLowerCase());
  if (!format) throw badInput(`${output} must end in one of ${[...FORMATS.keys()].join(", ")}`);
  return format;
}

function explanationLine(file: string, { pass, function: name, line, change, reason }: Explanation): string {
  return `${file}${line === undefined ? "" : `:${line}`}: ${pass}: ${name}: ${change}: ${reason}\n`;
}

export function define(command: Command): void {
  addAssemblyFlags(command)
    .argument("<names>", `the passes in order, with commas between: ${[...PASSES.keys()].join(", ")}`)
    .argument("<file>", "assembly, or MIR from after register allocation; - is standard input")
    .requiredOption("-o, --output <file>", "the .s, .mir or .hsaco to write; - is assembly on standard output")
    .option("--explain", "print what each pass changed, and why")
    .action(async (names: string, file: string, flags: Flags) => {
      const options = { ...loadOptionsOf(file, flags), format: formatOf(flags.output) };
      const passes = names.split(",").map((name) => name.trim());
      const { output, explanations } = await runPasses(passes, await readArgument(file), options);
      writeOutput({ path: flags.output, flag: "-o" }, [output]);
      if (!flags.explain) return;
      const text = explanations.map((each) => explanationLine(displayName(file), each)).join("");
      if (flags.output === STANDARD_STREAM) process.stderr.write(text);
      else printParts([text]);
    });
}
