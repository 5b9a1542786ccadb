import { produce } from "immer";
import type { RegisterRange } from "../../isa/registers.js";
import { instructionsOf, isEntryPoint, type MachineFunction } from "../ir/module.js";
import type { MirBuilder } from "../mir/builder.js";
import { sgpr } from "../mir/registers.js";
import { budgetOf, calleeSaved, RETURN_ADDRESS, SGPRS } from "../registers/conventions.js";
import { effectsOf, unionOver, usedIn } from "../registers/liveness.js";
import { renameRegister } from "../registers/rename.js";
import { firstFree, membersOf, type RegisterSet, setOf } from "../registers/set.js";
import { offsetReach } from "./addressing.js";
import { BP, FP, SP } from "./callable.js";
import { unsavedRegisters } from "./callee-saved.js";
import { layOut } from "./layout.js";
import { addSlot } from "./objects.js";
import { planSaves, type Saves } from "./saves.js";
import type { Plan } from "./site.js";
import { spillOf } from "./spill-opcodes.js";
import { hasSaveArea, isBottomOfStack, isRealigned, whyFramePointerIsNeeded } from "./traits.js";

export interface FramePlan extends Plan {
  readonly saves: Saves;
  /** Absent if it has none. */
  readonly whyFramePointer?: string;
}

const inputsOf = (fn: MachineFunction): RegisterSet =>
  setOf(...Object.values(fn.mir?.inputs ?? {}), ...fn.blocks[0].liveIns);

/** LLVM reserves the highest SGPRs for an entry point's descriptor. Now it moves down, and the count with it. */
export function withLowDescriptor(fn: MachineFunction, builder: MirBuilder): MachineFunction {
  const from = fn.mir?.scratchDescriptor;
  if (!from || !isEntryPoint(fn) || builder.target.scratch !== "buffer") return fn;
  const arrives = setOf(sgpr(0, fn.mir?.argumentSgprs ?? 0), sgpr(0)) | inputsOf(fn);
  const to = firstFree(usedIn(fn, builder) | arrives | setOf(SP, FP), sgpr(0, from.register), from.count);
  if (!to) return fn;
  return produce(renameRegister(fn, from, to, builder), ({ mir }) => {
    if (mir) mir.scratchDescriptor = to;
  });
}

/** A callee-saved pair that the function never names, and so can use once the prologue has saved it. */
export function sparePair(fn: MachineFunction, builder: MirBuilder): RegisterRange | undefined {
  const named = unionOver(instructionsOf(fn), (instruction) => effectsOf(instruction, builder).names);
  const unfit = ~calleeSaved(fn, builder.target) | named | setOf(RETURN_ADDRESS, SP, FP, BP);
  return firstFree(unfit, budgetOf(fn, builder.target).sgprs, 2);
}

function baseOf(fn: MachineFunction, hasFramePointer: boolean): RegisterRange | undefined {
  if (isBottomOfStack(fn)) return hasSaveArea(fn) ? FP : undefined;
  return hasFramePointer ? FP : SP;
}

/** `spare` are callee-saved SGPRs to save so that frame code can use them. */
export function planFrame(fn: MachineFunction, builder: MirBuilder, spare?: RegisterRange): FramePlan {
  const { target } = builder;
  const { wholeWaveRegisters = [], scratchDescriptor, agprCopy, longBranchRegisters } = fn.mir ?? {};
  const spilledTo = new Set(instructionsOf(fn).map((instruction) => spillOf(instruction)?.slot));
  const objects = fn.frame.objects
    .filter(({ id, isInLanes }) => !isInLanes || spilledTo.has(id))
    .map((object) => ({ ...object, isInLanes: false }));

  const pointers = setOf(SP, FP, isRealigned(fn) ? BP : undefined);
  const descriptor = target.scratch === "buffer" ? scratchDescriptor : undefined;
  const setAside = pointers | setOf(...wholeWaveRegisters, descriptor, agprCopy, longBranchRegisters);
  const unsaved = ((unsavedRegisters(fn, builder) & setOf(SGPRS)) | setOf(spare)) & ~pointers;
  const hasObjects = objects.length > 0 || wholeWaveRegisters.length > 0 || unsaved !== 0n;
  const whyFramePointer = whyFramePointerIsNeeded(fn, hasObjects);
  const savedPointers = isBottomOfStack(fn) || !whyFramePointer ? [] : isRealigned(fn) ? [FP, BP] : [FP];
  const saves = planSaves(fn, [...savedPointers, ...membersOf(unsaved)], setAside, objects, builder);

  const scavengingSlot = objects.length > 0 ? addSlot(objects, "default") : undefined;
  const frame = layOut(fn, objects, scavengingSlot, offsetReach(builder), builder);
  const homes = setOf(...saves.scalars.map(({ home }) => (home.kind === "slot" ? undefined : home.register)));
  const untouchable = calleeSaved(fn, target) & ~(unsaved & ~setOf(RETURN_ADDRESS));
  const base = baseOf(fn, whyFramePointer !== undefined);
  return {
    fn: produce(fn, (draft) => {
      draft.frame = { ...frame, objects: [...frame.objects] };
      draft.mir?.wholeWaveRegisters.push(...saves.newLaneRegisters);
    }),
    builder,
    budget: budgetOf(fn, target),
    objects: new Map(frame.objects.map((object) => [object.id, object])),
    base,
    argumentBase: isRealigned(fn) ? BP : base,
    reserved: setAside | homes | untouchable,
    scavengingSlot,
    saves,
    whyFramePointer,
  };
}

/** What a prologue may not use: the arguments, and the callee-saved registers that it has yet to save. */
export const takenOnEntry = ({ fn, builder }: Plan): RegisterSet =>
  calleeSaved(fn, builder.target) | (isEntryPoint(fn) ? inputsOf(fn) : 0n);
