import { loadInstructionSet } from "../isa/encoding/index.js";
import { badInput } from "../isa/errors.js";
import { Attempt } from "./attempt.js";
import { finalShadows } from "./final-state.js";
import { mergeFindings } from "./finding-log.js";
import { type ContestedBlocks, type Hints, NO_HINTS, Restart } from "./hints.js";
import type { Job, Outcome, RunOptions } from "./job.js";
import { bytesOf } from "./launch/guest-memory.js";
import { loadRunner, type RunnerFactory } from "./runners.js";

/** A racy program may take another path each time. After this many attempts found new blocks, all memory is watched. */
const MOST_ATTEMPTS_AT_RACES = 3;

const hasBlocks = ({ lds, global }: ContestedBlocks): boolean => lds.size + global.size > 0;

function withContested(hints: Hints, found: readonly ContestedBlocks[], allContested: boolean): Hints {
  const contested = [...hints.contested];
  for (const [dispatch, blocks] of found.entries()) {
    const { lds = [], global = [] } = contested[dispatch] ?? {};
    if (hasBlocks(blocks))
      contested[dispatch] = { lds: new Set([...lds, ...blocks.lds]), global: new Set([...global, ...blocks.global]) };
  }
  return { ...hints, contested, allContested, oneThread: true };
}

/** Runs a job as often as its checks need (see `hints.ts`), and gives the last attempt with the hints that it had. */
export async function settle(
  job: Job,
  options: RunOptions,
  runner: RunnerFactory | Promise<RunnerFactory> = loadRunner(options.engine),
): Promise<{ attempt: Attempt; hints: Hints; seconds: number }> {
  const { name, undefinedSymbols, target } = job.code;
  if (undefinedSymbols.length > 0) {
    throw badInput(`${name} cannot run until it is linked with a definition of ${undefinedSymbols.join(", ")}`);
  }
  const [instructionSet, createRunner] = await Promise.all([loadInstructionSet(target), runner]);
  let hints = NO_HINTS;
  let seconds = 0;
  for (let attemptsAtRaces = 1; ; ) {
    const attempt = new Attempt(job, options, hints, instructionSet, createRunner);
    const start = performance.now();
    const restart = await attempt.run().catch((thrown: unknown) => {
      if (thrown instanceof Restart) return thrown;
      throw thrown;
    });
    seconds += (performance.now() - start) / 1000;
    if (restart) hints = { ...hints, ...restart.hints };
    else if (options.signal?.aborted || !attempt.newlyContested.some(hasBlocks)) return { attempt, hints, seconds };
    else hints = withContested(hints, attempt.newlyContested, attemptsAtRaces++ >= MOST_ATTEMPTS_AT_RACES);
  }
}

/** A tool that must watch each machine passes its own `runner`, and asks for one thread. */
export async function runJob(job: Job, options: RunOptions, runner?: RunnerFactory): Promise<Outcome> {
  const { attempt, seconds } = await settle(job, options, runner);
  const { heap, plan, instructions, waves, cycles, threads, executed, finished, error } = attempt;
  return {
    findings: mergeFindings(attempt.findings),
    buffers: new Map(job.buffers.map(({ name }) => [name, bytesOf(heap, plan, name)])),
    shadows: attempt.machine ? finalShadows(attempt.machine, job) : new Map(),
    stats: { instructions, waves, seconds, cycles, threads },
    executed,
    recordings: attempt.recordings,
    finished,
    error,
  };
}
