import { statSync } from "node:fs";
import type { Command } from "commander";
import { debug } from "../../api/debug.js";
import { Shell } from "../debug/shell.js";
import { obey, obeyScript, obeyStandardInput } from "../debug/terminal.js";
import { readFile, STANDARD_STREAM } from "../files.js";
import { addInputArguments, readInput } from "../input.js";
import { repeated } from "../parsers.js";
import { printNote } from "../print.js";
import { watched } from "../progress.js";
import { addCheckFlags } from "../reporting.js";
import { addLaunchFlags, type LaunchFlags, runOptionsOf } from "../running.js";
import { saveBuffers } from "../save-buffers.js";
import { EXIT_INTERRUPTED } from "../status.js";

interface DebugFlags extends LaunchFlags {
  readonly ex?: readonly string[];
  readonly batch?: boolean;
}

/** Debug information may name any path, such as one of another machine, or a device. */
function readSource(path: string): string | undefined {
  try {
    return statSync(path).isFile() ? new TextDecoder().decode(readFile(path)) : undefined;
  } catch {
    return undefined;
  }
}

async function openShell(file: string, compilerFlags: readonly string[], flags: DebugFlags): Promise<Shell> {
  const input = await readInput(file, compilerFlags, flags);
  const options = await runOptionsOf(input, flags);
  return watched(async (watch) => {
    const debugging = await debug(input.program, { ...options, ...watch });
    if (debugging.isGuess) printNote("no launch file was given, so one was guessed, and some rules are off");
    const shell = new Shell(debugging, readSource);
    if (watch.signal.aborted) {
      printNote("the first run was interrupted, so races may be missed");
      shell.context.status = EXIT_INTERRUPTED;
    }
    return shell;
  });
}

export function define(command: Command): void {
  addCheckFlags(addInputArguments(addLaunchFlags(command)))
    .option("--ex <command>", "run this command first; may be repeated", repeated)
    .option("--batch", "leave after the commands of --ex, and read none from standard input")
    .action(async (file: string, compilerFlags: string[], flags: DebugFlags) => {
      const shell = await openShell(file, compilerFlags, flags);
      const { context } = shell;
      await obey(shell, "wave");
      await obeyScript(shell, flags.ex ?? []);
      const inputIsSpent = [file, flags.launch].includes(STANDARD_STREAM);
      if (!flags.batch && !inputIsSpent && !context.hasQuit) await obeyStandardInput(shell);
      if (flags.out !== undefined) await saveBuffers(flags.out, (await context.result()).buffers);
      process.exitCode = context.status;
    });
}
