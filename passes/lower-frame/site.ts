import { limitReached, type WavesanError } from "../../isa/errors.js";
import { type RegisterRange, SCC } from "../../isa/registers.js";
import type { MachineInstruction } from "../ir/instruction.js";
import type { FrameObject, MachineFunction } from "../ir/module.js";
import type { MirBuilder } from "../mir/builder.js";
import { sgpr } from "../mir/registers.js";
import { meets, type RegisterSet, setOf } from "../registers/set.js";
import { type FrameRegister, instructionFrom, line, type Word } from "./code.js";
import { type Bank, BP, effectsIn, firstIn, lostTo, type Pointers } from "./registers.js";

/** What is settled about a frame before any code is written for it. */
export interface Plan extends Pointers {
  /** With its frame laid out. */
  readonly fn: MachineFunction;
  readonly builder: MirBuilder;
  /** Whether `scratch_*` instructions reach the frame, and not buffer instructions. */
  readonly isFlat: boolean;
  /** What the stack registers count for one byte of a lane. */
  readonly scale: number;
  readonly objects: ReadonlyMap<number, FrameObject>;
  /** The register from which the frame is addressed; absent if the frame starts at 0. */
  readonly base?: FrameRegister;
  readonly isRealigned: boolean;
  readonly reserved: RegisterSet;
  /** Each holds a VGPR for a moment where none is free. */
  readonly scavengingSlots: readonly number[];
  readonly hasValuesInInactiveLanes: boolean;
  readonly isWholeWave: boolean;
}

/** `offset` is in bytes of one lane, whatever `base` counts. */
export interface Address {
  readonly base?: FrameRegister;
  readonly offset: number;
}

export function addressOf({ base, isRealigned, objects }: Plan, id: number): Address {
  return { base: id < 0 && isRealigned ? BP : base, offset: objects.get(id)?.offset ?? 0 };
}

export const noneFree = ({ fn }: Plan, what: string): WavesanError =>
  limitReached(`${fn.name} has no ${what} free to reach its frame`);

/** The instruction that is being lowered, and what a backward walk of its block knows on reaching it. */
export interface Surroundings {
  readonly subject: MachineInstruction;
  readonly earlier: readonly MachineInstruction[];
  /** Scavenging slots that are in use, by the instruction that fills them. */
  readonly busySlots: Map<MachineInstruction, number>;
}

/** One place in a function: the code that is written there, and the registers that it may use for a moment. */
export class Site {
  readonly builder: MirBuilder;
  /** What goes before the subject. */
  readonly code: MachineInstruction[] = [];
  /** Absent in a prologue or an epilogue, and once other code has taken its place. */
  subject?: MachineInstruction;
  readonly after: MachineInstruction[] = [];
  /** While EXEC has lanes that the program had off, a VGPR that is dead may still hold values in them. */
  hasOtherLanes = false;
  /** In use by the code in hand, so neither free nor to be borrowed. */
  pinned: RegisterSet = 0n;
  readonly slotsInUse = new Set<number>();

  /** `live` holds just after the subject. */
  constructor(
    readonly plan: Plan,
    private live: RegisterSet,
    readonly around?: Surroundings,
  ) {
    this.builder = plan.builder;
    this.subject = around?.subject;
  }

  /** A template tag that takes one line of MIR. */
  emit(texts: TemplateStringsArray, ...words: Word[]): void {
    this.code.push(instructionFrom(line(texts, ...words), this.builder, this.around?.subject));
  }

  /** Moves what `work` emits behind the subject. */
  afterwards(work: () => void): void {
    const start = this.code.length;
    work();
    this.after.push(...this.code.splice(start));
  }

  /** Whether code before the subject must leave SCC alone. */
  get isSccLive(): boolean {
    const effects = this.around && effectsIn(this.around.subject, this.builder);
    return meets(effects ? (this.live & ~effects.writes) | effects.reads : this.live, sgpr(SCC));
  }

  get isSccLiveAfter(): boolean {
    return meets(this.live, sgpr(SCC));
  }

  touchedBy(instruction: MachineInstruction | undefined): RegisterSet {
    if (!instruction) return 0n;
    const { reads, writes } = effectsIn(instruction, this.builder);
    return reads | writes | lostTo(instruction);
  }

  /** The first free register. It stays free until the subject names it or it is held. */
  find(bank: Bank, taken = 0n): RegisterRange | undefined {
    return firstIn(bank, this.live | this.plan.reserved | this.touchedBy(this.subject) | this.pinned | taken);
  }

  pinning(registers: RegisterSet, work: () => void): void {
    const { pinned } = this;
    this.pinned |= registers;
    work();
    this.pinned = pinned;
  }

  hold(...registers: (RegisterRange | undefined)[]): void {
    this.live |= setOf(...registers);
  }

  release(register: RegisterRange): void {
    this.live &= ~setOf(register);
  }
}
