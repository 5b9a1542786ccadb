// The first step on a frame, before spills move to AGPRs, so that the saves of callee-saved VGPRs can move too.

import { castDraft, produce } from "immer";
import { type RegisterRange, registerName } from "../../isa/registers.js";
import { leavesFunction, type MachineInstruction } from "../ir/instruction.js";
import { type FrameObject, instructionsOf, type MachineFunction } from "../ir/module.js";
import type { PassContext } from "../ir/pass.js";
import type { MirBuilder } from "../mir/builder.js";
import { AGPRS, ALLOCATABLE, RETURN_ADDRESS, SGPRS, VGPRS } from "../registers/conventions.js";
import { effectsOf, unionOver } from "../registers/liveness.js";
import { meets, membersOf, type RegisterSet, setOf } from "../registers/set.js";
import { instructionFrom, line } from "./code.js";
import { declaredRegisters, isTakenAtItsWord, maySpill, wantsScalarsSaved } from "./declared.js";
import { wrapBody } from "./exits.js";
import { addSlot, DWORD } from "./objects.js";
import { changedBy, lostTo, pointersOf, preservedBy, reservedIn, setOfPointers, usedBy } from "./registers.js";
import { owedAgprCopy } from "./spare.js";
import { blocksOf, makeBlockSpill } from "./spills/blocks.js";
import { makeSpill } from "./spills/pseudos.js";
import {
  hasCalls,
  hasFeature,
  hasTailCall,
  isBottomOfStack,
  isWholeWaveFunction,
  startsWave,
  whyFramePointerIsNeeded,
} from "./traits.js";
import { withLaneRegisters, withLowWholeWaveRegisters } from "./whole-wave.js";

const SAVES = /^(SI_SPILL_S\d+_(SAVE|TO_VGPR)|V_WRITELANE_B32|V_ACCVGPR_\w+)$/;
const RESTORES = /^(SI_SPILL_S\d+_RESTORE|SI_RESTORE_S32_FROM_VGPR|V_READLANE_B32|V_ACCVGPR_\w+)$/;

export const listOf = (ranges: readonly RegisterRange[]): string =>
  ranges.map(({ file, register, count }) => registerName(file, register, count)).join(", ");

/** The registers that the entry block puts away before it changes them, and that each exit takes back last. */
function savedByCode({ blocks }: MachineFunction, builder: MirBuilder): RegisterSet {
  let saved = 0n;
  let changed = 0n;
  for (const instruction of blocks[0].instructions) {
    const { names, writes } = effectsOf(instruction, builder);
    if (SAVES.test(instruction.mir?.opcode ?? "")) saved |= names & ~writes & ~changed;
    changed |= writes | lostTo(instruction);
  }
  for (const { instructions } of blocks.filter((block) => block.instructions.some(leavesFunction))) {
    saved &= instructions.reduce((restored, instruction) => {
      const writes =
        effectsOf(instruction, builder).writes | (instruction.flow?.kind === "call" ? lostTo(instruction) : 0n);
      return RESTORES.test(instruction.mir?.opcode ?? "") ? restored | writes : restored & ~writes;
    }, 0n);
  }
  return saved;
}

export const savedInSlots = ({ frame }: MachineFunction): RegisterSet =>
  setOf(...frame.objects.map(({ saves }) => saves));

/** LLVM lets frame code use these between their saves and their restores, but not the SGPRs that it saved earlier. */
export const savedByFrame = (fn: MachineFunction, builder: MirBuilder): RegisterSet =>
  savedInSlots(fn) | (savedByCode(fn, builder) & changedBy(fn, builder) & setOf(VGPRS));

/** Puts a save of each register at the start of the function, and restores them in reverse at each exit. */
function withSaves(
  fn: MachineFunction,
  objects: readonly FrameObject[],
  moves: readonly ((isSave: boolean) => MachineInstruction)[],
): MachineFunction {
  const saves = moves.map((move) => move(true));
  const wrapped = wrapBody(fn, saves, (exit) => [...moves.map((move) => move(false)).reverse(), ...exit]);
  return produce(wrapped, ({ frame }) => {
    frame.objects = castDraft(objects);
    // As in LLVM, this holds even if every save ends up in a register.
    frame.maxAlignment = Math.max(frame.maxAlignment, DWORD);
  });
}

/**
 * MIR from llc has saved its SGPRs by now, except in a local function, whose callers llc would later tell what changes.
 * MIR does not carry that, so here all are saved.
 */
function unsavedScalars(fn: MachineFunction, builder: MirBuilder): RegisterSet {
  if (startsWave(fn) || !wantsScalarsSaved(fn)) return 0n;
  if (!isTakenAtItsWord(fn) && !instructionsOf(fn).some(leavesFunction)) return 0n;
  const { sp, fp } = pointersOf(fn);
  const changed = changedBy(fn, builder);
  const returnAddress = hasCalls(fn) || meets(changed, RETURN_ADDRESS) ? RETURN_ADDRESS : undefined;
  const managed = setOfPointers(sp, whyFramePointerIsNeeded(fn, true) ? fp : undefined);
  const preserved = preservedBy(fn, builder.target) & setOf(SGPRS);
  return preserved & (changed | setOf(returnAddress)) & ~managed & ~savedByCode(fn, builder);
}

/** Each SGPR goes to a lane of the highest unused VGPR, or else to memory. */
export function withScalarsSaved(fn: MachineFunction, registers: RegisterSet, builder: MirBuilder): MachineFunction {
  const unused = membersOf(setOf(VGPRS) & ~usedBy(fn, builder) & ~reservedIn(fn, builder)).reverse();
  const wanted = maySpill(fn, "sgpr-to-vgpr") ? Math.ceil(membersOf(registers).length / fn.waveSize) : 0;
  const homes = unused.slice(0, wanted);
  const objects = [...fn.frame.objects];
  const moves = membersOf(registers).map((data, index) => {
    const home: RegisterRange | undefined = homes[Math.floor(index / fn.waveSize)];
    const lane = index % fn.waveSize;
    if (!home) {
      const slot = addSlot(objects, "spill-slot", { isInLanes: true });
      return (isSave: boolean) => makeSpill({ isSave, slot, data }, pointersOf(fn).sp, builder);
    }
    const save = line`${home} = SI_SPILL_S32_TO_VGPR ${data}, ${lane}, ${home}`;
    const restore = line`${data} = SI_RESTORE_S32_FROM_VGPR ${home}, ${lane}`;
    return (isSave: boolean) => instructionFrom(isSave ? save : restore, builder);
  });
  return withLaneRegisters(withSaves(fn, objects, moves), homes);
}

/** LLVM leaves SGPRs to an earlier pass, unless a test has made an entry point of a function that preserves some. */
function unsavedInSlots(fn: MachineFunction, builder: MirBuilder): RegisterSet {
  const exits = instructionsOf(fn).filter(leavesFunction);
  const results = unionOver(exits, (exit) => effectsOf(exit, builder).reads);
  const byPrologue = setOf(...(fn.mir?.wholeWaveRegisters ?? []), isWholeWaveFunction(fn) ? VGPRS : undefined);
  const unmoved = startsWave(fn) ? setOf(...declaredRegisters(fn, "wwmReservedRegs")) : 0n;
  const banks = startsWave(fn) ? (isTakenAtItsWord(fn) ? ALLOCATABLE : 0n) : setOf(VGPRS, AGPRS);
  const owed = preservedBy(fn, builder.target) & banks & ~results & ~(byPrologue & ~unmoved);
  if (!owed) return 0n;
  const changed = changedBy(fn, builder) | setOf(owedAgprCopy(fn, builder));
  return owed & changed & ~savedInSlots(fn) & ~savedByCode(fn, builder);
}

function withSavesInSlots(fn: MachineFunction, registers: RegisterSet, builder: MirBuilder): MachineFunction {
  const objects = [...fn.frame.objects];
  const inOrder = [VGPRS, SGPRS, AGPRS].flatMap((bank) => membersOf(registers & setOf(bank)));
  const moves = inOrder.map((data) => {
    const slot = addSlot(objects, "spill-slot", { saves: data, isInLanes: data.file === "scalar" });
    return (isSave: boolean) => makeSpill({ isSave, slot, data }, pointersOf(fn).sp, builder);
  });
  return withSaves(fn, objects, moves);
}

function withSavesInBlocks(fn: MachineFunction, registers: RegisterSet, builder: MirBuilder): MachineFunction {
  const objects = [...fn.frame.objects];
  const moves = blocksOf(registers).map((block) => {
    const [saves] = membersOf(registers & setOf(block.data));
    const slot = addSlot(objects, "spill-slot", { saves, size: DWORD * block.mask.toString(2).length });
    return (isSave: boolean) => makeBlockSpill(isSave, block, slot, pointersOf(fn).sp, builder);
  });
  return withSaves(fn, objects, moves);
}

/** A chain function that chains to no other has nobody to save anything for. */
export const owesNothing = (fn: MachineFunction): boolean =>
  "naked" in fn.attributes || (fn.kind === "chain" && !hasTailCall(fn));

/** Saves the callee-saved registers that the function changes. It does nothing the second time. */
export function withCalleeSaves(input: MachineFunction, context: PassContext): MachineFunction {
  if (owesNothing(input)) return input;
  const builder = context.builder(input);
  const scalars = unsavedScalars(input, builder);
  const fn = withLowWholeWaveRegisters(scalars ? withScalarsSaved(input, scalars, builder) : input, builder);
  const inSlots = unsavedInSlots(fn, builder);
  const saved = membersOf(scalars | inSlots);
  if (saved.length > 0) {
    context.explain(fn, `saved ${listOf(saved)}`, "they are callee-saved, and the function changes them");
  }
  if (!inSlots) return fn;
  const usesBlocks =
    hasFeature(fn, "block-vgpr-csr") && builder.has("SCRATCH_STORE_BLOCK_SADDR") && !isBottomOfStack(fn);
  return (usesBlocks ? withSavesInBlocks : withSavesInSlots)(fn, inSlots, builder);
}
