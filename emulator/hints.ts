// The first attempt at a job uses cheap tests that never miss a fault but cannot word one. When one of them trips, the
// job starts again with hints that say what to follow exactly. A correct program seldom needs a second attempt.

/** Memory is marked as contested in blocks of this many bytes. */
export const CONTESTED_BLOCK = 64;

/** The blocks in which accesses of two waves may be unordered: by LDS offset, and from the start of the first region. */
export interface ContestedBlocks {
  readonly lds: Set<number>;
  readonly global: Set<number>;
}

export interface Hints {
  /** Follow where each unset value came from, who stored each word of the stack, and each callee-saved register. */
  readonly tracesValues: boolean;
  /** The addresses of the stores whose unset bits the launch goes on to compare. */
  readonly comparedStores: ReadonlySet<number>;
  /** Tag the readers of buffers that the first work-group did not write. */
  readonly tagsAllReads: boolean;
  readonly oneThread: boolean;
  /** By dispatch. */
  readonly contested: readonly (ContestedBlocks | undefined)[];
  /** Treat all memory as contested, since each attempt found more of it. */
  readonly allContested: boolean;
}

export const NO_HINTS: Hints = {
  tracesValues: false,
  comparedStores: new Set(),
  tagsAllReads: false,
  oneThread: false,
  contested: [],
  allContested: false,
};

/** Thrown to start the job again at once. */
export class Restart {
  constructor(readonly hints: Partial<Hints>) {}
}
