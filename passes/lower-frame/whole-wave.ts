// The VGPRs whose inactive lanes a function changes.

import { castDraft, produce } from "immer";
import { overlaps } from "../../isa/register-use.js";
import type { RegisterRange } from "../../isa/registers.js";
import { instructionsOf, type MachineFunction } from "../ir/module.js";
import type { MirBuilder } from "../mir/builder.js";
import { registerOperands } from "../mir/operands.js";
import { isAgpr, partsOf } from "../mir/registers.js";
import { VGPRS } from "../registers/conventions.js";
import { renameRegister } from "../registers/rename.js";
import { membersOf, setOf } from "../registers/set.js";
import { changedBy, firstUnused, VECTORS } from "./registers.js";
import { hasTailCall, isWholeWaveFunction, startsWave } from "./traits.js";

/** A chain function need not keep even the inactive lanes of v0 to v7. */
const CHAIN_SCRATCH_VGPRS = 8;

/** Adds VGPRs that hold SGPRs in their lanes. They are live all through the function. */
export function withLaneRegisters(fn: MachineFunction, registers: readonly RegisterRange[]): MachineFunction {
  return produce(fn, ({ mir, blocks }) => {
    mir?.wholeWaveRegisters.push(...registers);
    mir?.laneRegisters.push(...registers);
    for (const { liveIns } of blocks) liveIns.push(...registers);
  });
}

export const isPartOfTuple = (fn: MachineFunction, range: RegisterRange): boolean =>
  instructionsOf(fn).some(({ mir }) =>
    (mir ? registerOperands(mir) : []).some((operand) => operand.count > range.count && overlaps(operand, range)),
  );

/** LLVM takes whole-wave registers from the top of the budget, so as not to hinder allocation. Now they move down. */
export function withLowWholeWaveRegisters(input: MachineFunction, builder: MirBuilder): MachineFunction {
  const singles = (input.mir?.wholeWaveRegisters ?? []).filter((range) => range.count === 1 && !isAgpr(range));
  let fn = input;
  for (const from of singles.sort((a, b) => b.register - a.register)) {
    const to = firstUnused(VECTORS, fn, builder);
    if (!to || to.register > from.register) break;
    if (isPartOfTuple(fn, from)) continue;
    const isOther = (range: RegisterRange): boolean => !overlaps(range, from);
    const blocks = fn.blocks.map((block) => ({ ...block, liveIns: block.liveIns.filter(isOther) }));
    fn = produce(renameRegister({ ...fn, blocks }, from, to, builder), ({ mir }) => {
      if (!mir) return;
      mir.wholeWaveRegisters = castDraft([...mir.wholeWaveRegisters.filter(isOther), to]);
      mir.laneRegisters = mir.laneRegisters.map((range) => (isOther(range) ? range : to));
    });
  }
  return fn;
}

/** In a whole-wave function, that is every VGPR that it changes. */
export function withAllWholeWaveRegisters(fn: MachineFunction, builder: MirBuilder): MachineFunction {
  if (!isWholeWaveFunction(fn)) return fn;
  const changed = changedBy(fn, builder) & setOf(VGPRS);
  const added = membersOf(changed & ~setOf(...(fn.mir?.wholeWaveRegisters ?? [])));
  return produce(fn, ({ mir, blocks }) => {
    mir?.wholeWaveRegisters.push(...added);
    blocks[0].liveIns.push(...membersOf(changed & ~setOf(...fn.blocks[0].liveIns)));
  });
}

export function savesInactiveLanes(fn: MachineFunction, range: RegisterRange): boolean {
  if (fn.kind !== "chain") return !startsWave(fn);
  const isScratch = partsOf(range).every(({ register }) => register < CHAIN_SCRATCH_VGPRS);
  return !isScratch && !fn.mir?.hasInitWholeWave && hasTailCall(fn);
}
