import { Session } from "../emulator/debug/session.js";
import { prepareRun } from "./prepare.js";
import type { Program } from "./program.js";
import { type RunResult, resultOf } from "./run.js";
import type { RunOptions } from "./run-options.js";

export interface Debugging {
  readonly session: Session;
  /** Whether the launch was guessed. */
  readonly isGuess: boolean;
  /** The run so far. Its `seconds` are not measured. */
  result(): Promise<RunResult>;
}

/** Stops a launch before its first instruction. `signal` cuts short only the run that prepares the race checks. */
export async function debug(program: Program, options: RunOptions = {}): Promise<Debugging> {
  const prepared = await prepareRun(program, options);
  const session = await Session.open(prepared.job, prepared.options);
  return {
    session,
    isGuess: prepared.guessed !== undefined,
    result: () => resultOf(prepared, session.outcome, options),
  };
}
