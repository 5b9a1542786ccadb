// The first step on a frame, before spills move to AGPRs, so that the saves of callee-saved VGPRs can move too.

import { castDraft, produce } from "immer";
import type { WaveMode } from "../../isa/register-use.js";
import { type RegisterRange, registerName } from "../../isa/registers.js";
import { withInstructions } from "../ir/edit.js";
import { leavesFunction, type MachineInstruction } from "../ir/instruction.js";
import { instructionsOf, type MachineFunction } from "../ir/module.js";
import type { PassContext } from "../ir/pass.js";
import type { MirBuilder } from "../mir/builder.js";
import { vgpr } from "../mir/registers.js";
import { AGPRS, calleeSaved, clobberedBy, VGPRS } from "../registers/conventions.js";
import { effectsOf, unionOver, usedIn } from "../registers/liveness.js";
import { renamed, renameRegister } from "../registers/rename.js";
import { firstFree, meets, membersOf, type RegisterSet, setOf } from "../registers/set.js";
import { addSlot } from "./objects.js";
import { makeSpill } from "./spill-opcodes.js";

const SAVES = /^(SI_SPILL_\w+_(SAVE|TO_VGPR)|V_WRITELANE_B32|V_ACCVGPR_\w+)$/;
const RESTORES = /^(SI_\w*RESTORE\w*|V_READLANE_B32|V_ACCVGPR_\w+)$/;

/** The registers that the entry block puts away before it changes them, and that each exit takes back last. */
function savedByCode({ blocks }: MachineFunction, mode: WaveMode): RegisterSet {
  let saved = 0n;
  let changed = 0n;
  for (const instruction of blocks[0].instructions) {
    const { names, writes } = effectsOf(instruction, mode);
    if (SAVES.test(instruction.mir?.opcode ?? "")) saved |= names & ~writes & ~changed;
    changed |= writes | clobberedBy(instruction);
  }
  for (const { instructions } of blocks.filter((block) => block.instructions.some(leavesFunction))) {
    saved &= instructions.reduce((restored, instruction) => {
      const writes = effectsOf(instruction, mode).writes | clobberedBy(instruction);
      return RESTORES.test(instruction.mir?.opcode ?? "") ? restored | writes : restored & ~writes;
    }, 0n);
  }
  return saved;
}

/**
 * The callee-saved registers that a function changes and does not yet save. LLVM has saved the SGPRs by now, except in
 * a local function, whose callers it would later tell what changes. MIR does not carry that, so here all are saved.
 */
export function unsavedRegisters(fn: MachineFunction, mode: WaveMode): RegisterSet {
  const preserved = calleeSaved(fn, mode.target);
  if (preserved === 0n) return 0n;
  const instructions = instructionsOf(fn);
  const changed = unionOver(instructions, (each) => effectsOf(each, mode).writes | clobberedBy(each));
  const results = unionOver(instructions.filter(leavesFunction), (each) => effectsOf(each, mode).reads);
  return preserved & changed & ~(results & setOf(VGPRS)) & ~savedByCode(fn, mode);
}

/** LLVM takes whole-wave registers from the top of the budget, so as not to hinder allocation. Now they move down. */
function withLowWholeWaveRegisters(input: MachineFunction, builder: MirBuilder): MachineFunction {
  const highestFirst = (input.mir?.wholeWaveRegisters ?? []).toSorted((a, b) => b.register - a.register);
  if (highestFirst.length === 0) return input;
  let fn = input;
  let taken = usedIn(fn, builder) | setOf(...highestFirst, fn.mir?.agprCopy, ...fn.blocks[0].liveIns);
  for (const from of highestFirst.filter((range) => range.count === 1 && meets(setOf(VGPRS), range))) {
    const to = firstFree(taken, vgpr(0, from.register));
    if (!to) break;
    taken |= setOf(to);
    const move = (ranges: readonly RegisterRange[]) => ranges.map((range) => renamed(range, from, to));
    fn = produce(renameRegister(fn, from, to, builder), ({ mir }) => {
      if (!mir) return;
      mir.wholeWaveRegisters = move(mir.wholeWaveRegisters);
      mir.laneRegisters = move(mir.laneRegisters);
    });
  }
  return fn;
}

/** Puts code at the start of a function, and before each instruction that leaves it. */
export function wrapBody(
  fn: MachineFunction,
  opening: readonly MachineInstruction[],
  closing: (exit: MachineInstruction) => readonly MachineInstruction[],
): MachineFunction {
  const closed = fn.blocks.map(({ instructions }) =>
    instructions.flatMap((each) => (leavesFunction(each) ? [...closing(each), each] : each)),
  );
  return withInstructions(fn, closed.with(0, [...opening, ...closed[0]]));
}

export const listOf = (ranges: readonly RegisterRange[]): string =>
  ranges.map(({ file, register, count }) => registerName(file, register, count)).join(", ");

/** Spills the callee-saved VGPRs and AGPRs that the function changes. It does nothing the second time. */
export function withVectorsSaved(input: MachineFunction, context: PassContext): MachineFunction {
  const builder = context.builder(input);
  const fn = withLowWholeWaveRegisters(input, builder);
  const wholeWave = setOf(...(fn.mir?.wholeWaveRegisters ?? []));
  const registers = membersOf(unsavedRegisters(fn, builder) & setOf(VGPRS, AGPRS) & ~wholeWave);
  if (registers.length === 0) return fn;
  const objects = [...fn.frame.objects];
  const slots = registers.map((register) => addSlot(objects, "spill-slot", register));
  const spills = (isSave: boolean): MachineInstruction[] =>
    registers.map((register, index) => makeSpill({ isSave, slot: slots[index], offset: 0 }, register, builder));
  context.explain(fn, `saved ${listOf(registers)}`, "they are callee-saved, and the function changes them");
  return produce(
    wrapBody(fn, spills(true), () => spills(false)),
    ({ frame }) => {
      frame.objects = castDraft(objects);
    },
  );
}
