// Lays out each frame, turns frame indices and spills into real accesses, and writes prologues and epilogues.

import { alignUp } from "../../isa/code-object/byte-reader.js";
import { WavesanError } from "../../isa/errors.js";
import { mapFunctions, rewriteInstructions } from "../ir/edit.js";
import { leavesFunction, type MachineInstruction } from "../ir/instruction.js";
import { instructionsOf, isEntryPoint, type MachineFunction, type MachineModule } from "../ir/module.js";
import type { Pass, PassContext } from "../ir/pass.js";
import { atInstruction } from "../located.js";
import { numberAt } from "../mir/operands.js";
import { frameName } from "../mir/print-instruction.js";
import { calleeSaved } from "../registers/conventions.js";
import { effectsOf, livenessOf, unionOver } from "../registers/liveness.js";
import type { RegisterSet } from "../registers/set.js";
import { resolveFrameIndices } from "./addressing.js";
import { emitEpilogue, emitPrologue, SP } from "./callable.js";
import { listOf, withVectorsSaved, wrapBody } from "./callee-saved.js";
import { emitBufferScratch, emitStackPointers } from "./entry.js";
import { type FramePlan, planFrame, sparePair, takenOnEntry, withLowDescriptor } from "./plan.js";
import { Site } from "./site.js";
import { spillOf } from "./spill-opcodes.js";
import { lowerSpill } from "./spills.js";
import { isBottomOfStack, STACK_ALIGNMENT, stackScale, whyStackPointerIsSet } from "./traits.js";

/** Arguments go above the stack pointer, so LLVM's own call sequences adjust it by nothing. */
function adjustStack(site: Site, opcode: string, bytes: number): void {
  const amount = alignUp(bytes, STACK_ALIGNMENT) * stackScale(site.builder);
  if (amount !== 0) site.emit("S_ADD_I32", SP, SP, opcode === "ADJCALLSTACKUP" ? amount : -amount);
}

function lowerInstruction(instruction: MachineInstruction, live: RegisterSet, plan: FramePlan) {
  const { mir, file, line } = instruction;
  const isAdjustment = mir?.opcode.startsWith("ADJCALLSTACK");
  if (!mir || !(isAdjustment || mir.operands.some(({ kind }) => kind === "frame"))) return undefined;
  const site = new Site(plan, live);
  const spill = spillOf(instruction);
  if (isAdjustment) adjustStack(site, mir.opcode, numberAt(mir, 0));
  else if (spill) lowerSpill(site, spill);
  else resolveFrameIndices(site, instruction);
  return site.code.map((each) => ({ ...each, file, line }));
}

function prologueOf(plan: FramePlan, body: MachineFunction, live: RegisterSet, module: MachineModule) {
  const { fn, builder } = plan;
  const site = new Site(plan, live | takenOnEntry(plan));
  if (isBottomOfStack(fn)) emitStackPointers(site, plan.whyFramePointer !== undefined);
  if (!isEntryPoint(fn)) {
    emitPrologue(site, plan.saves);
  } else if (builder.target.scratch === "buffer") {
    const named = unionOver(instructionsOf(body), (instruction) => effectsOf(instruction, builder).names);
    emitBufferScratch(site, named, module.abi === "pal");
  }
  return site.code;
}

function rewrite(plan: FramePlan, module: MachineModule): MachineFunction {
  const { fn, builder } = plan;
  const live = livenessOf(fn, builder);
  const body = rewriteInstructions(fn, (instruction, { block, index }) =>
    atInstruction(instruction, () => lowerInstruction(instruction, live[block][index], plan)),
  );
  return wrapBody(body, prologueOf(plan, body, live[0][0], module), (exit) => {
    const site = new Site(plan, effectsOf(exit, builder).reads | calleeSaved(fn, builder.target));
    emitEpilogue(site, plan.saves);
    return site.code;
  });
}

function explain({ fn, builder, saves, whyFramePointer, scavengingSlot }: FramePlan, context: PassContext): void {
  const { size, objects } = fn.frame;
  const places = objects
    .filter(({ kind }) => kind !== "variable-sized")
    .toSorted((a, b) => a.offset - b.offset)
    .map(({ id, offset }) => `${id === scavengingSlot ? "the scavenging slot" : frameName(id)} at ${offset}`);
  if (objects.length > 0) context.explain(fn, `laid out a frame of ${size} bytes`, `it holds ${places.join(", ")}`);
  if (isBottomOfStack(fn)) {
    const why = whyStackPointerIsSet(fn);
    const change = why ? `set s32 to ${size * stackScale(builder)}` : "left s32 unset";
    context.explain(fn, change, why ?? "it has no call, variable-sized object, stack map or patch point");
  }
  if (whyFramePointer) context.explain(fn, "made s33 the frame pointer", whyFramePointer);
  const saved = [...saves.scalars, ...saves.wholeWave].map(({ register }) => register);
  const exit = instructionsOf(fn).find(leavesFunction);
  if (saved.length > 0) context.explain(fn, `saved ${listOf(saved)}`, "the caller counts on them or their lanes", exit);
}

function lowerFrame(input: MachineFunction, module: MachineModule, context: PassContext): MachineFunction {
  if (input.frame.isLowered) return input;
  const builder = context.builder(input);
  const fn = withLowDescriptor(withVectorsSaved(input, context), builder);
  const lowerBy = (plan: FramePlan): MachineFunction => {
    const lowered = rewrite(plan, module);
    explain(plan, context);
    return lowered;
  };
  try {
    return lowerBy(planFrame(fn, builder));
  } catch (error) {
    // Which SGPRs the frame code needs is known only once the frame is laid out, and saving more changes the frame.
    const spare = sparePair(fn, builder);
    if (!spare || !(error instanceof WavesanError) || error.kind !== "limit") throw error;
    return lowerBy(planFrame(fn, builder, spare));
  }
}

export const pass: Pass = {
  stage: "frame",
  run: (module, context) => mapFunctions(module, (fn) => lowerFrame(fn, module, context)),
};
