import type { Command } from "commander";
import { fix } from "../../api/fix.js";
import { counted } from "../../api/wording.js";
import { printable } from "../../report/phrases.js";
import { displayName, readArgument, writeOutput } from "../files.js";
import { type AssemblyFlags, addAssemblyFlags, loadOptionsOf } from "../input.js";
import { EXIT_OF_FAILURE } from "../status.js";

interface Flags extends AssemblyFlags {
  readonly output: string;
  readonly relax?: boolean;
}

const VERBS = { insert: "inserted", replace: "changed to" };

export function define(command: Command): void {
  addAssemblyFlags(command)
    .argument("<file>", "assembly; - is standard input")
    .requiredOption("-o, --output <file>", "the assembly to write, which may be the input; - is standard output")
    .option("--relax", "also weaken waits that are needlessly strong on every path, and that cannot be fences")
    .action(async (file: string, flags: Flags) => {
      const name = displayName(file);
      const options = { ...loadOptionsOf(file, flags), relax: flags.relax };
      const { bytes, changes, skipped } = await fix(await readArgument(file), options);
      writeOutput(flags.output, bytes);
      const lines = [
        ...changes.map(({ kind, line, text, reason }) => `${name}:${line}: ${VERBS[kind]} ${text}: ${reason}`),
        ...skipped.map((each) => `${name}: ${each.name} was left as it is: ${each.reason}`),
        `${name}: ${counted(changes.length, "change")}`,
      ];
      process.stderr.write(`${printable(lines.join("\n"))}\n`);
      if (skipped.length > 0) process.exitCode = EXIT_OF_FAILURE.unsupported;
    });
}
