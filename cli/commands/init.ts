import { existsSync, statSync } from "node:fs";
import type { Command } from "commander";
import { guess } from "../../api/prepare.js";
import { badInput } from "../../isa/errors.js";
import { launchText } from "../../report/launch-text.js";
import { STANDARD_STREAM } from "../files.js";
import { addInputArguments, type InputFlags, readInput } from "../input.js";
import { writeOutput } from "../output.js";

interface Flags extends InputFlags {
  readonly kernel?: string;
  readonly output: string;
  readonly force?: boolean;
}

export function define(command: Command): void {
  addInputArguments(command)
    .option("--kernel <name>", "the kernel or callable function, by mangled or plain name")
    .option("-o, --output <file>", "where to write the launch file", STANDARD_STREAM)
    .option("--force", "replace that file if it exists")
    .action(async (file: string, compilerFlags: string[], flags: Flags) => {
      const { kernel, output, force } = flags;
      if (output !== STANDARD_STREAM && existsSync(output) && statSync(output).isFile() && !force) {
        throw badInput(`${output} exists, and may have been filled in; --force replaces it`);
      }
      const { program, triton } = await readInput(file, compilerFlags, flags);
      writeOutput({ path: output, flag: "-o" }, [launchText(await guess(program, { kernel, triton }))]);
    });
}
