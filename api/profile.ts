import type { Timeline } from "../emulator/engines/cycle/recording.js";
import type { Profile } from "../emulator/profile/profile.js";
import { prepareRun } from "./prepare.js";
import type { Program } from "./program.js";
import { type RunResult, resultOf, withOtherPaths } from "./run.js";
import { type RunOptions, wholeNumber } from "./run-options.js";
import { type TimingParameter, timingParameters } from "./timing.js";
import { withWaitAdvice } from "./wait-advice.js";

export interface ProfileOptions extends Omit<RunOptions, "engine" | "threads" | "jitMode"> {
  /** Also records a timeline of each launch, with at most this many events. */
  readonly timelineEvents?: number;
}

export interface ProfileResult extends RunResult {
  /** One for each launch that started. */
  readonly profiles: readonly Profile[];
  /** One for each profile, if `timelineEvents` asked for them. */
  readonly timelines: readonly Timeline[];
  /** The model that gave these cycles. */
  readonly parameters: readonly TimingParameter[];
}

/** Runs a launch on the cycle engine, and tells where its cycles went. */
export async function profile(program: Program, options: ProfileOptions = {}): Promise<ProfileResult> {
  const record = { timelineEvents: wholeNumber("the limit on events", options.timelineEvents, 1) };
  const prepared = await prepareRun(program, { ...options, engine: "cycle" });
  const { runJob } = await import("../emulator/device/run-job.js");
  const outcome = await runJob(prepared.job, { ...prepared.options, record });
  const { code, kernel } = prepared.entry;
  return {
    ...(await withOtherPaths(await resultOf(prepared, outcome, options), program, prepared, options)),
    profiles: await Promise.all(
      outcome.recordings.map((recording) => withWaitAdvice(recording, code, kernel.waveSize)),
    ),
    timelines: outcome.recordings.flatMap(({ timeline }) => timeline ?? []),
    parameters: timingParameters(prepared.job.code.target.name, prepared.options.timing),
  };
}
