// What a prologue itself must save: the lanes of whole-wave VGPRs, and SGPRs such as the caller's frame pointer.

import type { RegisterRange } from "../../isa/registers.js";
import { leavesFunction } from "../ir/instruction.js";
import { type FrameObject, instructionsOf, isEntryPoint, type MachineFunction } from "../ir/module.js";
import type { MirBuilder } from "../mir/builder.js";
import { numberAt, operandAt } from "../mir/operands.js";
import { partsOf } from "../mir/registers.js";
import { budgetOf, calleeSaved, SGPRS } from "../registers/conventions.js";
import { usedIn } from "../registers/liveness.js";
import { firstFree, type RegisterSet, setOf } from "../registers/set.js";
import { addSlot } from "./objects.js";

export type Home =
  | { readonly kind: "sgpr"; readonly register: RegisterRange }
  | { readonly kind: "lane"; readonly register: RegisterRange; readonly lane: number }
  | { readonly kind: "slot"; readonly slot: number };

export interface Saves {
  readonly scalars: readonly { readonly register: RegisterRange; readonly home: Home }[];
  readonly wholeWave: readonly { readonly register: RegisterRange; readonly slot: number }[];
  /** The VGPRs that were taken to hold SGPRs. */
  readonly newLaneRegisters: readonly RegisterRange[];
}

/** A chain function need not keep even the inactive lanes of v0 to v7. */
const CHAIN_SCRATCH_VGPRS = 8;

function lanesInUse(fn: MachineFunction, { register }: RegisterRange): number {
  return instructionsOf(fn).reduce((count, { mir }) => {
    const isInRegister = mir?.opcode === "SI_SPILL_S32_TO_VGPR" && operandAt(mir, 0, "register").register === register;
    return isInRegister ? Math.max(count, numberAt(mir, 2) + 1) : count;
  }, 0);
}

function savesInactiveLanes(fn: MachineFunction, { register }: RegisterRange): boolean {
  if (fn.kind !== "chain") return !isEntryPoint(fn);
  return register >= CHAIN_SCRATCH_VGPRS && !fn.mir?.hasInitWholeWave && instructionsOf(fn).some(leavesFunction);
}

/** An SGPR goes to a free SGPR if one outlives every call, else to a lane, else to memory. Slots go into `objects`. */
export function planSaves(
  fn: MachineFunction,
  scalars: readonly RegisterRange[],
  reserved: RegisterSet,
  objects: FrameObject[],
  builder: MirBuilder,
): Saves {
  const budget = budgetOf(fn, builder.target);
  const preservedSgprs = calleeSaved(fn, builder.target) & setOf(SGPRS);
  let taken = usedIn(fn, builder) | reserved | preservedSgprs | setOf(...fn.blocks[0].liveIns);
  const take = (bank: RegisterRange): RegisterRange | undefined => {
    const register = firstFree(taken, bank);
    taken |= setOf(register);
    return register;
  };
  const newLaneRegisters: RegisterRange[] = [];
  let laneRegister = fn.mir?.laneRegisters.at(-1);
  let lane = laneRegister ? lanesInUse(fn, laneRegister) : fn.waveSize;
  const findHome = (): Home => {
    const register = take(budget.sgprs);
    if (register) return { kind: "sgpr", register };
    if (lane >= fn.waveSize) {
      laneRegister = take(budget.vgprs);
      if (laneRegister) newLaneRegisters.push(laneRegister);
      lane = 0;
    }
    if (laneRegister) return { kind: "lane", register: laneRegister, lane: lane++ };
    return { kind: "slot", slot: addSlot(objects, "spill-slot") };
  };
  const homes = scalars.map((register) => ({ register, home: findHome() }));
  const wholeWave = [...(fn.mir?.wholeWaveRegisters ?? []).flatMap(partsOf), ...newLaneRegisters]
    .filter((register) => savesInactiveLanes(fn, register))
    .map((register) => ({ register, slot: addSlot(objects, "spill-slot") }));
  return { scalars: homes, wholeWave, newLaneRegisters };
}
