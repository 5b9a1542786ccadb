// Registers that are set aside for code that has yet to be written.

import { produce } from "immer";
import type { RegisterRange } from "../../isa/registers.js";
import type { MachineInstruction } from "../ir/instruction.js";
import { instructionsOf, type MachineFunction } from "../ir/module.js";
import type { MirBuilder } from "../mir/builder.js";
import { registerOperands } from "../mir/operands.js";
import { isAgpr, mirName } from "../mir/registers.js";
import { RETURN_ADDRESS } from "../registers/conventions.js";
import { meets, type RegisterSet, setOf } from "../registers/set.js";
import {
  agprCopyOf,
  type Bank,
  firstIn,
  firstUnused,
  namedBy,
  numberedScalars,
  preservedBy,
  reservedIn,
  VECTORS,
} from "./registers.js";
import { owesInactiveLanes } from "./traits.js";

/**
 * LLVM takes the lowest unused register, even one that the caller counts on and that nothing saves. Since it is never
 * live across a call, one that only calls change serves here instead. `isOwed` tells whether that matters.
 */
function lowered(given: RegisterRange, bank: Bank, isOwed: boolean, fn: MachineFunction, builder: MirBuilder) {
  const unused = firstUnused(bank, fn, builder);
  const lowest = unused && unused.register < given.register ? unused : given;
  const preserved = preservedBy(fn, builder.target);
  if (!isOwed || !meets(preserved, lowest)) return lowest;
  return firstIn(bank, namedBy(fn, builder) | reservedIn(fn, builder) | preserved) ?? given;
}

const mayCopyAgpr = ({ mir }: MachineInstruction): boolean =>
  mir !== undefined && /^(SI_SPILL_|COPY$)/.test(mir.opcode) && registerOperands(mir).some(isAgpr);

const owesAgprCopy = (fn: MachineFunction): boolean => owesInactiveLanes(fn) && instructionsOf(fn).some(mayCopyAgpr);

/** The VGPR for copies to AGPRs, if the function will change it and then return. */
export function owedAgprCopy(fn: MachineFunction, builder: MirBuilder): RegisterRange | undefined {
  const given = agprCopyOf(fn, builder.target);
  return given && owesAgprCopy(fn) ? lowered(given, VECTORS, true, fn, builder) : undefined;
}

/** Those that LLVM set aside at the top of the budget move down, and the header says where they are. */
export function withLowSpareRegisters(fn: MachineFunction, builder: MirBuilder): MachineFunction {
  const [vector, pair] = [agprCopyOf(fn, builder.target), fn.mir?.longBranchRegisters];
  const agprCopy = vector && lowered(vector, VECTORS, owesAgprCopy(fn), fn, builder);
  const longBranch = pair && lowered(pair, numberedScalars(2), owesInactiveLanes(fn), fn, builder);
  return produce(fn, ({ mir }) => {
    if (!mir) return;
    mir.agprCopy = agprCopy;
    mir.longBranchRegisters = longBranch;
    const keys = { vgprForAGPRCopy: agprCopy, sgprForEXECCopy: mir.execCopy, longBranchReservedReg: longBranch };
    const named = Object.entries(keys).flatMap(([key, register]) => (register ? [[key, mirName(register)]] : []));
    mir.document.machineFunctionInfo = { ...(mir.document.machineFunctionInfo ?? {}), ...Object.fromEntries(named) };
  });
}

/** A callee-saved pair that the function never names, and so can use once it has saved it. */
export function sparePair(fn: MachineFunction, builder: MirBuilder): RegisterSet {
  const taken = namedBy(fn, builder) | reservedIn(fn, builder) | setOf(RETURN_ADDRESS);
  return setOf(firstIn(numberedScalars(2), taken | ~preservedBy(fn, builder.target)));
}
