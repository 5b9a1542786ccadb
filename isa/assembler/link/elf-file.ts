import { alignUp } from "../../code-object/byte-reader.js";
import {
  ELF_MAGIC,
  ELF_SIZE,
  ELFCLASS64,
  ELFDATA2LSB,
  EM_AMDGPU,
  ET,
  EV_CURRENT,
  SHF,
  SHT,
} from "../../code-object/elf-constants.js";
import { type Layout, outputSection, type ProgramHeader } from "./layout.js";
import { record, stringTable, u8, u16, u32, u64 } from "./records.js";

export interface Identity {
  readonly osAbi: number;
  readonly abiVersion: number;
  readonly flags: number;
}

const IDENT_PADDING = 7;
const TABLE_ALIGNMENT = 8;

/** Writes a shared object. Sections that are not loaded get their place here, after all the others. */
export function writeElf({ osAbi, abiVersion, flags }: Identity, layout: Layout): Uint8Array {
  const names = stringTable([...layout.sections.map(({ name }) => name), ".shstrtab"]);
  const sections = [...layout.sections, outputSection(".shstrtab", { type: SHT.STRTAB, flags: 0, bytes: names.bytes })];
  let end = 0;
  for (const section of sections) {
    if (!(section.flags & SHF.ALLOC)) section.fileOffset = alignUp(end, Math.min(section.alignment, TABLE_ALIGNMENT));
    end = section.fileOffset + (section.type === SHT.NOBITS ? 0 : section.size);
  }
  const tableOffset = alignUp(end, TABLE_ALIGNMENT);
  const file = new Uint8Array(tableOffset + (1 + sections.length) * ELF_SIZE.section);

  const header = record([
    ...[...Buffer.from(ELF_MAGIC), ELFCLASS64, ELFDATA2LSB, EV_CURRENT, osAbi, abiVersion].map(u8),
    [IDENT_PADDING, 0],
    ...[ET.DYN, EM_AMDGPU].map(u16),
    u32(EV_CURRENT),
    ...[0, ELF_SIZE.header, tableOffset].map(u64),
    u32(flags),
    ...[ELF_SIZE.header, ELF_SIZE.program, layout.programs.length].map(u16),
    ...[ELF_SIZE.section, 1 + sections.length, sections.length].map(u16),
  ]);
  file.set(Buffer.concat([header, ...layout.programs.map(programRecord)]));

  for (const [index, section] of sections.entries()) {
    if (section.bytes) file.set(section.bytes, section.fileOffset);
    for (const part of section.parts) {
      if (part.section.bytes.length > 0) file.set(part.section.bytes, section.fileOffset + part.offset);
    }
    const link = section.link ? 1 + sections.findLastIndex(({ name }) => name === section.link) : 0;
    const entry = record([
      ...[names.offsetOf(section.name), section.type].map(u32),
      ...[section.flags, section.address, section.fileOffset, section.size].map(u64),
      ...[link, section.info ?? 0].map(u32),
      ...[section.alignment, section.entrySize ?? 0].map(u64),
    ]);
    file.set(entry, tableOffset + (1 + index) * ELF_SIZE.section);
  }
  return file;
}

function programRecord({ type, flags, fileOffset, address, fileSize, size, alignment }: ProgramHeader): Uint8Array {
  return record([u32(type), u32(flags), ...[fileOffset, address, address, fileSize, size, alignment].map(u64)]);
}
