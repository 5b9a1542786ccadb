// Turns frame indices and spills into real code. As in LLVM, each block is walked from its end, so that what is live is
// known at every step, and the new code is walked in its turn.

import type { MachineInstruction } from "../../ir/instruction.js";
import { atInstruction } from "../../located.js";
import { checkOperandCount } from "../../mir/encode.js";
import { explicitOperands, immediate, operandAt } from "../../mir/operands.js";
import type { RegisterSet } from "../../registers/set.js";
import { NO_REGISTER } from "../code.js";
import { liveBefore } from "../liveness.js";
import { type Address, addressOf, type Plan, Site } from "../site.js";
import { BLOCK_SPILL, lowerBlockSpill } from "../spills/blocks.js";
import { lowerSpill } from "../spills/index.js";
import { spillOf } from "../spills/pseudos.js";
import { resolveBuffer } from "./buffer.js";
import { resolveFlat } from "./flat.js";
import { mirOf, setOperand } from "./operands.js";
import { foldIntoScalarAdd, SCALAR_ADD } from "./scalar-add.js";
import { foldIntoVectorAdd, VECTOR_ADD } from "./vector-add.js";

const firstIndexOf = ({ mir }: MachineInstruction): number =>
  mir?.operands.findIndex(({ kind }) => kind === "frame") ?? -1;

function foldIntoAdd(site: Site, at: number, address: Address): boolean {
  const { opcode } = mirOf(site);
  if (VECTOR_ADD.test(opcode)) return foldIntoVectorAdd(site, at, address);
  return SCALAR_ADD.test(opcode) && foldIntoScalarAdd(site, at, address);
}

function resolve(site: Site, subject: MachineInstruction, at: number): void {
  const spill = spillOf(subject);
  const mir = mirOf(site);
  const { opcode } = mir;
  const shape = site.builder.opcodeOf(mir);
  if (shape) checkOperandCount(shape, explicitOperands(mir).length);
  const address = addressOf(site.plan, operandAt(mir, at, "frame").id);
  if (spill) lowerSpill(site, spill);
  else if (BLOCK_SPILL.test(opcode)) lowerBlockSpill(site);
  else if (opcode.startsWith("DBG_")) setOperand(site, at, NO_REGISTER);
  else if (opcode === "STACKMAP" || opcode === "PATCHPOINT") setOperand(site, at, immediate(address.offset));
  else if (!foldIntoAdd(site, at, address)) (site.plan.isFlat ? resolveFlat : resolveBuffer)(site, at, address);
}

export function resolveBlock(
  plan: Plan,
  instructions: readonly MachineInstruction[],
  liveOut: RegisterSet,
): MachineInstruction[] {
  const earlier = [...instructions];
  const done: MachineInstruction[] = [];
  const busySlots = new Map<MachineInstruction, number>();
  let live = liveOut;
  for (let subject = earlier.pop(); subject; subject = earlier.pop()) {
    const at = firstIndexOf(subject);
    if (at < 0) {
      done.push(subject);
      busySlots.delete(subject);
      live = liveBefore(subject, live, plan.builder);
      continue;
    }
    const site = new Site(plan, live, { subject, earlier, busySlots });
    atInstruction(subject, resolve.bind(undefined, site, subject, at));
    earlier.push(...site.code, ...(site.subject ? [site.subject] : []), ...site.after);
  }
  return done.reverse();
}
