// The symbols that the assembler defines itself.
import type { Instruction } from "../instruction.js";
import { AGPR0, SGPR_COUNT } from "../registers.js";
import { constant } from "./expression.js";
import type { SymbolTable } from "./symbols.js";
import { isaVersion } from "./target-id.js";

const NEXT_FREE = {
  vector: { name: ".amdgcn.next_free_vgpr", end: AGPR0 },
  scalar: { name: ".amdgcn.next_free_sgpr", end: SGPR_COUNT },
};
const VERSION_NAMES = [
  [".amdgcn.gfx_generation_number", ".option.machine_version_major"],
  [".amdgcn.gfx_generation_minor", ".option.machine_version_minor"],
  [".amdgcn.gfx_generation_stepping", ".option.machine_version_stepping"],
];

export const isPredefined = (name: string): boolean => /^\.(?:amdgcn|option)\./.test(name);

export function predefineSymbols(symbols: SymbolTable): void {
  for (const [index, number] of isaVersion(symbols.target).entries()) {
    for (const name of VERSION_NAMES[index]) symbols.assign(name, constant(BigInt(number)));
  }
  for (const { name } of Object.values(NEXT_FREE)) symbols.assign(name, constant(0n));
}

/** Raises `.amdgcn.next_free_vgpr` and `.amdgcn.next_free_sgpr` past the registers that an instruction names. */
export function countRegisters(instruction: Instruction, symbols: SymbolTable): void {
  for (const operand of [...Object.values(instruction.operands), ...(instruction.moreAddresses ?? [])]) {
    if (operand?.kind !== "vector" && operand?.kind !== "scalar") continue;
    const { name, end } = NEXT_FREE[operand.kind];
    const nextFree = operand.register + operand.count;
    const counted = symbols.named(name).value?.offset ?? 0n;
    if (operand.register < end && nextFree > counted) symbols.assign(name, constant(BigInt(nextFree)));
  }
  if (instruction.second) countRegisters(instruction.second, symbols);
}
