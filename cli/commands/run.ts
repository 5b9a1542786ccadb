import { type Command, Option } from "commander";
import { run } from "../../api/run.js";
import { ENGINES } from "../../api/run-options.js";
import { addInputArguments, readInput } from "../input.js";
import { wholeNumber } from "../parsers.js";
import { watched } from "../progress.js";
import { addReportFlags, type ReportFlags, reportOn } from "../reporting.js";
import { addLaunchFlags, type LaunchFlags, runOptionsOf, verdictOf } from "../running.js";

export function define(command: Command): void {
  addReportFlags(addInputArguments(addLaunchFlags(command)))
    .addOption(new Option("--engine <engine>", "how to execute").choices(ENGINES).default("jit"))
    .option("--threads <n>", "default: all cores, once the launch is large enough to gain", wholeNumber)
    .addOption(new Option("--jit-mode <mode>", "for testing the JIT").choices(["eager", "hand-over"]))
    .action((file: string, compilerFlags: string[], flags: LaunchFlags & ReportFlags) =>
      reportOn(flags, async () => {
        const input = await readInput(file, compilerFlags, flags);
        const options = await runOptionsOf(input, flags);
        return watched(async (watch) => {
          const result = await run(input.program, { ...options, ...watch });
          return verdictOf(result, input, flags, watch.signal);
        });
      }),
    );
}
