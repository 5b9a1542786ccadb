// With no OS, and for Mesa, LLVM describes functions only in `.AMDGPU.config`: as the registers that a driver would set.
import { ByteReader } from "./byte-reader.js";
import type { ElfFile } from "./elf.js";
import type { CodeSymbol } from "./types.js";

export const CONFIG_SECTION = ".AMDGPU.config";

/** Registers by their byte addresses. */
export const CONFIG = {
  computeRsrc1: 0xb848,
  computeRsrc2: 0xb84c,
  computeScratch: 0xb860,
  graphicsScratch: 0x286e8,
  pixelRsrc2: 0xb02c,
  /** LLVM's own, and the last of each function. */
  spilledVgprs: 0x8,
} as const;

/** Each stage's PGM_RSRC1 register. */
const STAGES: ReadonlyMap<number, string> = new Map([
  [CONFIG.computeRsrc1, "cs"],
  [0xb028, "ps"],
  [0xb128, "vs"],
  [0xb228, "gs"],
  [0xb328, "es"],
  [0xb428, "hs"],
  [0xb528, "ls"],
]);
const ENTRY_ALIGNMENT = 256;

type Registers = ReadonlyMap<number, number>;

export interface ConfiguredEntry {
  readonly symbol: CodeSymbol;
  readonly stage: string;
  readonly rsrc1: number;
  readonly registers: Registers;
}

/** The registers of each function, in the order in which the functions were compiled. */
function readRecords(elf: ElfFile): Registers[] {
  const bytes = elf.sections.find(({ name }) => name === CONFIG_SECTION)?.bytes ?? new Uint8Array();
  const reader = new ByteReader(bytes, `${elf.name}: section ${CONFIG_SECTION}`);
  const records: Registers[] = [];
  let record = new Map<number, number>();
  while (!reader.atEnd) {
    const register = reader.u32();
    record.set(register, reader.u32());
    if (register !== CONFIG.spilledVgprs) continue;
    records.push(record);
    record = new Map();
  }
  return records;
}

/** A callable function has a record too, as a compute shader with no RSRC2, or with both registers 0. */
function stageOf(registers: Registers): Omit<ConfiguredEntry, "symbol"> | undefined {
  const [[register, rsrc1]] = registers;
  const stage = STAGES.get(register);
  const rsrc2 = registers.get(CONFIG.computeRsrc2);
  const isCallable = stage === "cs" && (rsrc2 === undefined || (rsrc1 === 0 && rsrc2 === 0));
  return stage === undefined || isCallable ? undefined : { stage, rsrc1, registers };
}

/** The functions without their aliases. One with no instructions shares its address with the next. */
function distinctFunctions(symbols: readonly CodeSymbol[]): CodeSymbol[] {
  const sorted = symbols
    .filter(({ kind }) => kind === "function")
    .sort((a, b) => a.address - b.address || a.size - b.size);
  return sorted.filter(({ address, size }, index) => {
    const previous: CodeSymbol | undefined = sorted[index - 1];
    return size === 0 || previous?.address !== address || previous.size !== size;
  });
}

/**
 * Records name no function, so they are paired with them by order. That gives nothing if the order is in doubt: with
 * code in several sections, or where private functions, which have no symbols, leave a choice.
 */
export function configuredEntries(
  elf: ElfFile,
  symbols: readonly CodeSymbol[],
  codeSections: number,
): ConfiguredEntry[] {
  const stages = readRecords(elf).map(stageOf);
  if (stages.length === 0 || codeSections > 1) return [];
  const functions = distinctFunctions(symbols);
  const isAligned = ({ address }: CodeSymbol): boolean => address % ENTRY_ALIGNMENT === 0;
  const isComplete = functions.length === stages.length;
  const named = isComplete ? functions : functions.filter(isAligned);
  const described = isComplete ? stages : stages.filter((stage) => stage !== undefined);
  if (named.length !== described.length || described.some((stage, index) => stage && !isAligned(named[index])))
    return [];
  return described.flatMap((stage, index) =>
    stage && named[index].size > 0 ? { ...stage, symbol: named[index] } : [],
  );
}
