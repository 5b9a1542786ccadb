import { withInstructions } from "../ir/edit.js";
import { leavesFunction, type MachineInstruction } from "../ir/instruction.js";
import type { Block, MachineFunction } from "../ir/module.js";
import { isTakenAtItsWord } from "./declared.js";

/** LLVM counts the end of the wave as a return, and a plain `S_SETPC_B64` as a branch. */
function isReturn(instruction: MachineInstruction, fn: MachineFunction): boolean {
  if (instruction.mir?.opcode === "S_SETPC_B64") return !isTakenAtItsWord(fn);
  return instruction.flow?.kind === "end" || leavesFunction(instruction);
}

const isTerminator = ({ flow, mir }: MachineInstruction): boolean =>
  (flow !== undefined && flow.kind !== "call") || (mir?.opcode.endsWith("_term") ?? false);

/** Where an epilogue goes in a block that returns: before the first of the terminators that end it. */
export function exitOf({ instructions }: Block, fn: MachineFunction): number | undefined {
  const last = instructions.findLastIndex(({ mir }) => !mir?.opcode.startsWith("DBG_"));
  if (last < 0 || !isReturn(instructions[last], fn)) return undefined;
  return instructions.slice(0, last).findLastIndex((instruction) => !isTerminator(instruction)) + 1;
}

type Closing = (terminators: readonly MachineInstruction[], block: Block) => readonly MachineInstruction[];

/** Puts code at the start of a function. `closing` gives what takes the place of the terminators of each return. */
export function wrapBody(
  fn: MachineFunction,
  opening: readonly MachineInstruction[],
  closing: Closing,
): MachineFunction {
  const closed = fn.blocks.map((block) => {
    const at = exitOf(block, fn);
    const { instructions } = block;
    return at === undefined ? instructions : [...instructions.slice(0, at), ...closing(instructions.slice(at), block)];
  });
  return withInstructions(fn, closed.with(0, [...opening, ...closed[0]]));
}
