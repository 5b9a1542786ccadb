// The structure of a 64-bit little-endian ELF file, for host and device alike.
import { badInput, unsupported } from "../errors.js";
import { ByteReader, hasMagic } from "./byte-reader.js";
import { expandSection, isCompressed } from "./compressed-sections.js";
import {
  ELF_MAGIC,
  ELF_SIZE,
  ELFCLASS64,
  ELFDATA2LSB,
  EV_CURRENT,
  PN_XNUM,
  PT,
  SHF,
  SHN,
  SHT,
} from "./elf-constants.js";

export interface ElfHeader {
  readonly osAbi: number;
  readonly abiVersion: number;
  readonly type: number;
  readonly machine: number;
  readonly flags: number;
  readonly programsOffset: number;
  readonly programCount: number;
  readonly sectionsOffset: number;
  readonly sectionCount: number;
  readonly namesIndex: number;
}

export interface ElfSection {
  readonly name: string;
  readonly type: number;
  readonly flags: number;
  readonly address: number;
  readonly size: number;
  readonly link: number;
  readonly info: number;
  readonly alignment: number;
  /** Empty for SHT_NOBITS. */
  readonly bytes: Uint8Array;
}

export interface ProgramHeader {
  readonly type: number;
  readonly flags: number;
  readonly address: number;
  readonly size: number;
  readonly alignment: number;
  readonly bytes: Uint8Array;
}

export interface ElfFile {
  readonly name: string;
  readonly header: ElfHeader;
  readonly sections: readonly ElfSection[];
  readonly programs: readonly ProgramHeader[];
}

const IDENT_BYTES = 16;
const NO_BYTES = new Uint8Array();
const ENTRY_SIZES: Readonly<Record<number, number | undefined>> = {
  [SHT.SYMTAB]: ELF_SIZE.symbol,
  [SHT.DYNSYM]: ELF_SIZE.symbol,
  [SHT.REL]: ELF_SIZE.rel,
  [SHT.RELA]: ELF_SIZE.rela,
};

export function readElfHeader(bytes: Uint8Array, name: string): ElfHeader {
  if (!hasMagic(bytes, ELF_MAGIC)) throw badInput(`${name} is not an ELF file`);
  const reader = new ByteReader(bytes, `${name}: the ELF header`);
  const [elfClass, byteOrder, headerVersion, osAbi, abiVersion] = reader.take(IDENT_BYTES).subarray(ELF_MAGIC.length);
  if (elfClass !== ELFCLASS64 || byteOrder !== ELFDATA2LSB) {
    throw badInput(`${name} is not a 64-bit little-endian ELF file, as AMD GPU code and its hosts are`);
  }
  const type = reader.u16();
  const machine = reader.u16();
  const version = Math.max(headerVersion, reader.u32());
  if (version > EV_CURRENT) throw unsupported(`${name} has ELF version ${version}; only ${EV_CURRENT} is supported`);
  reader.skip(8); // e_entry
  const programsOffset = reader.u64();
  const sectionsOffset = reader.u64();
  const flags = reader.u32();
  reader.skip(2); // e_ehsize
  const programSize = reader.u16();
  const programCount = reader.u16();
  if (programCount > 0) checkEntrySize(`${name}: the segment table`, programSize, ELF_SIZE.program);
  const sectionSize = reader.u16();
  if (sectionsOffset > 0) checkEntrySize(`${name}: the section table`, sectionSize, ELF_SIZE.section);
  const sectionCount = reader.u16();
  const namesIndex = reader.u16();
  return {
    osAbi,
    abiVersion,
    type,
    machine,
    flags,
    programsOffset,
    programCount,
    sectionsOffset,
    sectionCount,
    namesIndex,
  };
}

export function readElf(bytes: Uint8Array, name: string): ElfFile {
  const header = readElfHeader(bytes, name);
  const sections = readSections(bytes, name, header);
  const count = header.programCount === PN_XNUM && sections.length > 0 ? sections[0].info : header.programCount;
  return { name, header, sections, programs: readPrograms(bytes, name, header.programsOffset, count) };
}

/** ELF lets a table's records grow, but no version has done so. A size of 0 says nothing. */
export function checkEntrySize(what: string, size: number, expected = size): void {
  if (size === 0 || size === expected) return;
  throw unsupported(`${what} has entries of ${size} bytes; only those of ${expected} bytes are supported`);
}

function readSectionHeader(table: ByteReader) {
  return {
    nameOffset: table.u32(),
    type: table.u32(),
    flags: table.u64(),
    address: table.u64(),
    offset: table.u64(),
    size: table.u64(),
    link: table.u32(),
    info: table.u32(),
    alignment: table.u64(),
    entrySize: table.u64(),
  };
}

/** Debug information, which may be large or broken, is expanded only when a line is needed. */
const isExpandedAtOnce = ({ type, flags }: Pick<ElfSection, "type" | "flags">): boolean =>
  isCompressed({ flags }) && (type !== SHT.PROGBITS || (flags & SHF.ALLOC) !== 0);

function readSections(bytes: Uint8Array, name: string, header: ElfHeader): ElfSection[] {
  if (header.sectionsOffset === 0) return [];
  const table = new ByteReader(bytes, `${name}: the section table`, header.sectionsOffset);
  // Section 0 holds the values that are too large for the ELF header.
  const headers = [readSectionHeader(table)];
  const count = header.sectionCount || headers[0].size;
  const namesIndex = header.namesIndex === SHN.XINDEX ? headers[0].link : header.namesIndex;
  while (headers.length < count) headers.push(readSectionHeader(table));
  if (namesIndex >= headers.length) throw table.corrupt(`its names are in section ${namesIndex}, which does not exist`);

  let expandedBytes = 0;
  const sections = headers.map((fields, index) => {
    const { type, offset, size, entrySize } = fields;
    // The other fields of an unused header may hold anything.
    if (type === SHT.NULL) return { ...fields, nameOffset: 0, flags: 0, bytes: NO_BYTES };
    if (type === SHT.NOBITS) return { ...fields, bytes: NO_BYTES };
    const what = `${name}: section ${index}`;
    checkEntrySize(what, entrySize, ENTRY_SIZES[type]);
    const stored = { ...fields, bytes: new ByteReader(bytes, what, offset).take(size) };
    if (!isExpandedAtOnce(stored)) return stored;
    const expanded = expandSection(stored, what, expandedBytes);
    expandedBytes += expanded.size;
    return expanded;
  });
  const names = new ByteReader(sections[namesIndex].bytes, `${name}: the table of section names`);
  return sections.map((section) => ({
    ...section,
    name: namesIndex === SHN.UNDEF ? "" : names.stringAt(section.nameOffset),
  }));
}

function readPrograms(bytes: Uint8Array, name: string, tableOffset: number, count: number): ProgramHeader[] {
  const programs: ProgramHeader[] = [];
  for (let index = 0; index < count; index++) {
    const what = `${name}: segment ${index}`;
    const reader = new ByteReader(bytes, what, tableOffset + index * ELF_SIZE.program);
    const type = reader.u32();
    if (type === PT.NULL) continue;
    const flags = reader.u32();
    const offset = reader.u64();
    const address = reader.u64();
    reader.skip(8); // p_paddr
    const fileSize = reader.u64();
    const size = reader.u64();
    const alignment = reader.u64();
    const contents = new ByteReader(bytes, what, fileSize === 0 ? 0 : offset).take(fileSize);
    programs.push({ type, flags, address, size, alignment, bytes: contents });
  }
  return programs;
}
