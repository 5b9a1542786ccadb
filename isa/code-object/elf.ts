// The structure of a 64-bit little-endian ELF file, for host and device alike.
import { badInput } from "../errors.js";
import { ByteReader, hasMagic } from "./byte-reader.js";
import { ELF_MAGIC, ELF_SIZE, ELFCLASS64, ELFDATA2LSB, SHN, SHT } from "./elf-constants.js";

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
  readonly bytes: Uint8Array;
}

export interface ElfFile {
  readonly name: string;
  readonly header: ElfHeader;
  readonly sections: readonly ElfSection[];
  readonly programs: readonly ProgramHeader[];
}

const IDENT_BYTES = 16;

export function readElfHeader(bytes: Uint8Array, name: string): ElfHeader {
  if (!hasMagic(bytes, ELF_MAGIC)) throw badInput(`${name} is not an ELF file`);
  const reader = new ByteReader(bytes, `${name}: the ELF header`);
  const [elfClass, byteOrder, , osAbi, abiVersion] = reader.take(IDENT_BYTES).subarray(ELF_MAGIC.length);
  if (elfClass !== ELFCLASS64 || byteOrder !== ELFDATA2LSB) {
    throw badInput(`${name} is not a 64-bit little-endian ELF file, as AMD GPU code and its hosts are`);
  }
  const type = reader.u16();
  const machine = reader.u16();
  reader.skip(4 + 8); // e_version, e_entry
  const programsOffset = reader.u64();
  const sectionsOffset = reader.u64();
  const flags = reader.u32();
  reader.skip(2 + 2); // e_ehsize, e_phentsize
  const programCount = reader.u16();
  reader.skip(2); // e_shentsize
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
  return { name, header, sections: readSections(bytes, name, header), programs: readPrograms(bytes, name, header) };
}

function readSectionHeader(table: ByteReader) {
  const fields = {
    nameOffset: table.u32(),
    type: table.u32(),
    flags: table.u64(),
    address: table.u64(),
    offset: table.u64(),
    size: table.u64(),
    link: table.u32(),
    info: table.u32(),
    alignment: table.u64(),
  };
  table.skip(8); // sh_entsize
  return fields;
}

function readSections(bytes: Uint8Array, name: string, header: ElfHeader): ElfSection[] {
  if (header.sectionsOffset === 0) return [];
  const table = new ByteReader(bytes, `${name}: the section table`, header.sectionsOffset);
  // Section 0 holds the values that are too large for the ELF header.
  const headers = [readSectionHeader(table)];
  const count = header.sectionCount || headers[0].size;
  const namesIndex = header.namesIndex === SHN.XINDEX ? headers[0].link : header.namesIndex;
  while (headers.length < count) headers.push(readSectionHeader(table));
  if (namesIndex >= headers.length) throw table.corrupt(`its names are in section ${namesIndex}, which does not exist`);

  const contents = headers.map(({ type, offset, size }, index) =>
    type === SHT.NULL || type === SHT.NOBITS
      ? bytes.subarray(0, 0)
      : new ByteReader(bytes, `${name}: section ${index}`, offset).take(size),
  );
  const names = new ByteReader(contents[namesIndex], `${name}: the table of section names`);
  return headers.map((section, index) => ({
    ...section,
    name: namesIndex === SHN.UNDEF ? "" : names.stringAt(section.nameOffset),
    bytes: contents[index],
  }));
}

function readPrograms(bytes: Uint8Array, name: string, header: ElfHeader): ProgramHeader[] {
  return Array.from({ length: header.programCount }, (_, index) => {
    const what = `${name}: segment ${index}`;
    const reader = new ByteReader(bytes, what, header.programsOffset + index * ELF_SIZE.program);
    const type = reader.u32();
    const flags = reader.u32();
    const offset = reader.u64();
    const address = reader.u64();
    reader.skip(8); // p_paddr
    const fileSize = reader.u64();
    const size = reader.u64();
    const contents = new ByteReader(bytes, what, fileSize === 0 ? 0 : offset).take(fileSize);
    return { type, flags, address, size, bytes: contents };
  });
}
