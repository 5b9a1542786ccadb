import type { WaveMode } from "../../isa/register-use.js";
import { isEntryPoint, type MachineFunction, makesCalls } from "../ir/module.js";

// What a function's frame calls for. These follow LLVM, since its register allocator has already kept s32, s33 and
// s34 free on the strength of the same answers.

export const STACK_ALIGNMENT = 16;

/** Stack registers count bytes of the whole wave with buffer scratch, and bytes of one lane otherwise. */
export const stackScale = ({ target, waveSize }: WaveMode): number => (target.scratch === "buffer" ? waveSize : 1);

/** No frame lies below that of an entry point or a chain function. */
export const isBottomOfStack = (fn: MachineFunction): boolean => isEntryPoint(fn) || fn.kind === "chain";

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
  return makesCalls(fn) ? "it makes calls" : whyStackIsObserved(fn);
}

export function isRealigned(fn: MachineFunction): boolean {
  if (isBottomOfStack(fn) || "no-realign-stack" in fn.attributes) return false;
  return fn.frame.maxAlignment > STACK_ALIGNMENT || "stackrealign" in fn.attributes || "alignstack" in fn.attributes;
}

/** With dynamic VGPRs, a compute queue saves the registers of a preempted wave at the bottom of its scratch. */
export const hasSaveArea = (fn: MachineFunction): boolean =>
  fn.dynamicVgprBlock !== undefined && (fn.kind === "kernel" || fn.convention === "amdgpu_cs");

export function whyFramePointerIsNeeded(fn: MachineFunction, hasObjects: boolean): string | undefined {
  const policy = fn.attributes["frame-pointer"];
  if (!isBottomOfStack(fn) && makesCalls(fn) && hasObjects) return "it has a frame and makes calls";
  if (isRealigned(fn)) return `its frame is aligned to ${fn.frame.maxAlignment} bytes`;
  if (fn.frame.isAddressTaken) return "it takes its frame's address";
  if (hasSaveArea(fn)) return "its frame may start above the save area for dynamic VGPRs";
  if (policy === "all" || (policy === "non-leaf" && makesCalls(fn))) return `it has "frame-pointer"="${policy}"`;
  return whyStackIsObserved(fn);
}
