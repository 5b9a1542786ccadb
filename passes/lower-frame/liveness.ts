// What is live as LLVM's register scavenger sees it, which decides the registers that frame code takes.

import type { MachineInstruction } from "../ir/instruction.js";
import type { Block, MachineFunction } from "../ir/module.js";
import type { MirBuilder } from "../mir/builder.js";
import { livenessOf } from "../registers/liveness.js";
import { type RegisterSet, setOf } from "../registers/set.js";
import { tracksLiveness } from "./declared.js";
import { exitOf } from "./exits.js";
import { effectsIn, lostTo, preservedBy } from "./registers.js";

export function liveBefore(instruction: MachineInstruction, after: RegisterSet, builder: MirBuilder): RegisterSet {
  const { reads, replaces } = effectsIn(instruction, builder);
  return (after & ~replaces & ~lostTo(instruction)) | reads;
}

export class BlockEdges {
  private readonly liveIns: readonly RegisterSet[];
  private readonly preserved: RegisterSet;

  /** `saved` are the callee-saved registers that are free between their saves and their restores. */
  constructor(
    private readonly fn: MachineFunction,
    builder: MirBuilder,
    private readonly saved: RegisterSet,
  ) {
    const found = tracksLiveness(fn) ? undefined : livenessOf(fn, builder);
    this.liveIns = fn.blocks.map(({ liveIns }, index) => setOf(...liveIns) | (found?.[index][0] ?? 0n));
    this.preserved = preservedBy(fn, builder.target);
  }

  get atEntry(): RegisterSet {
    return this.liveIns[0] | this.preserved;
  }

  atEndOf(block: Block): RegisterSet {
    const owed = exitOf(block, this.fn) === undefined ? this.preserved & ~this.saved : this.preserved;
    return block.successors.reduce((live, successor) => live | this.liveIns[successor], owed);
  }
}
