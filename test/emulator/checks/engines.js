import { prepareRun } from "#api/prepare.js";
import { resultOf } from "#api/run.js";
import { runJob } from "#emulator/device/run-job.js";

export const ENGINES = ["interpreter", "jit", "cycle"];

/** The library's `run`, but the JIT translates even code that runs once, unless it `profiles`. */
export async function runOn(engine, program, options, profiles = false) {
  const prepared = await prepareRun(program, { ...options, engine });
  return resultOf(
    prepared,
    await runJob(prepared.job, { ...prepared.options, jitMode: profiles ? undefined : "eager" }),
    options,
  );
}
