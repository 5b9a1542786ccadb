import { limitReached, type WavesanError } from "../../isa/errors.js";
import { type RegisterRange, SCC } from "../../isa/registers.js";
import type { MachineInstruction } from "../ir/instruction.js";
import type { FrameObject, MachineFunction } from "../ir/module.js";
import type { MirBuilder, OperandLike } from "../mir/builder.js";
import { sgpr } from "../mir/registers.js";
import type { Budget } from "../registers/conventions.js";
import { firstFree, meets, type RegisterSet, setOf } from "../registers/set.js";

/** What is settled about a frame before any code is written for it. */
export interface Plan {
  /** With its frame laid out. */
  readonly fn: MachineFunction;
  readonly builder: MirBuilder;
  readonly budget: Budget;
  readonly objects: ReadonlyMap<number, FrameObject>;
  /** The register from which the frame is addressed; absent if the frame starts at 0. */
  readonly base?: RegisterRange;
  /** The same, for the arguments that the caller placed. */
  readonly argumentBase?: RegisterRange;
  /** Never free, even where they are not live. */
  readonly reserved: RegisterSet;
  /** Holds a VGPR for a moment where none is free. */
  readonly scavengingSlot?: number;
}

export const noneFree = (fn: MachineFunction, bank: string): WavesanError =>
  limitReached(`${fn.name} has no ${bank} free to reach its frame`);

/** One place in a function: the code that is written there, and the registers that it may use for a moment. */
export class Site {
  readonly code: MachineInstruction[] = [];
  readonly builder: MirBuilder;
  /** While EXEC has lanes that the program had off, a VGPR that is dead may still hold values in them. */
  hasOtherLanes = false;
  isScavengingSlotBusy = false;
  private taken: RegisterSet;

  constructor(
    readonly plan: Plan,
    live: RegisterSet,
  ) {
    this.builder = plan.builder;
    this.taken = live | plan.reserved;
  }

  emit(opcode: string, ...operands: OperandLike[]): void {
    this.code.push(this.builder.make(opcode, ...operands));
  }

  get isSccLive(): boolean {
    return meets(this.taken, sgpr(SCC));
  }

  /** Whether this many single SGPRs are free. */
  hasSgprs(count: number): boolean {
    return this.briefly(() => Array.from({ length: count }, () => this.tryTake(this.plan.budget.sgprs)).every(Boolean));
  }

  tryTake(bank: RegisterRange, count = 1): RegisterRange | undefined {
    const range = firstFree(this.taken, bank, count);
    this.taken |= setOf(range);
    return range;
  }

  takeSgprs(count = 1): RegisterRange {
    const range = this.tryTake(this.plan.budget.sgprs, count);
    if (!range) throw noneFree(this.plan.fn, "SGPR");
    return range;
  }

  /** Frees the registers that `work` takes once it is done. `kept` are not free meanwhile. */
  briefly<T>(work: () => T, kept: RegisterSet = 0n): T {
    const { taken } = this;
    this.taken |= kept;
    const result = work();
    this.taken = taken;
    return result;
  }

  /** For code that changes SCC. */
  keepingScc(work: () => void): void {
    this.briefly(() => {
      const copy = this.isSccLive ? this.takeSgprs() : undefined;
      if (copy) this.emit("S_CSELECT_B32", copy, 1, 0);
      work();
      if (copy) this.emit("S_CMP_LG_U32", copy, 0);
    });
  }

  /** Runs `work` with the lanes of `mask` on. */
  withLanes(mask: number | "inactive", work: () => void): void {
    const { exec, maskType } = this.builder;
    this.briefly(() => {
      const copy = this.takeSgprs(exec.count);
      if (mask === "inactive") {
        this.emit(`S_XOR_SAVEEXEC_${maskType}`, copy, -1);
      } else {
        this.emit(`S_MOV_${maskType}`, copy, exec);
        this.emit(`S_MOV_${maskType}`, exec, mask);
      }
      this.hasOtherLanes = true;
      work();
      this.hasOtherLanes = false;
      this.emit(`S_MOV_${maskType}`, exec, copy);
    });
  }
}
