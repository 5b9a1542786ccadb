// Cures the hazards of the table in layout order, as LLVM does. So the top of a loop is padded as if the rest were not.

import { traitsOf } from "../../isa/semantics/traits/index.js";
import { nops } from "../../isa/wait-states/cures.js";
import { footprintOf, LONGEST_NOP } from "../../isa/wait-states/footprint.js";
import { type HazardState, xnackOf } from "../../isa/wait-states/index.js";
import { define, use } from "../mir/operands.js";
import type { Listing } from "./listing.js";
import { withShiftMoved } from "./shifts.js";
import { isBundled, type Step } from "./step.js";
import { type Found, NO_WINDOWS, Windows } from "./windows.js";

const LONGEST_NOP_IN_BUNDLE = 8;

const isCuredByNops = ({ cure }: Found): boolean => traitsOf(cure[0].instruction).isScalarNop;

class Padder {
  private readonly windows: Windows;
  /** The state at the end of each block, as it stands so far. */
  private readonly ends: HazardState[];
  private state = NO_WINDOWS;
  private issued: Step[] = [];

  constructor(private readonly listing: Listing) {
    const { mode, module, blocks } = listing;
    const xnack = xnackOf(mode.target, module.targetId);
    const setting = { ...mode, xnack, loadsParameters: false, strict: true };
    this.windows = new Windows({ ...setting, inserts: true, allocatedVgprs: () => Infinity });
    this.ends = blocks.map(() => NO_WINDOWS);
  }

  run(): void {
    const { blocks } = this.listing;
    for (const [block, steps] of blocks.entries()) {
      this.findBareEnds(block);
      this.state = this.stateBefore(block);
      this.issued = [];
      for (const step of steps) this.place(step);
      blocks[block] = this.issued;
      this.ends[block] = this.state;
    }
  }

  private stateBefore(block: number): HazardState {
    return this.listing.predecessors[block].reduce((state, source) => state.union(this.ends[source]), NO_WINDOWS);
  }

  /** Finds the ends of the blocks that lead back to this one, and have yet to be padded. */
  private findBareEnds(next: number): void {
    const { blocks, predecessors, fn } = this.listing;
    const unpaddedBefore = (block: number): number[] => predecessors[block].filter((source) => source >= next);
    const bare = new Set(unpaddedBefore(next));
    for (const block of bare) {
      this.ends[block] = NO_WINDOWS;
      for (const source of unpaddedBefore(block)) bare.add(source);
    }
    const stale = new Set([...bare].sort((a, b) => a - b));
    for (const block of stale) {
      stale.delete(block);
      const end = blocks[block].reduce((state, step) => this.windows.after(state, step), this.stateBefore(block));
      const joined = this.ends[block].union(end);
      if (joined === this.ends[block]) continue;
      this.ends[block] = joined;
      for (const successor of fn.blocks[block].successors) if (bare.has(successor)) stale.add(successor);
    }
  }

  private place(step: Step): void {
    const moved = withShiftMoved(this.listing, step);
    if (!moved) {
      this.cureAndIssue(step, isBundled(step));
      return;
    }
    // LLVM counts the wait states of the shift as it was, and puts them after the moves.
    const padding = this.paddingFor(step, isBundled(step));
    for (const each of [...moved.before, ...padding, moved.shift, ...moved.after]) {
      this.cureAndIssue(each, isBundled(step));
    }
  }

  private cureAndIssue(step: Step, isInBundle: boolean): void {
    const nextCure = () => this.windows.violations(this.state, step).find((found) => !isCuredByNops(found));
    for (let found = nextCure(); found; found = nextCure()) {
      const cure = this.cureOf(found, step);
      this.listing.explain("inserted", cure, found.message, step);
      for (const each of cure) this.cureAndIssue(each, isInBundle);
    }
    for (const each of [...this.paddingFor(step, isInBundle), step]) {
      this.state = this.windows.after(this.state, each);
      this.issued.push(each);
    }
  }

  private cureOf({ kind, cure }: Found, step: Step): Step[] {
    const source = step.operands.find(({ isDefinition }) => !isDefinition);
    if (kind !== "permlane-after-cmpx" || !source) return cure.map(({ text }) => this.listing.assemble(text));
    const isUndefined = source.flags.includes("undef");
    const result = { ...define(source), flags: isUndefined ? ["dead"] : [] };
    return [this.listing.makeWithFlags("V_MOV_B32_e32", result, use(source, isUndefined ? "undef" : "killed"))];
  }

  private paddingFor(step: Step, isInBundle: boolean): Step[] {
    const { listing } = this;
    const lengthOf = ({ cure }: Found): number =>
      cure.reduce((sum, { instruction }) => sum + footprintOf(instruction, listing.mode).waitStates, 0);
    const violations = this.windows.violations(this.state, step).filter(isCuredByNops);
    const [worst] = violations.sort((a, b) => lengthOf(b) - lengthOf(a));
    if (!worst) return [];
    const cure = nops(lengthOf(worst), isInBundle ? LONGEST_NOP_IN_BUNDLE : LONGEST_NOP);
    const padding = cure.map(({ instruction }) => listing.make("S_NOP", instruction.modifiers.simm16 ?? 0));
    listing.explain("inserted", padding, worst.message, step);
    return padding;
  }
}

export function pad(listing: Listing): void {
  new Padder(listing).run();
}
