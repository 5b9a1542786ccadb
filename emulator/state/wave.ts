import { EXEC, type RegisterFile } from "../../isa/registers.js";
import type { WaveSize } from "../../isa/targets.js";
import type { Phase } from "./counted-barrier.js";
import type { Group } from "./group.js";
import type { Heap } from "./heap.js";
import { firstLanes, type Lanes } from "./lanes.js";
import { Field, shadowOf, unsetLanesOf, wordOfRow } from "./layout.js";
import type { SyncResource } from "./sync-resource.js";

/** A call that has not returned. Addresses are in the code object. */
export interface Call {
  readonly address: number;
  readonly returnAddress: number;
  readonly callee: number;
  /** See `Run`. */
  readonly step: number;
  /** Set if translated code made it, and checks hear of it late: a checksum of the registers that the callee owes. */
  readonly checksum: number | undefined;
}

/** `spinning`: it polls memory in a loop, and gets no turns while that stays as it is and other waves can run. */
export type WaveStatus = "ready" | "at-barrier" | "spinning" | "ended";

/** A view of one wave's state in the heap (`layout.ts`), with what translated code never needs. */
export class Wave {
  readonly words: Int32Array;
  /** The index in `words` at which it starts, with its scalar file. */
  readonly scalars: number;

  status: WaveStatus = "ready";
  readonly calls: Call[] = [];
  /** How many barriers it has signalled, and how many it has got past. */
  barriersSignalled = 0;
  barriersPassed = 0;
  /** The barrier that it waits at, and the load that it spins on. */
  waitsAt = 0;
  spinsAt = 0;
  /** One of these is set if what it waits at is not its group's own barrier. */
  queuedAt: SyncResource | undefined;
  heldBy: Phase | undefined;
  /** What its next wait is for: at the named barrier that it has joined, and at its cluster's. */
  namedPhase: Phase | undefined;
  clusterPhase: Phase | undefined;
  /** How many reasons there are to watch it. */
  watchers = 0;
  /** The message by which it has released its VGPRs. */
  releasedAt: number | undefined;
  /** The VGPRs that a shader has allocated, if it does so as it runs. */
  dynamicVgprs: number | undefined;
  /** See `per-wave.ts`. A `WeakMap` of waves would cost several times as much. */
  attachments: Map<object, object> | undefined;
  instructions = 0;

  constructor(
    readonly heap: Heap,
    /** Its address in the heap. */
    readonly base: number,
    readonly size: WaveSize,
    readonly group: Group,
    /** Its place in the work-group. */
    readonly index: number,
  ) {
    this.words = heap.words;
    this.scalars = base >>> 2;
  }

  /** Makes the interpreter run every instruction, and show each to every check. */
  get isWatched(): boolean {
    return this.watchers > 0;
  }

  get pc(): number {
    return this.scalar(Field.pc);
  }

  set pc(address: number) {
    this.setScalar(Field.pc, address);
  }

  /** Where it is held up, unless it is ready. */
  get blockedAt(): number {
    return this.status === "spinning" ? this.spinsAt : this.waitsAt;
  }

  get exec(): Lanes {
    return this.mask(EXEC);
  }

  get allLanes(): Lanes {
    return firstLanes(this.size);
  }

  scalar(register: number): number {
    return this.words[this.scalars + register];
  }

  setScalar(register: number, value: number): void {
    this.words[this.scalars + register] = value;
  }

  /** Sets a scalar register and counts it as written. */
  define(register: number, value: number): void {
    this.setScalar(register, value);
    this.setScalar(shadowOf("scalar", register), 0);
  }

  mask(register: number): Lanes {
    return { low: this.scalar(register), high: this.size === 64 ? this.scalar(register + 1) : 0 };
  }

  setMask(register: number, { low, high }: Lanes): void {
    this.setScalar(register, low);
    if (this.size === 64) this.setScalar(register + 1, high);
  }

  /** The index in `words` of a register. A scalar register has one word for all lanes. */
  indexOf(file: RegisterFile, register: number, lane: number): number {
    return this.scalars + (file === "scalar" ? register : wordOfRow(register, this.size) + lane);
  }

  /** The heap address of a vector register. */
  addressOfRow(register: number): number {
    return 4 * this.indexOf("vector", register, 0);
  }

  read(file: RegisterFile, register: number, lane: number): number {
    return this.words[this.indexOf(file, register, lane)];
  }

  write(file: RegisterFile, register: number, lane: number, value: number): void {
    this.words[this.indexOf(file, register, lane)] = value;
  }

  /** The bits of a register that were never written. */
  unsetBits(file: RegisterFile, register: number, lane: number): number {
    if (file === "vector" && !((this.scalar(unsetLanesOf(register) + (lane >> 5)) >>> lane) & 1)) return 0;
    return this.read(file, shadowOf(file, register), lane);
  }

  setUnsetBits(file: RegisterFile, register: number, lane: number, bits: number): void {
    if (file === "scalar" || bits !== 0) this.write(file, shadowOf(file, register), lane, bits);
    if (file === "scalar") return;
    const index = this.scalars + unsetLanesOf(register) + (lane >> 5);
    if (bits === 0) this.words[index] &= ~(1 << lane);
    else this.words[index] |= 1 << lane;
  }
}
