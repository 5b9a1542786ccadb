import { prepareRun } from "#api/prepare.js";
import { run } from "#api/run.js";
import { runJob } from "#emulator/device/run-job.js";
import { repeated } from "../../support/repeat.js";

export const ENGINES = ["interpreter", "jit", "cycle"];

const jitModeOf = (profiles) => (profiles ? undefined : "eager");

/** The library's `run`, but the JIT translates even code that runs once, unless it `profiles`. */
export const runOn = (engine, program, options, profiles = false) =>
  run(program, { ...options, engine, jitMode: jitModeOf(profiles) });

/** The findings of the same launch, made twice on one device. The second has all that the JIT learnt in the first. */
export async function findingsOfTwoLaunches(program, options, profiles = false) {
  const prepared = await prepareRun(program, { ...options, jitMode: jitModeOf(profiles) });
  return (await runJob(repeated(prepared.job, 2), prepared.options)).findings;
}
