// A GPU's loader needs no section table, so `llvm-strip --strip-sections` removes it. The segments tell the same.
import { ByteReader } from "./byte-reader.js";
import type { ElfFile, ElfSection, ProgramHeader } from "./elf.js";
import { DT, ELF_SIZE, PF, PT, SHF, SHT } from "./elf-constants.js";
import { readerAt } from "./image.js";

const EMPTY: ElfSection = {
  name: "",
  type: SHT.NULL,
  flags: 0,
  address: 0,
  size: 0,
  link: 0,
  info: 0,
  alignment: 1,
  bytes: new Uint8Array(),
};
const STRINGS_INDEX = 1;

/** The sections that a linked file's segments imply: its dynamic tables, its notes, and one for each loaded segment. */
export function impliedSections({ name, programs }: Pick<ElfFile, "name" | "programs">): ElfSection[] {
  const loaded = programs.filter(({ type }) => type === PT.LOAD);
  const tags = dynamicTags(programs, name);
  const at = (tag: number): ByteReader => readerAt(loaded, tags.get(tag) ?? -1, `${name}: a dynamic table`);
  const table = (tableName: string, type: number, tag: number, size = 0): ElfSection => {
    const bytes = size > 0 ? at(tag).take(size) : EMPTY.bytes;
    return { ...EMPTY, name: tableName, type, size, bytes, link: STRINGS_INDEX };
  };
  // The second word of the hash table counts the symbols.
  const symbolCount = tags.has(DT.HASH) ? new ByteReader(at(DT.HASH).take(8), name, 4).u32() : 0;
  const notes = programs.filter(({ type }) => type === PT.NOTE);
  return [
    EMPTY,
    table(".dynstr", SHT.STRTAB, DT.STRTAB, tags.get(DT.STRSZ)),
    table(".dynsym", SHT.DYNSYM, DT.SYMTAB, symbolCount * ELF_SIZE.symbol),
    table(".rela.dyn", SHT.RELA, DT.RELA, tags.get(DT.RELASZ)),
    ...notes.map(({ bytes, size }) => ({ ...EMPTY, name: ".note", type: SHT.NOTE, size, bytes })),
    ...loaded.map(segmentAsSection),
  ];
}

function segmentAsSection({ flags, address, size, bytes }: ProgramHeader): ElfSection {
  const [name, access] = flags & PF.X ? [".text", SHF.EXECINSTR] : flags & PF.W ? [".data", SHF.WRITE] : [".rodata", 0];
  return { ...EMPTY, name, type: SHT.PROGBITS, flags: SHF.ALLOC | access, address, size, bytes };
}

function dynamicTags(programs: readonly ProgramHeader[], name: string): Map<number, number> {
  const dynamic = programs.find(({ type }) => type === PT.DYNAMIC);
  const reader = new ByteReader(dynamic?.bytes ?? EMPTY.bytes, `${name}: the dynamic segment`);
  const tags = new Map<number, number>();
  while (!reader.atEnd && !tags.has(DT.NULL)) tags.set(reader.u64(), reader.u64());
  return tags;
}
