import type { Command } from "commander";
import { assemble } from "../../api/assemble.js";
import { readArgument } from "../files.js";
import { type AssemblyFlags, addAssemblyFlags, loadOptionsOf } from "../input.js";
import { writeOutput } from "../output.js";

interface Flags extends AssemblyFlags {
  readonly output: string;
}

export function define(command: Command): void {
  addAssemblyFlags(command)
    .argument("<file>", "assembly; - is standard input")
    .requiredOption("-o, --output <file>", "the code object to write; - is standard output")
    .action(async (file: string, flags: Flags) => {
      const bytes = await assemble(await readArgument(file), loadOptionsOf(file, flags));
      writeOutput({ path: flags.output, flag: "-o" }, [bytes]);
    });
}
