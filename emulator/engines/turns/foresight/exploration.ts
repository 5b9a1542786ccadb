import type { Site } from "../../../code/site.js";
import { Space } from "../../../state/in-flight.js";
import type { Wave } from "../../../state/wave.js";
import type { CodeAhead } from "./code-ahead.js";
import { Future } from "./future.js";
import { LoopHead } from "./loop-head.js";
import type { Stepper } from "./stepper.js";

/** How many values of a word are told apart in a loop: as a rule, and if it is followed closely. */
const FEW_VALUES = 3;
const MANY_VALUES = 136;

/** A read of memory that does not change. The higher its rank, the likelier it is what the wave waits on. */
export interface Poll {
  readonly address: number;
  readonly rank: number;
}

export function likelierPoll(a: Poll | undefined, b: Poll | undefined): Poll | undefined {
  if (!a || !b) return a ?? b;
  return a.rank > b.rank || (a.rank === b.rank && a.address <= b.address) ? a : b;
}

/** Marked reads are made to see the stores of others. Scalar loads mostly fetch arguments. */
function rankOf({ steps }: Site, spaces: number): number {
  const [{ coherent, kind, file }] = steps.accesses;
  if (!(spaces & Space.global)) return 1;
  if (coherent || kind === "atomic") return 3;
  return file === "vector" ? 2 : 0;
}

/** Follows every way that one wave can go, taking both where a branch depends on something unknown. */
export class Exploration {
  /** The shared words that it reads and that do not change, by their index in the heap. */
  readonly words = new Map<number, number>();
  poll: Poll | undefined;
  signalsBarrier = false;
  steps = 0;
  /** The addresses of the loops in which some word keeps changing. Inner loops tend to come first. */
  readonly forgetfulHeads = new Set<number>();
  private readonly heads = new Map<number, LoopHead>();
  private readonly visited = new Set<string>();

  constructor(
    private readonly code: CodeAhead,
    private readonly stepper: Stepper,
    /** The addresses of the loops that are followed closely. */
    private readonly closeHeads: ReadonlySet<number>,
    private readonly passesBarriers: boolean,
  ) {}

  restsOnAny(words: ReadonlySet<number>): boolean {
    return [...this.words.keys()].some((word) => words.has(word));
  }

  /** Tells whether it has shown, in so many steps, that the wave can never end. */
  run(wave: Wave, mostSteps: number): boolean {
    const pending = [new Future(wave)];
    for (let future = pending.pop(); future; future = pending.pop()) {
      const site = this.code.siteFor(future);
      if (!site || ++this.steps > mostSteps) return false;
      if (site.control?.kind === "barrier") {
        this.signalsBarrier ||= site.control.signals;
        if (site.control.waits && !this.passesBarriers) continue;
      }
      const seen = new Map<number, number>();
      const following = this.stepper.step(future, site, seen);
      if (!following) return false;
      if (seen.size > 0) this.noteRead(site, seen);
      for (const next of following) if (this.isNew(next, site, following.length > 1)) pending.push(next);
    }
    return true;
  }

  private noteRead(site: Site, seen: ReadonlyMap<number, number>): void {
    for (const [index, word] of seen) if (!this.words.has(index)) this.words.set(index, word);
    if (site.writes.length === 0) return;
    this.poll = likelierPoll(this.poll, { address: site.address, rank: rankOf(site, this.stepper.accesses.spaces) });
  }

  /** Futures are compared only where they fork or loop, since that is costly. */
  private isNew(future: Future, from: Site, hasForked: boolean): boolean {
    const goesBack = future.pc <= from.address;
    if (!goesBack && !hasForked) return true;
    // A function with many callers must not forget its return address.
    if (goesBack && from.control?.kind !== "call") {
      const mostValues = this.closeHeads.has(future.pc) ? MANY_VALUES : FEW_VALUES;
      const head = this.heads.get(future.pc) ?? new LoopHead(mostValues);
      this.heads.set(future.pc, head);
      head.visit(future);
      if (head.hasForgotten) this.forgetfulHeads.add(future.pc);
    }
    const before = this.visited.size;
    return this.visited.add(future.text).size > before;
  }
}
