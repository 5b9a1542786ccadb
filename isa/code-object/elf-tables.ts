// The tables inside ELF sections: symbols, relocations and notes.
import { unsupported } from "../errors.js";
import { alignUp, ByteReader, hex } from "./byte-reader.js";
import type { ElfFile, ElfSection } from "./elf.js";
import { ELF_SIZE, PACKED_RELOCATIONS, R_AMDGPU, SHN, SHT } from "./elf-constants.js";

export interface ElfSymbol {
  readonly name: string;
  readonly type: number;
  readonly binding: number;
  readonly visibility: number;
  /** The index of its section, or what it has in place of one. "lds" is a variable that the driver places. */
  readonly section: number | "undefined" | "absolute" | "common" | "lds";
  readonly value: number;
  readonly size: number;
}

export interface ElfRelocation {
  readonly offset: number;
  readonly type: number;
  readonly symbolIndex: number;
  /** Absent in a REL section, where the place holds it. */
  readonly addend?: number;
}

const PSEUDO_SECTIONS: Readonly<Record<number, ElfSymbol["section"]>> = {
  [SHN.UNDEF]: "undefined",
  [SHN.ABS]: "absolute",
  [SHN.COMMON]: "common",
  [SHN.AMDGPU_LDS]: "lds",
};
const VISIBILITY_MASK = 7;
const NOTE_ALIGNMENT = 4;

export const sectionReader = (elf: ElfFile, section: ElfSection): ByteReader =>
  new ByteReader(section.bytes, `${elf.name}: section ${section.name}`);

/** The symbols of the table with this section index. */
export function readSymbols(elf: ElfFile, tableIndex: number): ElfSymbol[] {
  const table = elf.sections[tableIndex];
  const reader = sectionReader(elf, table);
  if (table.link >= elf.sections.length) throw reader.corrupt("it has no string table");
  const names = sectionReader(elf, elf.sections[table.link]);
  const wideIndices = elf.sections.find(({ type, link }) => type === SHT.SYMTAB_SHNDX && link === tableIndex);

  return Array.from({ length: Math.floor(table.bytes.length / ELF_SIZE.symbol) }, (_, index) => {
    const name = names.stringAt(reader.u32());
    const info = reader.u8();
    const visibility = reader.u8() & VISIBILITY_MASK;
    const shortIndex = reader.u16();
    if (shortIndex >= SHN.LORESERVE && shortIndex !== SHN.XINDEX && !(shortIndex in PSEUDO_SECTIONS)) {
      throw unsupported(
        `${elf.name}: symbol ${name} is in the special section ${hex(shortIndex)}, which is not supported`,
      );
    }
    const section =
      shortIndex === SHN.XINDEX && wideIndices
        ? new ByteReader(wideIndices.bytes, reader.what, index * 4).u32()
        : (PSEUDO_SECTIONS[shortIndex] ?? shortIndex);
    if (typeof section === "number" && section >= elf.sections.length && elf.header.sectionsOffset !== 0) {
      throw reader.corrupt(`symbol ${name} is in section ${section}, which does not exist`);
    }
    return { name, type: info & 0xf, binding: info >> 4, visibility, section, value: reader.i64(), size: reader.u64() };
  });
}

export function relocationTables(elf: ElfFile): ElfSection[] {
  const packing = PACKED_RELOCATIONS.find((kind) => elf.sections.some(({ type }) => type === SHT[kind]));
  if (packing) {
    const flag = packing === "CREL" ? "--crel" : "--pack-dyn-relocs";
    throw unsupported(`${elf.name}: packed relocations (SHT_${packing}) are not supported; build without ${flag}`);
  }
  return elf.sections.filter(({ type }) => type === SHT.REL || type === SHT.RELA);
}

/** The entries of a table, without those that do nothing. */
export function readRelocations(elf: ElfFile, section: ElfSection): ElfRelocation[] {
  const reader = sectionReader(elf, section);
  const relocations: ElfRelocation[] = [];
  while (!reader.atEnd) {
    const [offset, type, symbolIndex] = [reader.u64(), reader.u32(), reader.u32()];
    const addend = section.type === SHT.RELA ? reader.i64() : undefined;
    if (type === R_AMDGPU.NONE) continue;
    // The result of the first would be the addend of the second.
    if (offset === relocations.at(-1)?.offset) {
      throw unsupported(`${reader.what} has composed relocations at ${hex(offset)}, which are not supported`);
    }
    relocations.push({ offset, type, symbolIndex, addend });
  }
  return relocations;
}

/** The contents of every note of one kind. A linker keeps the note of each object that it joins. */
export function readNotes(elf: ElfFile, kind: { owner: string; type: number }): Uint8Array[] {
  const found: Uint8Array[] = [];
  for (const section of elf.sections.filter(({ type }) => type === SHT.NOTE)) {
    const reader = sectionReader(elf, section);
    const padded = (size: number): Uint8Array => {
      const bytes = reader.take(size);
      reader.offset = alignUp(reader.offset, section.alignment === 8 ? 8 : NOTE_ALIGNMENT);
      return bytes;
    };
    while (!reader.atEnd) {
      const [ownerSize, size, type] = [reader.u32(), reader.u32(), reader.u32()];
      const owner = new TextDecoder().decode(padded(ownerSize));
      const contents = padded(size);
      if (type === kind.type && owner === `${kind.owner}\0`) found.push(contents);
    }
  }
  return found;
}
