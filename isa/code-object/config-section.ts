// With no OS, and for Mesa, LLVM describes functions only in `.AMDGPU.config`: as the registers that a driver would set.
import { ByteReader } from "./byte-reader.js";
import type { ElfFile } from "./elf.js";
import { ET, SHT } from "./elf-constants.js";
import { type Image, rangeAt } from "./image.js";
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

/** What a record says. That of a callable function says nothing. */
type Stage = Omit<ConfiguredEntry, "symbol"> | undefined;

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
function stageOf(registers: Registers): Stage {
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

const isAligned = ({ address }: CodeSymbol): boolean => address % ENTRY_ALIGNMENT === 0;

/** Gives nothing if the two lists do not fit each other. A private function has a record but no symbol. */
function paired(stages: readonly Stage[], functions: readonly CodeSymbol[]): ConfiguredEntry[] | undefined {
  if (functions.length !== stages.length || stages.some((stage, index) => stage && !isAligned(functions[index])))
    return undefined;
  return stages.flatMap((stage, index) => (stage ? { ...stage, symbol: functions[index] } : []));
}

/**
 * Records name no function, so they are paired with them by order. Within one section of the compiler's, that is the
 * order of addresses. Across sections only the symbol table shows it: it lists global names as they are first used,
 * and nothing calls an entry point. If the order is in doubt, there are no entries.
 */
export function configuredEntries(elf: ElfFile, image: Image, symbols: readonly CodeSymbol[]): ConfiguredEntry[] {
  const stages = readRecords(elf).map(stageOf);
  const entries = stages.filter((stage) => stage !== undefined);
  if (entries.length === 0) return [];
  const functions = distinctFunctions(symbols);
  const places = new Map(image.symbols.map(({ name }, index) => [name, index]));
  const byTable = (a: CodeSymbol, b: CodeSymbol): number => (places.get(a.name) ?? 0) - (places.get(b.name) ?? 0);
  const hasTable = elf.sections.some(({ type }) => type === SHT.SYMTAB);
  const mayBeEntry = (each: CodeSymbol): boolean =>
    isAligned(each) && (rangeAt(image.sections, each.address)?.alignment ?? ENTRY_ALIGNMENT) >= ENTRY_ALIGNMENT;

  function inAddressOrder(): ConfiguredEntry[] | undefined {
    if (image.sections.filter(({ executable }) => executable).length > 1) return undefined;
    const found = paired(stages, functions) ?? paired(entries, functions.filter(isAligned));
    // A linker merges sections, and so may have changed the order.
    const global = found?.map(({ symbol }) => symbol).filter(({ isLocal }) => !isLocal) ?? [];
    const isKept = global.every((each, index) => index === 0 || byTable(global[index - 1], each) < 0);
    return elf.header.type === ET.REL || !hasTable || isKept ? found : undefined;
  }

  function inTableOrder(): ConfiguredEntry[] | undefined {
    const sorted = functions.toSorted(byTable);
    const candidates = sorted.filter(mayBeEntry);
    if (!hasTable || candidates.some(({ isLocal }) => isLocal !== candidates[0].isLocal)) return undefined;
    // A function whose address is used may be listed before its turn.
    const used = new Set(image.relocations.map(({ symbol }) => symbol));
    return (
      paired(entries, candidates) ??
      (candidates.some(({ name }) => used.has(name)) ? undefined : paired(stages, sorted))
    );
  }

  return (inAddressOrder() ?? inTableOrder() ?? []).filter(({ symbol }) => symbol.size > 0);
}
