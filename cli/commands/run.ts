import { type Command, Option } from "commander";
import { run } from "../../api/run.js";
import { ENGINES } from "../../api/run-options.js";
import { optimizeJavaScriptLess } from "../../emulator/wasm/v8-flags.js";
import { badInput } from "../../isa/errors.js";
import { addInputArguments, readInput } from "../input.js";
import { wholeNumber } from "../parsers.js";
import { watched } from "../progress.js";
import { addReportFlags, type ReportFlags, reportOn } from "../reporting.js";
import { addLaunchFlags, type LaunchFlags, runOptionsOf, verdictOf } from "../running.js";
import { addViewFlags } from "../views.js";

/** A timeline comes with a profile. */
async function executorFor({ engine, html, trace }: LaunchFlags): Promise<typeof run> {
  if (trace && engine !== "cycle") throw badInput("--trace needs --engine cycle, or wavesan profile");
  return engine === "cycle" && (html || trace) ? (await import("../../api/profile.js")).profile : run;
}

async function prepareWorkers({ threads = 1, engine }: LaunchFlags): Promise<void> {
  if (threads > 1 && engine !== "cycle")
    await (await import("../../emulator/device/threads/standby.js")).standBy(threads);
}

export function define(command: Command): void {
  addReportFlags(addInputArguments(addViewFlags(addLaunchFlags(command))))
    .addOption(new Option("--engine <engine>", "how to execute").choices(ENGINES).default("jit"))
    .option("--threads <n>", "default: all cores, once the launch is large enough to gain", wholeNumber)
    .addOption(new Option("--jit-mode <mode>", "for testing the JIT").choices(["eager", "hand-over"]))
    .action((file: string, compilerFlags: string[], flags: LaunchFlags & ReportFlags) =>
      reportOn(flags, async () => {
        const workersAreReady = prepareWorkers(flags);
        const execute = await executorFor(flags);
        const input = await readInput(file, compilerFlags, flags);
        const options = await runOptionsOf(input, flags);
        await workersAreReady;
        if (flags.engine === "jit") optimizeJavaScriptLess();
        return watched(async (watch) => {
          const result = await execute(input.program, { ...options, ...watch });
          return verdictOf(result, input, flags, watch.signal);
        });
      }),
    );
}
