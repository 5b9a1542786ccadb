import { loadInstructionSet } from "../../isa/encoding/index.js";
import type { Hints } from "../checks/hints.js";
import type { Recording } from "../engines/cycle/recording.js";
import { type EngineKind, loadEngine } from "../engines/index.js";
import type { Region } from "../memory/address-space.js";
import type { Printed } from "../services/printout.js";
import { type Dispatch, groupCount, wavesPerGroup } from "../state/dispatch.js";
import { Device } from "./device.js";
import { type FinalBuffer, finalBuffers } from "./final-state.js";
import { type Job, LoadedJob } from "./job.js";
import type { LargeLaunches } from "./large-grids/large-launches.js";
import type { Progress, RunOptions, Sampling } from "./options.js";
import { addStatistics, type LaunchOutcome, NO_WORK } from "./outcome.js";

export interface Outcome extends Omit<LaunchOutcome, "recording" | "sampledGroups"> {
  /** The job's, with `onlyGroups` where only a sample ran. */
  readonly dispatches: readonly Dispatch[];
  readonly buffers: ReadonlyMap<string, FinalBuffer>;
  /** The addresses of the instructions that ran. */
  readonly executed: ReadonlySet<number>;
  /** Where the code, the buffers and the runtime's services lay. */
  readonly regions: readonly Region[];
  /** One for each launch that started, if `record` asked the cycle engine for them. */
  readonly recordings: readonly Recording[];
  /** Those that each launch ended up with. */
  readonly hints: readonly Hints[];
}

export interface JobOptions extends RunOptions {
  /** Leaves the device open, and gives views of its memory in place of copies. For a process that is about to end. */
  readonly lendsMemory?: boolean;
  /** Absent: the cycle engine treats every grid as a small one. */
  readonly sampling?: Sampling;
}

/** A launch of no more waves runs on the cycle engine without a look at its size. */
const FEW_WAVES = 64;

const mayBeLarge = (dispatch: Dispatch): boolean =>
  !dispatch.onlyGroups && !dispatch.cooperation && groupCount(dispatch) * wavesPerGroup(dispatch) > FEW_WAVES;

async function largeLaunchesOf({ job, code }: LoadedJob, { sampling }: JobOptions): Promise<LargeLaunches | undefined> {
  if (!sampling || code.settings.engine !== "cycle" || !job.dispatches.some(mayBeLarge)) return undefined;
  return new (await import("./large-grids/large-launches.js")).LargeLaunches(code, sampling);
}

/** Runs launches until one does not finish. */
async function launchAll(loaded: LoadedJob, options: JobOptions, given: Partial<Hints>): Promise<Outcome> {
  const dispatches = [...loaded.job.dispatches];
  const large = await largeLaunchesOf(loaded, options);
  const groups = dispatches.reduce((total, dispatch) => total + groupCount(dispatch), 0);
  const recordings: Recording[] = [];
  const hints: Hints[] = [];
  const printed: (readonly Printed[])[] = [];
  const notes = new Set<string>();
  let last: LaunchOutcome = { findings: [], stats: NO_WORK, finished: true };
  let [stats, groupsDone] = [NO_WORK, 0];
  const onProgress = (progress: Progress): void =>
    options.onProgress?.({
      groups,
      groupsDone: groupsDone + progress.groupsDone,
      instructions: stats.instructions + progress.instructions,
    });
  const start = performance.now();
  for (const [index, dispatch] of dispatches.entries()) {
    const launch = loaded.prepare(dispatch);
    launch.hints = { ...launch.hints, ...given };
    const maxInstructions = options.maxInstructions - stats.instructions;
    const controls = { maxInstructions, signal: options.signal, onProgress };
    const isLast = index === dispatches.length - 1;
    last = await (large && mayBeLarge(dispatch) ? large.run(launch, controls, isLast) : launch.run(controls));
    if (last.sampledGroups) dispatches[index] = { ...dispatch, onlyGroups: last.sampledGroups };
    stats = addStatistics(stats, last.stats);
    groupsDone += groupCount(dispatch);
    hints.push(launch.hints);
    printed.push(last.printed ?? []);
    for (const note of last.notes ?? []) notes.add(note);
    if (last.recording) recordings.push(last.recording);
    if (!last.finished) break;
  }
  return {
    findings: loaded.device.findings,
    stats: { ...stats, seconds: (performance.now() - start) / 1000 },
    printed: printed.flat(),
    notes: notes.size > 0 ? [...notes] : undefined,
    finished: last.finished,
    error: last.error,
    dispatches,
    buffers: finalBuffers(loaded, options.lendsMemory ?? false, dispatches),
    executed: loaded.code.executed,
    regions: loaded.device.memory.regions.all,
    recordings,
    hints,
  };
}

/**
 * Only the end of a job shows which unset bits are compared, and only a run that traces values knows who stored them.
 * So a job that fails in this way runs again.
 */
function lessonOfComparison({ finished, buffers }: Outcome, given: Partial<Hints>): Partial<Hints> | undefined {
  const unset = [...buffers.values()].flatMap((buffer) => (buffer.unset?.isCompared ? buffer.unset : []));
  if (!finished || unset.length === 0) return undefined;
  if (!given.tracesValues) return { tracesValues: true };
  const comparedStores = new Set([...(given.comparedStores ?? []), ...unset.flatMap((one) => one.comparedStores)]);
  return comparedStores.size > (given.comparedStores?.size ?? 0) ? { ...given, comparedStores } : undefined;
}

/** Runs a job on a device of its own. A tool that must watch each machine passes its own `engine`, and asks for one thread. */
export async function runJob(job: Job, options: JobOptions, engine?: EngineKind): Promise<Outcome> {
  const [instructionSet, kind] = await Promise.all([
    loadInstructionSet(job.code.target),
    engine ?? loadEngine(options.engine),
  ]);
  let hints: Partial<Hints> = {};
  for (let seconds = 0; ; ) {
    const device = new Device(options, kind);
    let isLent = false;
    try {
      const outcome = await launchAll(new LoadedJob(device, job, instructionSet), options, hints);
      seconds += outcome.stats.seconds;
      const lesson = lessonOfComparison(outcome, hints);
      isLent = !lesson && options.lendsMemory === true;
      if (!lesson) return { ...outcome, stats: { ...outcome.stats, seconds } };
      hints = lesson;
    } finally {
      if (isLent) device.stopThreads();
      else device.close();
    }
  }
}
