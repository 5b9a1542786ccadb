// Does a linker's work for one relocatable object.
import { badInput } from "../errors.js";
import { alignUp, ByteReader } from "./byte-reader.js";
import type { ElfFile, ElfSection } from "./elf.js";
import { R_AMDGPU, SHF, SHT } from "./elf-constants.js";
import { type ElfSymbol, readRelocations, readSymbols, relocationTables } from "./elf-tables.js";
import { functionArraysOf, withArraysGathered } from "./function-arrays.js";
import { type Image, isLoaded, type PlacedSymbol, relocationTarget, sectionAt } from "./image.js";
import { checkSize, MAX_IMAGE_BYTES } from "./limits.js";
import { addendOf, usesGot } from "./relocations.js";
import type { Relocation, Section } from "./types.js";

const GOT_SLOT_BYTES = 8;
/** Hand-written assembly often leaves out the alignment that instructions and scalar loads need. */
const LEAST_ALIGNMENT = 4;

/** Sections, each placed after the one before. */
class Layout {
  readonly sections: Section[] = [];
  private end = 0;

  constructor(private readonly fileName: string) {}

  place(section: Omit<ElfSection, "address" | "link" | "info">): number {
    const address = alignUp(this.end, Math.max(section.alignment, LEAST_ALIGNMENT));
    this.end = address + section.size;
    checkSize(`${this.fileName}: the loaded image`, this.end, MAX_IMAGE_BYTES);
    if (section.size > 0) this.sections.push(sectionAt({ ...section, address, bytes: new Uint8Array(section.bytes) }));
    return address;
  }
}

export function unlinkedImage(elf: ElfFile): Image {
  const layout = new Layout(elf.name);
  const addresses = placeSections(elf, layout);
  const symbols = placeSymbols(elf, addresses, layout);
  const tables = tablesBySection(elf);
  const relocationsOf = (sectionIndex: number, contents: Uint8Array): Relocation[] =>
    (tables.get(sectionIndex) ?? []).flatMap((table) => relocationsIn(table, contents));

  function relocationsIn(table: ElfSection, contents: Uint8Array): Relocation[] {
    const what = `${elf.name}: a relocation in ${table.name}`;
    const entries = readRelocations(elf, table);
    if (entries.some(({ type }) => type === R_AMDGPU.RELATIVE64)) {
      throw badInput(`${what} is R_AMDGPU_RELATIVE64, which only a linked file may have`);
    }
    return entries.map((entry) => ({
      address: (addresses.get(table.info) ?? 0) + entry.offset,
      type: entry.type,
      addend: addendOf(entry, new ByteReader(contents, what, entry.offset)),
      ...relocationTarget(elf, symbols, entry.symbolIndex),
    }));
  }

  const relocations = [...addresses.keys()].flatMap((index) => relocationsOf(index, elf.sections[index].bytes));
  const { sections } = layout;
  return { segments: sections, sections, symbols, relocations: withGot(relocations, layout), relocationsOf };
}

/** The relocation tables of each section, by its index. */
function tablesBySection(elf: ElfFile): Map<number, ElfSection[]> {
  const tables = new Map<number, ElfSection[]>();
  for (const table of relocationTables(elf)) {
    const group = tables.get(table.info) ?? [];
    group.push(table);
    tables.set(table.info, group);
  }
  return tables;
}

/** Code comes first, so that the addresses in the first code section are those that `llvm-objdump` shows. */
function placeSections(elf: ElfFile, layout: Layout): Map<number, number> {
  const rank = ({ flags }: ElfSection): number => (flags & SHF.EXECINSTR ? 0 : flags & SHF.WRITE ? 2 : 1);
  const loaded = numberedSections(elf).sort((a, b) => rank(a) - rank(b));
  return new Map(withArraysGathered(loaded).map((section) => [section.index, layout.place(section)]));
}

const numberedSections = (elf: ElfFile): (ElfSection & { index: number })[] =>
  elf.sections.map((section, index) => ({ ...section, index })).filter(isLoaded);

/** Defines the bounds of the arrays of constructors and destructors, where the file names them. */
function withArrayBounds(elf: ElfFile, symbols: readonly ElfSymbol[]): ElfSymbol[] {
  const bounds = new Map<string, Pick<ElfSymbol, "section" | "value">>();
  for (const { startSymbol, endSymbol, parts } of functionArraysOf(numberedSections(elf))) {
    const last = parts[parts.length - 1];
    bounds.set(startSymbol, { section: parts[0].index, value: 0 });
    bounds.set(endSymbol, { section: last.index, value: last.size });
  }
  return symbols.map((each) => (each.section === "undefined" ? { ...each, ...bounds.get(each.name) } : each));
}

function placeSymbols(elf: ElfFile, addresses: ReadonlyMap<number, number>, layout: Layout): PlacedSymbol[] {
  const tableIndex = elf.sections.findIndex(({ type }) => type === SHT.SYMTAB);
  if (tableIndex < 0) return [];
  return withArrayBounds(elf, readSymbols(elf, tableIndex)).map((symbol) => {
    const { section, value, size } = symbol;
    if (typeof section === "number") return { ...symbol, address: (addresses.get(section) ?? 0) + value };
    if (section === "absolute") return { ...symbol, address: value };
    if (section !== "common") return symbol;
    // The value of a common symbol is its alignment.
    const zeros = { name: ".bss", type: SHT.NOBITS, flags: SHF.ALLOC | SHF.WRITE, bytes: new Uint8Array() };
    return { ...symbol, address: layout.place({ ...zeros, size, alignment: value }) };
  });
}

/** Gives each symbol that is reached through the global offset table a slot, and a relocation that fills it. */
function withGot(relocations: readonly Relocation[], layout: Layout): Relocation[] {
  const keyOf = ({ symbol, symbolAddress }: Relocation): string => `${symbol}@${symbolAddress}`;
  const users = new Map(relocations.filter(({ type }) => usesGot(type)).map((user) => [keyOf(user), user]));
  if (users.size === 0) return [...relocations];

  const size = users.size * GOT_SLOT_BYTES;
  const table = { name: ".got", type: SHT.PROGBITS, flags: SHF.ALLOC, size, alignment: GOT_SLOT_BYTES };
  const start = layout.place({ ...table, bytes: new Uint8Array(size) });
  const slots = new Map<string, Relocation>();
  for (const [key, user] of users) {
    slots.set(key, { ...user, address: start + slots.size * GOT_SLOT_BYTES, type: R_AMDGPU.ABS64, addend: 0 });
  }
  const redirected = relocations.map((relocation) =>
    usesGot(relocation.type) ? { ...relocation, gotSlot: slots.get(keyOf(relocation))?.address } : relocation,
  );
  return [...redirected, ...slots.values()];
}
