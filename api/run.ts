import type { LaunchOutcome, Statistics } from "../emulator/device/outcome.js";
import type { Outcome } from "../emulator/device/run-job.js";
import { limitReached, type WavesanError } from "../isa/errors.js";
import type { Finding, Rule } from "../isa/finding.js";
import { type Coverage, coverageOf } from "./coverage.js";
import type { Launch } from "./launch/schema.js";
import { type ListedFunction, listingOf } from "./listing.js";
import { type PreparedRun, prepareRun } from "./prepare.js";
import { type PrintedText, printedTextOf } from "./printed.js";
import type { Program } from "./program.js";
import type { BufferResult, Judgement } from "./results.js";
import { type RunOptions, rulesOf, rulesOffForGuess } from "./run-options.js";

export interface Guess {
  readonly launch: Launch;
  readonly rulesOff: readonly Rule[];
  readonly coverage: Coverage;
  /** Why the run ended early, in a trap or otherwise. That is no error, since made-up arguments may be the cause. */
  readonly trap?: string;
}

export interface RunResult extends Judgement {
  readonly target: string;
  /** The first launch's kernel. */
  readonly kernel: string;
  readonly findings: readonly Finding[];
  /** The final contents, by name: `arg2` for one that is declared in `args`. */
  readonly buffers: Readonly<Record<string, BufferResult>>;
  readonly stats: Statistics;
  /** What the kernels printed, in order, if anything. */
  readonly printed?: readonly PrintedText[];
  /** What the user should know, though it is no fault. */
  readonly notes?: readonly string[];
  /** Whether every wave ran to its end. */
  readonly finished: boolean;
  /** Why the run does not pass even if there is no finding: it did not finish, or code was not checked. */
  readonly error?: WavesanError;
  readonly guess?: Guess;
  /** The functions that the run entered, if `listing` asked for them. */
  readonly listing?: readonly ListedFunction[];
}

export function unfinished({ finished, error }: LaunchOutcome, { signal }: RunOptions): WavesanError | undefined {
  if (finished || error) return error;
  return limitReached(
    signal?.aborted ? "interrupted" : "the run did not finish, as every wave that is left is blocked",
  );
}

export async function resultOf(prepared: PreparedRun, outcome: Outcome, options: RunOptions): Promise<RunResult> {
  const { job, entry, transfer, guessed } = prepared;
  const { findings, stats, finished } = outcome;
  return {
    target: job.code.targetId,
    kernel: entry.kernel.name,
    findings,
    ...(finished ? transfer.judge(outcome) : { expectations: [] }),
    buffers: transfer.results(outcome),
    stats,
    printed: printedTextOf(outcome.printed),
    notes: outcome.notes,
    finished,
    error: unfinished(outcome, options),
    listing: options.listing ? await listingOf(entry, outcome.executed, findings) : undefined,
    guess: guessed && {
      launch: guessed,
      rulesOff: rulesOffForGuess(options),
      coverage: await coverageOf(entry, outcome.executed),
    },
  };
}

/** A guessed launch reaches only what one made-up input does, so `lint` checks the other paths. */
export async function withOtherPaths(
  result: RunResult,
  program: Program,
  prepared: PreparedRun,
  options: RunOptions,
): Promise<RunResult> {
  if (!prepared.guessed || rulesOf(options.checks).size === 0 || options.signal?.aborted) return result;
  return (await import("./judge-guess.js")).judgeGuess(result, program, prepared, options);
}

/** Runs a launch with the checks on. It throws a `WavesanError` if the run cannot start. */
export async function run(program: Program, options: RunOptions = {}): Promise<RunResult> {
  const prepared = await prepareRun(program, options);
  const { runJob } = await import("../emulator/device/run-job.js");
  const outcome = await runJob(prepared.job, { ...prepared.options, sampling: "whole" });
  const result = await resultOf(prepared, outcome, options);
  return withOtherPaths(result, program, prepared, options);
}
