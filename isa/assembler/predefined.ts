// The symbols that the assembler defines itself.
import { ELFOSABI } from "../code-object/elf-constants.js";
import { VERSION_SYMBOLS } from "../encoding/syntax/immediates.js";
import type { Instruction } from "../instruction.js";
import { AGPR0, SGPR_COUNT } from "../registers.js";
import { constant } from "./expression.js";
import type { SymbolTable } from "./symbols.js";
import { isaVersion, type TargetId } from "./target-id.js";

const NEXT_FREE = {
  vector: { name: ".amdgcn.next_free_vgpr", end: AGPR0 },
  scalar: { name: ".amdgcn.next_free_sgpr", end: SGPR_COUNT },
};
const GENERATION = ["number", "minor", "stepping"].map((part) => `.amdgcn.gfx_generation_${part}`);
/** HSA code has not had these since code object version 2. Its sources test for them, and then define their own. */
const MACHINE_VERSION = ["major", "minor", "stepping"].map((part) => `.option.machine_version_${part}`);

export const isPredefined = (name: string): boolean => /^\.(?:amdgcn|option)\./.test(name) || VERSION_SYMBOLS.has(name);

export function predefineSymbols(symbols: SymbolTable, { target, osAbi = ELFOSABI.AMDGPU_HSA }: TargetId): void {
  const define = (name: string, value: number): void => symbols.assign(name, constant(BigInt(value)));
  for (const [index, number] of isaVersion(target).entries()) {
    define(GENERATION[index], number);
    if (osAbi !== ELFOSABI.AMDGPU_HSA) define(MACHINE_VERSION[index], number);
  }
  for (const [name, value] of VERSION_SYMBOLS) define(name, value);
  for (const { name } of Object.values(NEXT_FREE)) define(name, 0);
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
