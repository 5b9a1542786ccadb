// Frame code is written as lines of MIR, so that it reads like the output.

import type { MachineInstruction } from "../ir/instruction.js";
import type { MirOperand } from "../ir/mir.js";
import type { MirBuilder } from "../mir/builder.js";
import { parseInstruction } from "../mir/parse-instruction.js";
import { printOperand } from "../mir/print-instruction.js";
import { mirName, type NamedRegister } from "../mir/registers.js";

/** What LLVM writes for a register that was never chosen, such as `$sp_reg`. */
type Placeholder = Extract<MirOperand, { kind: "text" }>;
export type FrameRegister = NamedRegister | Placeholder;
export type Word = NamedRegister | MirOperand | string | number | bigint;

export const SETS_SCC = "implicit-def $scc";
export const SPOILS_SCC = "implicit-def dead $scc";
export const USES_EXEC = "implicit $exec";
export const SAVES_EXEC = `implicit-def $exec, ${SPOILS_SCC}, ${USES_EXEC}`;

export const placeholder = (text: string): Placeholder => ({ kind: "text", text });
export const NO_REGISTER = placeholder("$noreg");
export const isRegister = (register: FrameRegister | undefined): register is NamedRegister =>
  register !== undefined && "file" in register;
export const killed = (isKill: boolean): string => (isKill ? "killed " : "");

function spell(word: Word): string {
  if (typeof word !== "object") return String(word);
  return "file" in word ? mirName(word) : printOperand(word);
}

/** A template for MIR. A register goes in by its name alone, without the flags that it may have as an operand. */
export const line = (texts: TemplateStringsArray, ...words: Word[]): string =>
  texts.reduce((all, text, at) => all + spell(words[at - 1]) + text);

/** `origin` is the instruction of the input that the new one serves. */
export function instructionFrom(text: string, builder: MirBuilder, origin?: MachineInstruction): MachineInstruction {
  const { mir, memory } = parseInstruction(text, origin?.mir?.isBundled);
  return builder.fromMir(mir, { memory, file: origin?.file, line: origin?.line });
}
