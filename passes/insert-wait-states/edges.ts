import type { HazardState } from "../../isa/wait-states/index.js";
import type { Listing } from "./listing.js";
import { NO_WINDOWS, type Windows } from "./windows.js";

/** The windows that are open on each edge between blocks, as the code stands while it is padded in layout order. */
export class Edges {
  /** For each block, by successor. */
  private readonly leaving: Map<number, HazardState>[];

  constructor(
    private readonly listing: Listing,
    private readonly windows: Windows,
  ) {
    this.leaving = listing.blocks.map(() => new Map());
  }

  /** The blocks that lead back to this one have yet to be padded, and count as they are. */
  enter(block: number): HazardState {
    const unpaddedBefore = (each: number) => this.listing.predecessors[each].filter((source) => source >= block);
    const unpadded = new Set(unpaddedBefore(block));
    for (const each of unpadded) for (const source of unpaddedBefore(each)) unpadded.add(source);
    this.settle([...unpadded].sort((a, b) => a - b));
    return this.stateBefore(block);
  }

  /** Its padding changes what flows on, and around any loop that it closes. */
  leave(block: number): void {
    const first = Math.min(block, ...this.listing.fn.blocks[block].successors);
    this.settle(Array.from({ length: block - first + 1 }, (_, index) => first + index));
  }

  private stateBefore(block: number): HazardState {
    const states = this.listing.predecessors[block].flatMap((source) => this.leaving[source].get(block) ?? []);
    return states.reduce((all, state) => all.union(state), NO_WINDOWS);
  }

  /** Works out afresh what leaves these blocks. */
  private settle(blocks: readonly number[]): void {
    for (const block of blocks) this.leaving[block].clear();
    const [members, stale] = [new Set(blocks), new Set(blocks)];
    for (const block of stale) {
      stale.delete(block);
      for (const [successor, state] of this.exitsOf(block)) {
        const known = this.leaving[block].get(successor) ?? NO_WINDOWS;
        const joined = known.union(state);
        this.leaving[block].set(successor, joined);
        if (joined !== known && members.has(successor)) stale.add(successor);
      }
    }
  }

  /** A branch that is taken skips the one after it, which LLVM wrongly counts as a wait state on both edges. */
  private exitsOf(block: number): [successor: number, state: HazardState][] {
    const { blocks, fn } = this.listing;
    const { successors } = fn.blocks[block];
    const exits: [number, HazardState][] = [];
    let state = this.stateBefore(block);
    for (const step of successors.length > 0 ? blocks[block] : []) {
      state = this.windows.after(state, step);
      const { flow } = step.machine;
      const target = successors.find((each) => flow?.kind === "branch" && fn.blocks[each].label === flow.target);
      if (target !== undefined) exits.push([target, state]);
    }
    for (const successor of successors) exits.push([successor, state]);
    return exits;
  }
}
