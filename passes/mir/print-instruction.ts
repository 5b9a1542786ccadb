import { SCRATCH_SYMBOLS } from "../../isa/code-object/elf-constants.js";
import type { MemoryOperand } from "../ir/instruction.js";
import type { MirInstruction, MirOperand } from "../ir/mir.js";
import { quoteName } from "../llvm-ir/text.js";
import { mirName } from "./registers.js";

export const frameName = (id: number): string => (id < 0 ? `%fixed-stack.${-1 - id}` : `%stack.${id}`);

/** A definition that stands before the `=` needs no `def`. */
export function printOperand(operand: MirOperand, isResult = false): string {
  switch (operand.kind) {
    case "register": {
      const { isDefinition, isImplicit, flags, suffix = "" } = operand;
      const explicitRole = isDefinition && !isResult ? ["def"] : [];
      const role = isImplicit ? [isDefinition ? "implicit-def" : "implicit"] : explicitRole;
      return [...role, ...flags, mirName(operand) + suffix].join(" ");
    }
    case "immediate":
      return String(operand.value);
    case "frame":
      return frameName(operand.id);
    case "block":
      return `%${operand.label}`;
    case "symbol": {
      // The driver defines these, so the IR has no global for them.
      if (SCRATCH_SYMBOLS.includes(operand.name)) return `&${operand.name}`;
      const flag = operand.targetFlag ? `target-flags(${operand.targetFlag}) ` : "";
      const offset = operand.offset ? ` ${operand.offset < 0 ? "-" : "+"} ${Math.abs(operand.offset)}` : "";
      return `${flag}@${quoteName(operand.name)}${offset}`;
    }
    case "text":
      return operand.text;
  }
}

const standsFirst = (operand: MirOperand): boolean =>
  operand.kind === "register"
    ? operand.isDefinition && !operand.isImplicit
    : operand.kind === "text" && !!operand.isResult;

export function printInstruction(mir: MirInstruction, memory: readonly MemoryOperand[] = []): string {
  const firstSource = mir.operands.findIndex((each) => !standsFirst(each));
  const resultCount = firstSource < 0 ? mir.operands.length : firstSource;
  const printed = mir.operands.map((operand, index) => printOperand(operand, index < resultCount));
  return [
    resultCount > 0 && `${printed.slice(0, resultCount).join(", ")} =`,
    ...mir.flags,
    mir.opcode,
    [...printed.slice(resultCount), ...mir.annotations].join(", "),
    memory.length > 0 && `:: ${memory.map(({ text }) => text).join(", ")}`,
  ]
    .filter(Boolean)
    .join(" ");
}
