import { badInput, unsupported } from "../errors.js";
import { alignUp, ByteReader, hex } from "./byte-reader.js";
import type { ElfFile, ElfSection } from "./elf.js";
import { PF, PT, R_AMDGPU, SHT } from "./elf-constants.js";
import { readRelocations, readSymbols, relocationTables } from "./elf-tables.js";
import {
  byAddress,
  type Image,
  isLoaded,
  type PlacedSymbol,
  rangeAt,
  readerAt,
  relocationTarget,
  sectionAt,
} from "./image.js";
import { checkSize, MAX_IMAGE_BYTES } from "./limits.js";
import { addendOf, usesGot } from "./relocations.js";
import type { Relocation, Section, Segment } from "./types.js";

/** The image of a shared object: its PT_LOAD segments and its dynamic relocations. */
export function linkedImage(elf: ElfFile): Image {
  const segments = loadSegments(elf);
  const dynamicSymbols = symbolsOfType(elf, SHT.DYNSYM);
  const allSymbols = symbolsOfType(elf, SHT.SYMTAB);
  return {
    segments,
    sections: loadedSections(elf, segments),
    // Stripping may take any symbol from the full table, but leaves the dynamic ones.
    symbols: [...allSymbols, ...missingFrom(allSymbols, dynamicSymbols)],
    relocations: dynamicRelocations(elf, segments, dynamicSymbols),
  };
}

function missingFrom(known: readonly PlacedSymbol[], others: readonly PlacedSymbol[]): PlacedSymbol[] {
  const names = new Set(known.map(({ name }) => name));
  return others.filter(({ name }) => !names.has(name));
}

function loadSegments(elf: ElfFile): Segment[] {
  const programs = elf.programs.filter(({ type, size }) => type === PT.LOAD && size > 0).sort(byAddress);
  let end = 0;
  return programs.map(({ address, size, bytes, flags }) => {
    const what = `${elf.name}: the segment at ${hex(address)}`;
    if (address < end) throw badInput(`${what} overlaps the one before it`);
    if (bytes.length > size) throw badInput(`${what} is larger in the file than in memory`);
    end = address + size;
    checkSize(`${elf.name}: the loaded image`, end, MAX_IMAGE_BYTES);
    const writable = (flags & PF.W) !== 0;
    return { address, size, bytes: new Uint8Array(bytes), writable, executable: (flags & PF.X) !== 0 };
  });
}

/** Each section views its segment's bytes, so that it sees relocations too. */
function loadedSections(elf: ElfFile, segments: readonly Segment[]): Section[] {
  const sections = elf.sections.filter(isLoaded).flatMap((section) => {
    const segment = rangeAt(segments, section.address);
    if (!segment || section.size === 0) return [];
    const start = section.address - segment.address;
    if (start + section.size > segment.size)
      throw badInput(`${elf.name}: section ${section.name} overruns its segment`);
    return [sectionAt({ ...section, bytes: segment.bytes.subarray(start, start + section.bytes.length) })];
  });
  return sections.sort(byAddress);
}

function symbolsOfType(elf: ElfFile, tableType: number): PlacedSymbol[] {
  const index = elf.sections.findIndex(({ type }) => type === tableType);
  if (index < 0) return [];
  return readSymbols(elf, index).map((symbol) => {
    const isDefined = typeof symbol.section === "number" || symbol.section === "absolute";
    return { ...symbol, address: isDefined ? symbol.value : undefined };
  });
}

function dynamicRelocations(elf: ElfFile, segments: readonly Segment[], symbols: PlacedSymbol[]): Relocation[] {
  // The other tables come from --emit-relocs, and the linker has applied them. The ABI gives .rela.dyn no SHF_ALLOC.
  const isDynamic = (table: ElfSection): boolean =>
    isLoaded(table) || elf.header.sectionsOffset === 0 || elf.sections[table.link]?.type === SHT.DYNSYM;
  const tables = relocationTables(elf).filter(isDynamic);
  const entries = tables.flatMap((table) => readRelocations(elf, table));
  return entries.map((entry) => {
    const { offset: address, type } = entry;
    const addend = addendOf(entry, readerAt(segments, address, `${elf.name}: a dynamic relocation`));
    if (usesGot(type)) throw badInput(`${elf.name}: a dynamic relocation has type ${type}, which is only for linkers`);
    if (type === R_AMDGPU.RELATIVE64) return { address, type, addend, symbol: "", symbolAddress: 0, isAbsolute: false };
    return { address, type, addend, ...relocationTarget(elf, symbols, entry.symbolIndex) };
  });
}

const POINTER_BYTES = 8;
const LITERAL_BYTES = 4;

/** An executable has no relocations for its pointers, so it can move only if nothing in it looks like one. */
export function checkMovable(name: string, { sections }: Image): void {
  for (const { name: sectionName, address, bytes, executable } of sections.filter(
    ({ type }) => type === SHT.PROGBITS,
  )) {
    const width = executable ? LITERAL_BYTES : POINTER_BYTES;
    const reader = new ByteReader(bytes, name, alignUp(address, width) - address);
    while (reader.offset + width <= bytes.length) {
      if (!rangeAt(sections, reader.unsigned(width))) continue;
      throw unsupported(
        `${name} is an executable (ET_EXEC) with a fixed address in ${sectionName}, so it cannot run; link with -shared`,
      );
    }
  }
}
