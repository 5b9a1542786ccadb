import type { Verdict } from "../../isa/rules/kinds.js";
import type { Use } from "../memory/ranges.js";
import { type Contests, noContests } from "./contests.js";

// The first attempt at a launch uses cheap tests that never miss a fault but cannot word one. When one of them trips,
// the launch is taken back, and starts again with hints that say what to follow exactly. A correct program seldom needs
// a second attempt.

/** The hints that cost little and change no finding. A kernel that has needed one keeps it for its later launches. */
export interface Habits {
  /** Tag the readers of buffers that the first work-group did not write. */
  readonly tagsAllReads: boolean;
  /** Tag all of LDS, since waves have met where those of the first work-group did not. */
  readonly tagsAllLds: boolean;
  /** Give the launch every epoch that tags can hold, since its groups pass many barriers. */
  readonly takesAllEpochs: boolean;
  /** Memory ran out, so make no tags for a buffer until it is written. */
  readonly isFrugal: boolean;
  /** Keep the addresses of LDS accesses, since they stay pending. See `lds-log.ts`. */
  readonly logsLds: boolean;
}

/** A byte that a launch should not have used so. Each instruction that does is reported. */
export interface Watch {
  /** The index of the region. It has at most one watched byte. */
  readonly region: number;
  readonly offset: number;
  readonly use: Use;
  readonly verdict: Verdict;
}

export interface Hints extends Habits {
  /** Follow where each unset value came from, who stored each word of the stack, and each callee-saved register. */
  readonly tracesValues: boolean;
  /** The addresses of the stores whose unset bits the caller goes on to compare. */
  readonly comparedStores: ReadonlySet<number>;
  /** The indices of the regions that were written after they had been read without tags. */
  readonly rewritten: ReadonlySet<number>;
  readonly oneThread: boolean;
  readonly contested: Contests;
  readonly watches: readonly Watch[];
}

export const NO_HINTS: Hints = {
  tagsAllReads: false,
  tagsAllLds: false,
  takesAllEpochs: false,
  isFrugal: false,
  logsLds: false,
  tracesValues: false,
  comparedStores: new Set(),
  rewritten: new Set(),
  oneThread: false,
  contested: noContests(),
  watches: [],
};

export const habitsIn = ({ tagsAllReads, tagsAllLds, takesAllEpochs, isFrugal, logsLds }: Hints): Habits => ({
  tagsAllReads,
  tagsAllLds,
  takesAllEpochs,
  isFrugal,
  logsLds,
});

/** Thrown to start the launch again at once. */
export class Restart {
  constructor(readonly hints: Partial<Hints>) {}
}
