import { castDraft, produce } from "immer";
import type { MachineInstruction } from "./instruction.js";
import type { MachineFunction, MachineModule } from "./module.js";

// Whatever an edit leaves alone keeps its identity, so `before === after` tells that nothing changed.

export function mapFunctions(module: MachineModule, edit: (fn: MachineFunction) => MachineFunction): MachineModule {
  return produce(module, (draft) => {
    for (const [index, fn] of module.functions.entries()) draft.functions[index] = castDraft(edit(fn));
  });
}

/** Where an instruction is: `fn.blocks[block].instructions[index]`. */
export interface Position {
  readonly block: number;
  readonly index: number;
}

/** Gives what takes an instruction's place, which may include the instruction, or `undefined` to keep it. */
export type Rewrite = (instruction: MachineInstruction, at: Position) => readonly MachineInstruction[] | undefined;

export function rewriteInstructions(fn: MachineFunction, rewrite: Rewrite): MachineFunction {
  return withInstructions(
    fn,
    fn.blocks.map(({ instructions }, block) =>
      instructions.flatMap((instruction, index) => rewrite(instruction, { block, index }) ?? instruction),
    ),
  );
}

/** Replaces the instructions of every block. */
export function withInstructions(
  fn: MachineFunction,
  byBlock: readonly (readonly MachineInstruction[])[],
): MachineFunction {
  return produce(fn, (draft) => {
    for (const [block, after] of byBlock.entries()) {
      const before = fn.blocks[block].instructions;
      const isSame = before.length === after.length && before.every((instruction, at) => instruction === after[at]);
      if (!isSame) draft.blocks[block].instructions = castDraft(after);
    }
  });
}
