import { STACK_POINTER } from "../../../isa/registers.js";
import {
  allocatesStack,
  clobbersWithinFrame,
  frameRoleOf,
  overlappedFrame,
  stackScale,
  usesBufferScratch,
  wantsClobbered,
} from "../../../isa/rules/stack.js";
import { constant, OPS, scalar } from "../../../isa/semantics/expr.js";
import type { LaneAccess, LaneAccesses } from "../../code/lane-accesses.js";
import type { Site } from "../../code/site.js";
import type { AccessStep } from "../../code/steps.js";
import type { Group } from "../../state/group.js";
import { Space } from "../../state/in-flight.js";
import { oneLane } from "../../state/lanes.js";
import { Field } from "../../state/layout.js";
import { PerWave } from "../../state/per-wave.js";
import { presentRun } from "../../state/runs.js";
import type { Wave } from "../../state/wave.js";
import type { Check } from "../check.js";
import { Restart } from "../hints.js";
import { type CallStandIn, NOTHING_AT_START, type StandIns, scalarWrite } from "../stand-ins.js";
import type { View } from "../view.js";
import { type Frame, type StackAccess, StackHistory } from "./stack-history.js";
import { stackRegisterOf } from "./stack-pointer.js";

// A frame is overlapped when its function stores a byte, a callee or a dynamic allocation overwrites it, and the
// function reads it again. That takes a record of each stored byte, so the first attempt only looks for the things that
// make it possible: a call with stores above the stack pointer, a store below a frame, and a dynamic allocation.
// All offsets here are in bytes for each lane.

const KEEP_SCRATCH_USED = scalarWrite(Field.scratchUsed, OPS.maxU(scalar(Field.scratchUsed), scalar(Field.storeTop)));

/** What `call` and `return` do in a first attempt. */
const callStandIn = (scale: number): CallStandIn => ({
  suspectCall: OPS.ltU(scalar(STACK_POINTER), OPS.mul(scalar(Field.storeTop), scale)),
  recorded: [STACK_POINTER],
  restored: [Field.storeTop],
  atCall: [KEEP_SCRATCH_USED, scalarWrite(Field.storeTop, constant(0))],
  atReturn: [KEEP_SCRATCH_USED],
});

export class StackOverlap implements Check {
  readonly standIns: StandIns;
  private readonly stacks = new PerWave(() => new StackHistory());
  /** The units of s32 in a byte of each lane. */
  private readonly stackScale: number;

  constructor(private readonly view: View) {
    this.stackScale = stackScale(usesBufferScratch(view.kernel, view.target), view.waveSize);
    this.standIns = view.tracesValues ? {} : { call: callStandIn(this.stackScale), group: NOTHING_AT_START };
  }

  startGroup({ waves }: Group): void {
    if (this.view.tracesValues) for (const wave of waves) wave.setScalar(Field.scratchLimit, 0);
  }

  watches(site: Site): boolean {
    const reachesDown = (site.instruction.modifiers.offset ?? 0) < 0 && site.steps.accesses.some(storesByStackRegister);
    return reachesDown || this.allocates(site);
  }

  private allocates(site: Site): boolean {
    const { kernel, code } = this.view;
    if (!kernel.descriptor.usesDynamicStack) return false;
    return allocatesStack(site, code.functionAt(site.address)?.address === kernel.entry);
  }

  instruction(wave: Wave, site: Site): void {
    if (!this.allocates(site) || wave.unsetBits("scalar", STACK_POINTER, 0)) return;
    if (!this.view.tracesValues) throw new Restart({ tracesValues: true });
    const frame = this.stacks.of(wave).current;
    frame.allocationsStart = Math.min(frame.allocationsStart, this.stackPointer(wave));
  }

  call(wave: Wave): void {
    const storeTop = wave.scalar(Field.storeTop);
    const stackPointer = this.stackPointer(wave);
    if (storeTop > stackPointer && !this.view.tracesValues) throw new Restart({ tracesValues: true });
    this.stacks.of(wave).current.stackAtCall = stackPointer;
    this.stacks.of(wave).enter(stackPointer, storeTop);
    setStoreTop(wave, 0);
  }

  return(wave: Wave): void {
    setStoreTop(wave, this.stacks.of(wave).leave());
  }

  access(wave: Wave, site: Site, step: AccessStep, accesses: LaneAccesses): void {
    if (!(accesses.spaces & Space.scratch)) return;
    const stack = this.stacks.of(wave);
    const own = describeAccess(wave, site, accesses, stack.current);
    if (!this.view.tracesValues) {
      if (own.isBelowFrame && step.kind === "store") throw new Restart({ tracesValues: true });
      return;
    }
    stack.current.hasFramePointer ||= own.isSurelyLocal;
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

  private victimOf(store: StackAccess, old: StackAccess, offset: number): StackAccess["victim"] {
    const own = { store: old, overwrittenBy: store.run };
    if (old.frame === store.frame) return clobbersWithinFrame(store, old) ? own : old.victim;
    const { stackAtCall } = old.frame;
    if (stackAtCall === undefined) return old.victim?.store.frame === store.frame ? undefined : old.victim;
    // Beyond the deepest known frames, a callee can only be writing through a pointer that it was given.
    const framesEnd = stackAtCall + this.view.kernel.descriptor.scratchBytes;
    if (store.isBelowFrame) return own;
    return offset >= stackAtCall && (store.isSlot || offset < framesEnd) ? own : undefined;
  }

  private checkRead(
    wave: Wave,
    read: StackAccess,
    stored: StackAccess,
    { offset, lane }: LaneAccess,
    byte: number,
  ): void {
    if (!stored.victim || !wantsOldValue(read, stored, stored.victim.store, offset + byte)) return;
    const { store, overwrittenBy } = stored.victim;
    this.view.findings.report(wave, {
      ...overlappedFrame(stored.frame === store.frame ? "allocation" : "call", offset + byte),
      address: overwrittenBy.address,
      run: overwrittenBy,
      related: [
        { role: "store", ...store.run },
        { role: "load", ...read.run },
      ],
      lanes: oneLane(lane),
      cause: this.view.locator.functionAt(read.run.address),
    });
  }

  private stackPointer(wave: Wave): number {
    return (wave.scalar(STACK_POINTER) >>> 0) / this.stackScale;
  }
}

const storesByStackRegister = (step: AccessStep): boolean =>
  step.kind === "store" && stackRegisterOf(step) !== undefined;

function describeAccess(wave: Wave, site: Site, accesses: LaneAccesses, frame: Frame): StackAccess {
  const isInCallee = wave.calls.length > 0;
  const stackPointerIsAtFrame =
    isInCallee && !frame.hasFramePointer && frame.allocationsStart === Number.POSITIVE_INFINITY;
  const role = frameRoleOf(site.instruction, isInCallee, stackPointerIsAtFrame);
  const isBelowFrame = role.isFromReserved && accesses.lanes[0].offset < frame.start;
  return { frame, run: presentRun(wave, site.address), isBelowFrame, ...role };
}

/** Whether a read is meant to find what `victim` stored, and not what `overwriter` then put there. */
function wantsOldValue(read: StackAccess, overwriter: StackAccess, victim: StackAccess, offset: number): boolean {
  if (read.frame !== victim.frame) {
    // A callee reads a caller's local through a pointer.
    const isLive = victim.frame.stackAtCall !== undefined && overwriter.frame !== victim.frame;
    return isLive && victim.isSurelyLocal && overwriter.isSlot && !read.isSlot;
  }
  if (overwriter.frame !== victim.frame) return true;
  return offset >= read.frame.allocationsStart && wantsClobbered(read, victim);
}

function setStoreTop(wave: Wave, top: number): void {
  wave.setScalar(Field.scratchUsed, Math.max(wave.scalar(Field.scratchUsed), wave.scalar(Field.storeTop)));
  wave.setScalar(Field.storeTop, top);
}
