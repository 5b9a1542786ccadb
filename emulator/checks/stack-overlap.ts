import { STACK_POINTER } from "../../isa/registers.js";
import { Restart } from "../hints.js";
import type { LaneAccess, LaneAccesses } from "../interpreter/lane-accesses.js";
import type { Machine } from "../machine.js";
import { Space } from "../path/in-flight.js";
import type { Site } from "../program/site.js";
import type { AccessStep } from "../program/steps.js";
import type { Group } from "../state/group.js";
import { oneLane } from "../state/lanes.js";
import { Field } from "../state/layout.js";
import type { Wave } from "../state/wave.js";
import type { Check } from "./check.js";
import { type Frame, type StackAccess, StackHistory } from "./stack-history.js";
import { isStackRegister, stackRegisterOf } from "./stack-pointer.js";

// A frame is overlapped when its function stores a byte, a callee or a dynamic allocation overwrites it, and the
// function reads it again. That takes a record of each stored byte, so the first attempt only looks for the two
// things that make it possible: a call with stores above the stack pointer, and a dynamic allocation.
// All offsets here are in bytes for each lane.

export class StackOverlap implements Check {
  private readonly stacks = new WeakMap<Wave, StackHistory>();

  constructor(private readonly machine: Machine) {}

  startGroup({ waves }: Group): void {
    if (this.machine.hints.tracesValues) for (const wave of waves) wave.setScalar(Field.scratchLimit, 0);
  }

  /** A prologue or epilogue moves s32 by constants and the other stack registers. Anything else allocates or frees. */
  watches({ writes, reads, address }: Site): boolean {
    const { dispatch, code } = this.machine;
    if (!dispatch.kernel.descriptor.usesDynamicStack) return false;
    if (!writes.some(({ file, register }) => file === "scalar" && register === STACK_POINTER)) return false;
    const isInKernel = code.functionAt(address)?.address === dispatch.kernel.entry;
    return reads.some(({ file, register }) => isInKernel || file === "vector" || !isStackRegister(register));
  }

  instruction(wave: Wave, site: Site): void {
    if (!site.watchers.includes(this) || wave.unsetBits("scalar", STACK_POINTER, 0)) return;
    if (!this.machine.hints.tracesValues) throw new Restart({ tracesValues: true });
    const frame = this.stackOf(wave).current;
    frame.allocationsStart = Math.min(frame.allocationsStart, this.stackPointer(wave));
  }

  call(wave: Wave): void {
    const storeTop = wave.scalar(Field.storeTop);
    const stackPointer = this.stackPointer(wave);
    if (storeTop > stackPointer && !this.machine.hints.tracesValues) throw new Restart({ tracesValues: true });
    this.stackOf(wave).current.stackAtCall = stackPointer;
    this.stackOf(wave).enter(storeTop);
    setStoreTop(wave, 0);
  }

  return(wave: Wave): void {
    setStoreTop(wave, this.stackOf(wave).leave());
  }

  access(wave: Wave, site: Site, step: AccessStep, accesses: LaneAccesses): void {
    if (!this.machine.hints.tracesValues || !(accesses.spaces & Space.scratch)) return;
    const stack = this.stackOf(wave);
    const frame = stack.current;
    const own = { frame, address: site.address, isSlot: this.addressesSlot(wave, site, step, frame) };
    for (const access of accesses.lanes) {
      if (access.space !== Space.scratch) continue;
      let stores: (StackAccess | undefined)[] = [];
      for (let byte = 0; byte < access.bytesInside; byte++) {
        const inWord = (access.offset + byte) & 3;
        if (byte === 0 || inWord === 0) stores = stack.storesAt(accesses.hostOf(access, byte));
        const old = stores[inWord];
        if (step.kind !== "store" && old?.victim) this.checkRead(wave, own, old, access, byte);
        if (step.kind === "load") continue;
        const victim = old && this.victimOf(own, old, access.offset + byte);
        stores[inWord] = victim ? { ...own, victim } : own;
      }
    }
  }

  /** A slot has a constant address, or a constant distance from a stack register that no allocation has moved. */
  private addressesSlot(wave: Wave, site: Site, step: AccessStep, frame: Frame): boolean {
    const register = stackRegisterOf(step);
    const usesPointer = step.space === "flat" || step.addressReads.some(({ file }) => file === "vector");
    if (usesPointer) return false;
    if (register === STACK_POINTER) return wave.calls.length > 0 && frame.allocationsStart === Number.POSITIVE_INFINITY;
    const { offset, base } = site.instruction.operands;
    return register !== undefined || (offset?.kind !== "scalar" && base?.kind !== "scalar");
  }

  private victimOf(store: StackAccess, old: StackAccess, offset: number): StackAccess["victim"] {
    const own = { store: old, overwrittenAt: store.address };
    if (old.frame === store.frame) return old.isSlot === store.isSlot ? old.victim : own;
    const { stackAtCall } = old.frame;
    if (stackAtCall === undefined) return old.victim?.store.frame === store.frame ? undefined : old.victim;
    // Beyond the deepest known frames, a callee can only be writing through a pointer that it was given.
    const framesEnd = stackAtCall + this.machine.dispatch.kernel.descriptor.scratchBytes;
    return offset >= stackAtCall && (store.isSlot || offset < framesEnd) ? own : undefined;
  }

  private checkRead(
    wave: Wave,
    read: StackAccess,
    stored: StackAccess,
    { offset, lane }: LaneAccess,
    byte: number,
  ): void {
    if (stored.victim?.store.frame !== read.frame) return;
    const { store, overwrittenAt } = stored.victim;
    const byCallee = stored.frame !== read.frame;
    if (!byCallee && (store.isSlot !== read.isSlot || offset + byte < read.frame.allocationsStart)) return;
    this.machine.findings.report(wave, {
      rule: "stack-overlap",
      address: overwrittenAt,
      message: byCallee
        ? `a callee's frame overwrites scratch offset ${offset + byte}, which its caller reads again`
        : `a dynamic allocation and the fixed frame both use scratch offset ${offset + byte}`,
      related: [
        { role: "store", address: store.address },
        { role: "load", address: read.address },
      ],
      fix: `raise s32 past the whole frame before the ${byCallee ? "call" : "allocation"}`,
      lanes: oneLane(lane),
      cause: this.machine.locator.functionAt(read.address),
    });
  }

  private stackPointer(wave: Wave): number {
    const { target, dispatch } = this.machine;
    // A kernel with no scratch descriptor uses flat scratch, whatever its target.
    const isScaled = target.scratch === "buffer" && dispatch.kernel.descriptor.userSgprs.includes("scratchDescriptor");
    return (wave.scalar(STACK_POINTER) >>> 0) / (isScaled ? wave.size : 1);
  }

  private stackOf(wave: Wave): StackHistory {
    const stack = this.stacks.get(wave) ?? new StackHistory();
    this.stacks.set(wave, stack);
    return stack;
  }
}

function setStoreTop(wave: Wave, top: number): void {
  wave.scratchUsed = Math.max(wave.scratchUsed, wave.scalar(Field.storeTop));
  wave.setScalar(Field.storeTop, top);
}
