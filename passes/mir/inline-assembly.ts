import { badInput, unsupported, type WavesanError } from "../../isa/errors.js";
import { registerName } from "../../isa/registers.js";
import { traitsOf } from "../../isa/semantics/traits/index.js";
import type { MachineInstruction } from "../ir/instruction.js";
import type { MirInstruction, MirOperand } from "../ir/mir.js";
import { unquoteName } from "../llvm-ir/text.js";
import { orFailure } from "../located.js";
import type { MirBuilder } from "./builder.js";
import { operandAt } from "./operands.js";

const FIRST_GROUP = 2;
/** Such as `regdef:VGPR_32` or `reguse tiedto:$0`, in MIR from after LLVM 22. */
const GROUP_NAME = /^(reguse|regdef|clobber|imm|mem|func)\b/;
const PLACEHOLDER = /\$(?:(\$)|(\d+)|\{(\d+)(?::\w)?\})/g;

function changesFlow(mnemonic: string): boolean {
  const { branches, jumpsToRegister, calls, readsProgramCounter } = traitsOf({ mnemonic });
  return branches || jumpsToRegister || calls || readsProgramCounter;
}

const isGroupName = (operand: MirOperand): boolean => operand.kind === "text" && GROUP_NAME.test(operand.text);

/** The operands come in groups. Each starts with a name, or with a number whose bits 3 to 15 say how many follow. */
function groupLeaders({ operands }: MirInstruction): MirOperand[] {
  if (operands.some(isGroupName)) return operands.filter((_, at) => at > 0 && isGroupName(operands[at - 1]));
  const leaders: MirOperand[] = [];
  for (let at = FIRST_GROUP, flag = operands[at]; flag?.kind === "immediate"; flag = operands[at]) {
    leaders.push(operands[at + 1]);
    at += 1 + Number(BigInt.asUintN(13, flag.value >> 3n));
  }
  return leaders;
}

function spell(operand: MirOperand | undefined): string {
  if (operand?.kind === "immediate") return String(operand.value);
  if (operand?.kind !== "register") throw unsupported("inline assembly takes only registers and numbers as operands");
  const half = operand.half ? `.${operand.half[0]}` : "";
  return registerName(operand.file, operand.register, operand.count) + half;
}

/** For each line inside an `INLINEASM`, its instruction or why it is none. */
export function inlinedLines(mir: MirInstruction, builder: MirBuilder): (MachineInstruction | WavesanError)[] {
  const { text: quoted } = operandAt(mir, 0, "text");
  if (!quoted.startsWith("&")) throw badInput("INLINEASM must start with its text");
  const leaders = groupLeaders(mir);
  const lines = unquoteName(quoted.slice(1))
    .split("\n")
    .map((line) => line.replace(/(;|\/\/).*/, "").trim())
    .filter(Boolean);
  const read = (line: string): MachineInstruction => {
    const text = line.replace(PLACEHOLDER, (_, dollar, bare, braced) => dollar ?? spell(leaders[bare ?? braced]));
    const [opcode] = text.split(/\s/);
    if (!builder.isa.hasMnemonic(opcode) || changesFlow(opcode)) {
      throw unsupported(`inline assembly may hold only instructions that do not jump, not "${text}"`);
    }
    return { ...builder.fromText(text), isInlineAssembly: true };
  };
  return lines.map((line) => orFailure(() => read(line)));
}
