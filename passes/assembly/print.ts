import type { InstructionSet } from "../../isa/encoding/instruction-set.js";
import type { MachineInstruction, SymbolReference } from "../ir/instruction.js";
import type { MachineFunction } from "../ir/module.js";
import { pcAddends } from "./pc-relative.js";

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

export function instructionText(
  { real, text, flow, symbol }: MachineInstruction,
  isa: InstructionSet,
  spelling = AS_READ,
  addend = 0,
): string | undefined {
  if (!real) return text;
  if (symbol) {
    const offset = symbol.offset + addend;
    const literal = spelling.constant(symbol) ?? withOffset(`${symbolText(symbol.name)}@${symbol.relocation}`, offset);
    return isa.print(real, { literal: String(literal) });
  }
  return text ?? isa.print(real, { branchTarget: flow?.kind === "branch" ? spelling.label(flow.target) : undefined });
}

export const indented = (text: string): string => (text.endsWith(":") ? text : `\t${text}`);

/** The lines of each block's instructions. */
export function blockTexts({ blocks }: MachineFunction, isa: InstructionSet, spelling = AS_READ): string[][] {
  const addends = pcAddends(blocks);
  return blocks.map(({ instructions }) =>
    instructions.flatMap((each) => instructionText(each, isa, spelling, addends.get(each)) ?? []).map(indented),
  );
}
