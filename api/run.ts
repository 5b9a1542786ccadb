import type { Outcome, Statistics } from "../emulator/job.js";
import type { WavesanError } from "../isa/errors.js";
import type { Finding, Rule } from "../isa/finding.js";
import { type Coverage, coverageOf } from "./coverage.js";
import type { Launch } from "./launch/schema.js";
import { type ListedFunction, listingOf } from "./listing.js";
import { type PreparedRun, prepareRun } from "./prepare.js";
import type { Program } from "./program.js";
import type { BufferResult, Expectation } from "./results.js";
import { type RunOptions, rulesOffForGuess } from "./run-options.js";

export interface Guess {
  readonly launch: Launch;
  readonly rulesOff: readonly Rule[];
  readonly coverage: Coverage;
}

export interface RunResult {
  readonly target: string;
  /** The first launch's kernel. */
  readonly kernel: string;
  readonly findings: readonly Finding[];
  /** Empty unless the run finished. */
  readonly expectations: readonly Expectation[];
  /** The final contents, by name: `arg2` for one that is declared in `args`. */
  readonly buffers: Readonly<Record<string, BufferResult>>;
  readonly stats: Statistics;
  /** Whether every wave ran to its end. */
  readonly finished: boolean;
  /** Why a run that had started could not go on. */
  readonly error?: WavesanError;
  readonly guess?: Guess;
  /** The functions that the run entered, if `listing` asked for them. */
  readonly listing?: readonly ListedFunction[];
}

export async function resultOf(prepared: PreparedRun, outcome: Outcome, options: RunOptions): Promise<RunResult> {
  const { job, entry, transfer, guessed } = prepared;
  const { findings, stats, finished, error } = outcome;
  return {
    target: job.code.targetId,
    kernel: job.dispatches[0].kernel.name,
    findings,
    expectations: finished ? transfer.expectations(outcome, options.groups !== undefined) : [],
    buffers: transfer.results(outcome),
    stats,
    finished,
    error,
    listing: options.listing ? await listingOf(entry, outcome.executed, findings) : undefined,
    guess: guessed && {
      launch: guessed,
      rulesOff: rulesOffForGuess(options),
      coverage: await coverageOf(entry, outcome.executed),
    },
  };
}

/** Runs a launch with the checks on. It throws a `WavesanError` if the run cannot start. */
export async function run(program: Program, options: RunOptions = {}): Promise<RunResult> {
  const prepared = await prepareRun(program, options);
  const { runJob } = await import("../emulator/index.js");
  return resultOf(prepared, await runJob(prepared.job, prepared.options), options);
}
