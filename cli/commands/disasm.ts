import type { Command } from "commander";
import { type DisassembleOptions, disassemble } from "../../api/disassemble.js";
import { STANDARD_STREAM } from "../files.js";
import { addInputArguments, type InputFlags, readInput } from "../input.js";
import { writeOutput } from "../output.js";

interface Flags extends InputFlags, DisassembleOptions {
  readonly output: string;
}

export function define(command: Command): void {
  addInputArguments(command)
    .option("--kernel <name>", "in a library, pick the code object that holds this kernel")
    .option("--no-addresses", "leave out the comments that give addresses")
    .option("-o, --output <file>", "where to write the assembly", STANDARD_STREAM)
    .action(async (file: string, compilerFlags: string[], flags: Flags) => {
      const { program } = await readInput(file, compilerFlags, flags);
      writeOutput({ path: flags.output, flag: "-o" }, [await disassemble(program, flags)]);
    });
}
