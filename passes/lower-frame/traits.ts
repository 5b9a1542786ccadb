import type { WaveMode } from "../../isa/register-use.js";
import { EXEC } from "../../isa/registers.js";
import type { Target } from "../../isa/targets.js";
import { leavesFunction } from "../ir/instruction.js";
import { instructionsOf, isEntryPoint, type MachineFunction, makesCalls } from "../ir/module.js";
import { sgpr } from "../mir/registers.js";
import { effectsOf } from "../registers/liveness.js";
import { meets } from "../registers/set.js";
import { declares, isTakenAtItsWord } from "./declared.js";

// What a function's frame calls for. These follow LLVM, since its register allocator has already kept s32, s33 and
// s34 free on the strength of the same answers.

export const STACK_ALIGNMENT = 16;

/** Stack registers count bytes of the whole wave with buffer scratch, and bytes of one lane otherwise. */
export const stackScale = ({ target, waveSize }: WaveMode): number => (target.scratch === "buffer" ? waveSize : 1);

export const hasFeature = (fn: MachineFunction, feature: string): boolean =>
  fn.attributes["target-features"]?.split(",").includes(`+${feature}`) ?? false;

/** Whether `scratch_*` instructions reach the frame. Code that has one on a frame index can mean nothing else. */
export function usesFlatScratch(fn: MachineFunction, target: Target): boolean {
  if (target.scratch === "architected" || hasFeature(fn, "enable-flat-scratch")) return true;
  return instructionsOf(fn).some(
    ({ mir }) => mir?.opcode.startsWith("SCRATCH_") && mir.operands.some(({ kind }) => kind === "frame"),
  );
}

export const startsWave = (fn: MachineFunction): boolean =>
  isTakenAtItsWord(fn) ? declares(fn, "machineFunctionInfo", "isEntryFunction") : isEntryPoint(fn);

/** No frame lies below that of an entry point or a chain function. */
export const isBottomOfStack = (fn: MachineFunction): boolean => startsWave(fn) || fn.kind === "chain";

export const hasCalls = (fn: MachineFunction): boolean => (isTakenAtItsWord(fn) ? fn.frame.hasCalls : makesCalls(fn));

/** Whether a callee's frame starts where this one ends. */
export function adjustsStack(fn: MachineFunction): boolean {
  if (declares(fn, "frameInfo", "adjustsStack")) return true;
  return !isTakenAtItsWord(fn) && instructionsOf(fn).some(({ flow }) => flow?.kind === "call");
}

export function hasTailCall(fn: MachineFunction): boolean {
  if (declares(fn, "frameInfo", "hasTailCall")) return true;
  return !isTakenAtItsWord(fn) && instructionsOf(fn).some(({ flow }) => flow?.kind === "tail-call");
}

export const isWholeWaveFunction = (fn: MachineFunction): boolean =>
  instructionsOf(fn).some(({ mir }) => mir?.opcode === "SI_WHOLE_WAVE_FUNC_SETUP");

/** Whether other code goes on with this function's VGPRs, and counts on their inactive lanes. */
export const owesInactiveLanes = (fn: MachineFunction): boolean =>
  !startsWave(fn) && instructionsOf(fn).some(leavesFunction);

/** Whether a VGPR that is dead in the active lanes may hold a value in the others. */
export const hasValuesInInactiveLanes = (fn: MachineFunction, mode: WaveMode): boolean =>
  owesInactiveLanes(fn) || instructionsOf(fn).some((each) => meets(effectsOf(each, mode).writes, sgpr(EXEC, 2)));

export const hasVariableSizedObject = ({ frame }: MachineFunction): boolean =>
  frame.objects.some(({ kind }) => kind === "variable-sized");

/** Why the stack pointer is needed even without a call. */
function whyStackIsObserved(fn: MachineFunction): string | undefined {
  if (hasVariableSizedObject(fn)) return "it has a variable-sized object";
  if (fn.frame.hasStackMap) return "it has a stack map";
  return fn.frame.hasPatchPoint ? "it has a patch point" : undefined;
}

/** For a function at the bottom of the stack, which gets no stack pointer from a caller. */
export function whyStackPointerIsSet(fn: MachineFunction): string | undefined {
  return hasCalls(fn) ? "it makes calls" : whyStackIsObserved(fn);
}

export function isRealigned(fn: MachineFunction): boolean {
  if (isBottomOfStack(fn) || "no-realign-stack" in fn.attributes) return false;
  return fn.frame.maxAlignment > STACK_ALIGNMENT || "stackrealign" in fn.attributes || "alignstack" in fn.attributes;
}

/** With dynamic VGPRs, a compute queue saves the registers of a preempted wave at the bottom of its scratch. */
export const hasSaveArea = (fn: MachineFunction): boolean =>
  fn.dynamicVgprBlock !== undefined && startsWave(fn) && !/^amdgpu_[vghple]s$/.test(fn.convention ?? "");

export function whyFramePointerIsNeeded(fn: MachineFunction, hasObjects: boolean): string | undefined {
  const policy = fn.attributes["frame-pointer"];
  if (isRealigned(fn)) return `its frame is aligned to ${fn.frame.maxAlignment} bytes`;
  if (!isBottomOfStack(fn) && hasCalls(fn)) return hasObjects ? "it has a frame and makes calls" : undefined;
  if (fn.frame.isAddressTaken) return "it takes its frame's address";
  if (hasSaveArea(fn)) return "its frame may start above the save area for dynamic VGPRs";
  if (policy === "all" || (policy === "non-leaf" && hasCalls(fn))) return `it has "frame-pointer"="${policy}"`;
  return fn.kind === "chain" ? undefined : whyStackIsObserved(fn);
}
