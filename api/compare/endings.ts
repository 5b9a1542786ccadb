// Runs every build once, and tells one that would never end from one that is only slow.
import { limitReached, Trapped, WavesanError } from "../../isa/errors.js";
import { DEFAULT_MAX_INSTRUCTIONS, GUESS_MAX_INSTRUCTIONS } from "../limits.js";
import type { Build, Entrant } from "./build.js";
import type { CompareOptions } from "./options.js";
import { inOtherOrders } from "./reruns.js";
import type { Ending } from "./result.js";

/** A build has run away when it has taken so many times the instructions of the longest that finished. */
const RUNAWAY_FACTOR = 100;
/** No limit is lower unless the user says so, since one build may fold a loop that another must run. */
const FIRST_LIMIT = GUESS_MAX_INSTRUCTIONS;
/** While no build has finished, all get the same growing limit, since any may be the one that never ends. */
const LIMIT_GROWTH = 8;
/** For each other order in which a build that did not finish is tried. */
const MOST_INSTRUCTIONS_TO_TRY_LUCK = 1e7;

export interface Ended extends Entrant {
  readonly ending: Ending;
  readonly error?: WavesanError;
}

interface Limited extends Entrant {
  readonly limit: number;
}

const isAtLimit = ({ outcome, limit }: Limited): boolean => !outcome.finished && outcome.stats.instructions >= limit;

function runawayLimit(runs: readonly Limited[]): number | undefined {
  const counts = runs.filter(({ outcome }) => outcome.finished).map(({ outcome }) => outcome.stats.instructions);
  return counts.length > 0 ? RUNAWAY_FACTOR * Math.max(...counts) : undefined;
}

function nextLimit(runs: readonly Limited[], limit: number, { launch }: CompareOptions): number {
  const wanted = runawayLimit(runs) ?? (launch === undefined ? limit : LIMIT_GROWTH * limit);
  return Math.min(wanted, DEFAULT_MAX_INSTRUCTIONS);
}

function endingOf(run: Limited, runs: readonly Limited[], { signal }: CompareOptions): Pick<Ended, "ending" | "error"> {
  const { finished, error } = run.outcome;
  if (finished) return { ending: "finished" };
  if (signal?.aborted) return { ending: "unknown", error: limitReached("interrupted") };
  if (!error) return { ending: "deadlocked", error: limitReached("every wave that is left is blocked") };
  if (error.kind === "input") return { ending: error instanceof Trapped ? "trapped" : "crashed", error };
  const isRunaway = isAtLimit(run) && run.limit >= (runawayLimit(runs) ?? Number.POSITIVE_INFINITY);
  return { ending: isRunaway ? "runaway" : "unknown", error };
}

/** A build that finishes when its waves run in another order may only have lost a race that the others won. */
async function unlessByLuck(run: Ended, runs: readonly Limited[]): Promise<Ended> {
  const { ending, error, outcome } = run;
  const limit = runawayLimit(runs);
  if (!error || ending === "unknown" || limit === undefined || outcome.stats.waves === 1) return run;
  const { done } = await inOtherOrders(run, Math.min(limit, MOST_INSTRUCTIONS_TO_TRY_LUCK)).next();
  const cause = `${error.message}. It finishes when its waves run in another order, so a race may be why`;
  return done ? run : { ...run, ending: "unknown", error: new WavesanError(error.kind, cause) };
}

export async function runToEndings(builds: readonly Build[], options: CompareOptions): Promise<Ended[]> {
  const runs: Limited[] = [];
  let limit = options.maxInstructions ?? FIRST_LIMIT;
  for (let pending = builds; pending.length > 0; ) {
    for (const build of pending) runs[build.index] = { build, limit, ...(await build.run({ maxInstructions: limit })) };
    const next = options.maxInstructions ?? nextLimit(runs, limit, options);
    pending = next > limit ? runs.filter(isAtLimit).map(({ build }) => build) : [];
    limit = next;
  }
  const ended: Ended[] = [];
  for (const run of runs) ended.push(await unlessByLuck({ ...run, ...endingOf(run, runs, options) }, runs));
  return ended;
}
