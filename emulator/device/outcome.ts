import { Derailed, type FailureKind, Trapped, WavesanError } from "../../isa/errors.js";
import type { Finding } from "../../isa/finding.js";
import type { Contests } from "../checks/contests.js";
import type { LoggedFinding } from "../checks/finding-log.js";
import { type Hints, Restart } from "../checks/hints.js";
import type { Recording } from "../engines/cycle/recording.js";
import { OutOfRoom } from "../memory/allocator.js";
import type { Printed } from "../services/printout.js";
import type { Footprints } from "./options.js";

export interface Statistics {
  readonly instructions: number;
  readonly waves: number;
  /** Of all attempts. The other figures are those of the last. */
  readonly seconds: number;
  readonly cycles?: number;
  /** How many threads took part. */
  readonly threads: number;
}

export const NO_WORK: Statistics = { instructions: 0, waves: 0, seconds: 0, threads: 1 };

/** For work that was done one after the other. */
export const addStatistics = (a: Statistics, b: Statistics): Statistics => ({
  instructions: a.instructions + b.instructions,
  waves: a.waves + b.waves,
  seconds: a.seconds + b.seconds,
  cycles: (a.cycles ?? b.cycles) === undefined ? undefined : (a.cycles ?? 0) + (b.cycles ?? 0),
  threads: Math.max(a.threads, b.threads),
});

export interface LaunchOutcome {
  readonly findings: readonly Finding[];
  readonly stats: Statistics;
  /** Set if `record` asked the cycle engine for it. */
  readonly recording?: Recording;
  /** Set if only a sample of its work-groups ran. */
  readonly sampledGroups?: readonly number[];
  /** If the dispatch `keepsFootprints`. */
  readonly footprints?: Footprints;
  readonly printed?: readonly Printed[];
  /** What the user should know, though it is no fault. */
  readonly notes?: readonly string[];
  /** Whether every wave ran to its end. A deadlock or an interruption leaves this false with no `error`. */
  readonly finished: boolean;
  /** Why it could not go on. */
  readonly error?: WavesanError;
}

/** Why a thread gave up an attempt. Plain data, so that a worker can send it. */
export type Failure =
  | { readonly restart: Partial<Hints> }
  | {
      readonly kind: FailureKind;
      readonly message: string;
      readonly isOutOfRoom: boolean;
      readonly isTrap: boolean;
      readonly isDerailed: boolean;
    };

/** Anything else that was thrown is a bug, and is thrown again. */
export function failureOf(thrown: unknown): Failure {
  if (thrown instanceof Restart) return { restart: thrown.hints };
  if (!(thrown instanceof WavesanError)) throw thrown;
  return {
    kind: thrown.kind,
    message: thrown.message,
    isOutOfRoom: thrown instanceof OutOfRoom,
    isTrap: thrown instanceof Trapped,
    isDerailed: thrown instanceof Derailed,
  };
}

export function errorOf(failure: Failure | undefined): WavesanError | undefined {
  if (!failure || "restart" in failure) return undefined;
  if (failure.isDerailed) return new Derailed(failure.message);
  return failure.isTrap ? new Trapped(failure.message) : new WavesanError(failure.kind, failure.message);
}

/** What one thread did in one attempt. */
export interface Share {
  readonly findings: readonly LoggedFinding[];
  readonly newlyContested: Contests;
  readonly instructions: number;
  readonly waves: number;
  readonly failure?: Failure;
}
