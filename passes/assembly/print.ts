import type { InstructionSet } from "../../isa/encoding/instruction-set.js";
import type { MachineInstruction, SymbolReference } from "../ir/instruction.js";
import type { MachineFunction } from "../ir/module.js";
import { isPcRelative, LITERAL_OFFSET } from "./pc-relative.js";

export const symbolText = (name: string): string => (/^[a-z_.][\w.$]*$/i.test(name) ? name : JSON.stringify(name));

export const withOffset = (text: string, offset: number | bigint): string =>
  Number(offset) === 0 ? text : `${text}${offset > 0 ? "+" : ""}${offset}`;

export interface Spelling {
  /** The label in assembly for that of a block. */
  label(block: string): string;
  /** The number that a symbol stands for, if the linker has no part in it. */
  constant(symbol: SymbolReference): number | undefined;
}

export const AS_READ: Spelling = { label: (block) => block, constant: () => undefined };

/** `pcDistance` is how far the instruction starts after the address that `s_getpc_b64` gave. */
export function instructionText(
  { real, text, flow, symbol }: MachineInstruction,
  isa: InstructionSet,
  spelling = AS_READ,
  pcDistance = 0,
): string | undefined {
  if (!real) return text;
  if (symbol) {
    const offset = symbol.offset + (isPcRelative(symbol) ? pcDistance + LITERAL_OFFSET : 0);
    const literal = spelling.constant(symbol) ?? withOffset(`${symbolText(symbol.name)}@${symbol.relocation}`, offset);
    return isa.print(real, { literal: String(literal) });
  }
  return text ?? isa.print(real, { branchTarget: flow?.kind === "branch" ? spelling.label(flow.target) : undefined });
}

export const indented = (text: string): string => (text.endsWith(":") ? text : `\t${text}`);

/** The lines of each block's instructions. */
export function blockTexts({ blocks }: MachineFunction, isa: InstructionSet, spelling = AS_READ): string[][] {
  let pcDistance = 0;
  return blocks.map(({ instructions }) =>
    instructions.flatMap((instruction) => {
      const text = instructionText(instruction, isa, spelling, pcDistance);
      const { real } = instruction;
      pcDistance = real?.mnemonic === "s_getpc_b64" ? 0 : pcDistance + (real?.size ?? 0);
      return text === undefined ? [] : indented(text);
    }),
  );
}
