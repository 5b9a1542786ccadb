import type { Flow } from "../ir/instruction.js";
import type { MirInstruction } from "../ir/mir.js";

const CALL = /^(SI_CALL|S_SWAPPC_B64|S_CALL_B64)$/;
const TAIL_CALL = /^(SI_TCRETURN|SI_CS_CHAIN_TC|S_SETPC_B64$)/;
const RETURN = /^(SI_RETURN|SI_RETURN_TO_EPILOG|SI_WHOLE_WAVE_FUNC_RETURN|S_SETPC_B64_return)$/;

export function flowOfMir({ opcode, operands }: MirInstruction): Flow | undefined {
  if (opcode.startsWith("S_ENDPGM")) return { kind: "end" };
  if (RETURN.test(opcode)) return { kind: "return" };
  const callee = operands.find((operand) => operand.kind === "symbol")?.name;
  if (CALL.test(opcode)) return { kind: "call", callee };
  if (TAIL_CALL.test(opcode)) return { kind: "tail-call", callee };
  const target = operands.find((operand) => operand.kind === "block")?.label;
  return target === undefined ? undefined : { kind: "branch", target, isConditional: opcode !== "S_BRANCH" };
}
