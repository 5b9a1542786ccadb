import type { Sampling } from "../emulator/device/options.js";
import type { Timeline } from "../emulator/engines/cycle/recording.js";
import type { Profile } from "../emulator/profile/profile.js";
import { plainName } from "../isa/code-object/demangle.js";
import { prepareRun } from "./prepare.js";
import type { Program } from "./program.js";
import { type RunResult, resultOf, withOtherPaths } from "./run.js";
import { type RunOptions, wholeNumber } from "./run-options.js";
import { type TimingParameter, timingParameters } from "./timing.js";
import { withWaitAdvice } from "./wait-advice.js";

export interface ProfileOptions extends Omit<RunOptions, "engine" | "threads" | "jitMode"> {
  /** Also records a timeline of each launch, with at most this many events. */
  readonly timelineEvents?: number;
  /** Times a large grid by a sample of its work-groups. All of them then run on the JIT, for results and findings. */
  readonly sample?: boolean;
  /** With `sample`, false leaves that run out where it is long. `buffers` then hold only what the sample wrote. */
  readonly needsBuffers?: boolean;
}

export interface ProfileResult extends RunResult {
  /** One for each launch that started. */
  readonly profiles: readonly Profile[];
  /** One for each profile, if `timelineEvents` asked for them. */
  readonly timelines: readonly Timeline[];
  /** The model that gave these cycles. */
  readonly parameters: readonly TimingParameter[];
}

function samplingOf({ sample = false, needsBuffers = true }: ProfileOptions): Sampling {
  if (!sample) return "whole";
  return needsBuffers ? "sample" : "sample-only";
}

function sampleNotes({ kernel, sample }: Profile): string[] {
  if (!sample) return [];
  const part = `${sample.groups} of the ${sample.ofGroups} work-groups of ${plainName(kernel)}`;
  return sample.othersRan
    ? [`${part} were timed (--whole-grid times all); results and findings are from a run of all on the JIT`]
    : [`only ${part} ran, and the others were not checked; \`wavesan run\` checks all`];
}

/** Runs a launch on the cycle engine, and tells where its cycles went. */
export async function profile(program: Program, options: ProfileOptions = {}): Promise<ProfileResult> {
  const record = { timelineEvents: wholeNumber("the limit on events", options.timelineEvents, 1) };
  const prepared = await prepareRun(program, { ...options, engine: "cycle" });
  const { runJob } = await import("../emulator/device/run-job.js");
  const outcome = await runJob(prepared.job, { ...prepared.options, record, sampling: samplingOf(options) });
  const { code, kernel } = prepared.entry;
  const profiles = await withWaitAdvice(outcome.recordings, code, kernel.waveSize);
  const notes = [...(outcome.notes ?? []), ...new Set(profiles.flatMap(sampleNotes))];
  const result = await resultOf(prepared, { ...outcome, notes: notes.length > 0 ? notes : undefined }, options);
  return {
    ...(await withOtherPaths(result, program, prepared, options)),
    profiles,
    timelines: outcome.recordings.flatMap(({ timeline }) => timeline ?? []),
    parameters: timingParameters(prepared.job.code.target.name, prepared.options.timing),
  };
}
