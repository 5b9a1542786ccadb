// The pseudos that leave a function.

import type { MachineInstruction } from "../ir/instruction.js";
import type { MirInstruction } from "../ir/mir.js";
import type { MirBuilder } from "../mir/builder.js";
import { implicitOperands, pick, use } from "../mir/operands.js";
import { RETURN_ADDRESS } from "../registers/conventions.js";

/** A chain call starts with the operands of a tail call: its target, its callee and an adjustment of the stack. */
const TAIL_CALL_OPERANDS = 3;

export function returnToCaller(mir: MirInstruction, builder: MirBuilder): MachineInstruction[] {
  return [builder.make("S_SETPC_B64_return", use(RETURN_ADDRESS, "undef"), ...implicitOperands(mir))];
}

function tailCallWithout(count: number, mir: MirInstruction, builder: MirBuilder): MachineInstruction {
  const operands = mir.operands.toSpliced(TAIL_CALL_OPERANDS, count);
  return builder.fromMir({ ...mir, opcode: "SI_TCRETURN_CHAIN", operands });
}

export function jumpToChain(mir: MirInstruction, builder: MirBuilder): MachineInstruction[] {
  const [mask] = pick(mir, 3);
  return [builder.make(`S_MOV_${builder.maskType}`, builder.exec, mask), tailCallWithout(1, mir, builder)];
}

/** If the wave is refused the VGPRs that the callee needs, it goes to the fallback, with the fallback's mask. */
export function jumpToChainWithVgprs(mir: MirInstruction, builder: MirBuilder): MachineInstruction[] {
  const [target, mask, vgprs, fallbackMask, fallback] = pick(mir, 0, 3, 4, 5, 6);
  return [
    builder.make("S_ALLOC_VGPR", vgprs),
    builder.make("S_CSELECT_B64", target, target, fallback),
    builder.make(`S_CSELECT_${builder.maskType}`, builder.exec, mask, fallbackMask),
    tailCallWithout(4, mir, builder),
  ];
}
