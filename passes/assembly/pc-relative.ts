import { traitsOf } from "../../isa/semantics/traits/index.js";
import { rewriteInstructions } from "../ir/edit.js";
import type { MachineInstruction, SymbolReference } from "../ir/instruction.js";
import type { Block, MachineFunction } from "../ir/module.js";
import type { MirBuilder } from "../mir/builder.js";

// A relocation such as `rel32@lo` measures from the literal that it fills, but the sum starts from the address that
// `s_getpc_b64` gave. Assembly makes up the difference with an addend, which changes when code comes between the two.

/** Where the literal lies in a scalar instruction. */
export const LITERAL_OFFSET = 4;

export const isPcRelative = ({ relocation }: SymbolReference): boolean => !relocation.startsWith("abs");

/** The addend that makes up the difference, for each instruction that needs one. */
export function pcAddends(blocks: readonly Block[]): Map<MachineInstruction, number> {
  const addends = new Map<MachineInstruction, number>();
  let distance = 0;
  for (const instruction of blocks.flatMap((block) => block.instructions)) {
    const { real, symbol } = instruction;
    if (symbol && isPcRelative(symbol)) addends.set(instruction, distance + LITERAL_OFFSET);
    distance = real && traitsOf(real).readsProgramCounter ? 0 : distance + (real?.size ?? 0);
  }
  return addends;
}

/** MIR has the addends in its symbols too. `sign` is -1 to take them out after reading, and 1 to put them back. */
export function shiftAddends(fn: MachineFunction, sign: 1 | -1, builder: MirBuilder): MachineFunction {
  const addends = pcAddends(fn.blocks);
  return rewriteInstructions(fn, (instruction) => {
    const { mir } = instruction;
    const addend = addends.get(instruction);
    if (!mir || addend === undefined) return undefined;
    const operands = mir.operands.map((each) =>
      each.kind === "symbol" ? { ...each, offset: each.offset + sign * addend } : each,
    );
    return [builder.change(instruction, mir, { operands })];
  });
}
