import type { Command } from "commander";
import { fix } from "../../api/fix.js";
import { counted } from "../../api/wording.js";
import { printable } from "../../report/phrases.js";
import { releaseInput } from "../file-roles.js";
import { displayName, readArgument, STANDARD_STREAM } from "../files.js";
import { type AssemblyFlags, addAssemblyFlags, loadOptionsOf } from "../input.js";
import { writeOutput } from "../output.js";
import { EXIT_FINDING, EXIT_OF_FAILURE } from "../status.js";

interface Flags extends AssemblyFlags {
  readonly output: string;
  readonly relax?: boolean;
  readonly strict?: boolean;
}

const VERBS = { insert: "inserted", replace: "changed to" };

export function define(command: Command): void {
  addAssemblyFlags(command)
    .argument("<file>", "assembly; - is standard input")
    .requiredOption("-o, --output <file>", "the assembly to write, which may be the input; - is standard output")
    .option("--relax", "also weaken waits that are needlessly strong on every path, and that cannot be fences")
    .option("--strict", "also add the wait states that LLVM adds but the hardware is not known to need")
    .action(async (file: string, flags: Flags) => {
      const name = displayName(file);
      const options = { ...loadOptionsOf(file, flags), relax: flags.relax, strict: flags.strict };
      const { bytes, changes, skipped, remaining } = await fix(await readArgument(file), options);
      releaseInput(file === STANDARD_STREAM ? process.stdin.fd : file);
      writeOutput({ path: flags.output, flag: "-o" }, [bytes]);
      const lines = [
        ...changes.map(({ kind, line, text, reason }) => `${name}:${line}: ${VERBS[kind]} ${text}: ${reason}`),
        ...remaining.map(
          ({ line, message, fix }) => `${name}${line ? `:${line}` : ""}: not mended: ${message}; ${fix}`,
        ),
        ...skipped.map((each) => `${name}: ${each.name} was left as it is: ${each.reason}`),
        `${name}: ${counted(changes.length, "change")}`,
      ];
      process.stderr.write(`${printable(lines.join("\n"))}\n`);
      if (remaining.length > 0) process.exitCode = EXIT_FINDING;
      else if (skipped.length > 0) process.exitCode = EXIT_OF_FAILURE.unsupported;
    });
}
