// A GPU's loader needs no section table, so `llvm-strip --strip-sections` removes it. The segments tell the same.
import { badInput } from "../errors.js";
import { ByteReader } from "./byte-reader.js";
import { checkEntrySize, type ElfFile, type ElfSection, type ProgramHeader } from "./elf.js";
import { DT, ELF_SIZE, PACKED_RELOCATIONS, PF, PT, SHF, SHT } from "./elf-constants.js";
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
const ENDS_CHAIN = 1;

/** The sections that a linked file's segments imply: its dynamic tables, its notes, and one for each loaded segment. */
export function impliedSections({ name, programs }: Pick<ElfFile, "name" | "programs">): ElfSection[] {
  const loaded = programs.filter(({ type }) => type === PT.LOAD);
  const tags = dynamicTags(programs, name);
  const at = (tag: number): ByteReader => readerAt(loaded, tags.get(tag) ?? -1, `${name}: a dynamic table`);
  const table = (tableName: string, type: number, tag: number, size = 0): ElfSection => {
    const bytes = size > 0 ? at(tag).take(size) : EMPTY.bytes;
    return { ...EMPTY, name: tableName, type, size, bytes, link: STRINGS_INDEX };
  };
  checkEntrySize(`${name}: the dynamic symbol table`, tags.get(DT.SYMENT) ?? 0, ELF_SIZE.symbol);
  checkEntrySize(`${name}: the table of RELA relocations`, tags.get(DT.RELAENT) ?? 0, ELF_SIZE.rela);
  checkEntrySize(`${name}: the table of REL relocations`, tags.get(DT.RELENT) ?? 0, ELF_SIZE.rel);
  const symbolBytes = (): number => {
    if (tags.has(DT.HASH)) return hashedSymbols(at(DT.HASH)) * ELF_SIZE.symbol;
    if (tags.has(DT.GNU_HASH)) return gnuHashedSymbols(at(DT.GNU_HASH)) * ELF_SIZE.symbol;
    if (tags.has(DT.SYMTAB)) throw badInput(`${name} has no section table or hash table to count its symbols by`);
    return 0;
  };
  const notes = programs.filter(({ type }) => type === PT.NOTE);
  return [
    EMPTY,
    table(".dynstr", SHT.STRTAB, DT.STRTAB, tags.get(DT.STRSZ)),
    table(".dynsym", SHT.DYNSYM, DT.SYMTAB, tags.get(DT.SYMTABSZ) ?? symbolBytes()),
    table(".rela.dyn", SHT.RELA, DT.RELA, tags.get(DT.RELASZ)),
    table(".rel.dyn", SHT.REL, DT.REL, tags.get(DT.RELSZ)),
    table(".rela.plt", tags.get(DT.PLTREL) === DT.REL ? SHT.REL : SHT.RELA, DT.JMPREL, tags.get(DT.PLTRELSZ)),
    ...PACKED_RELOCATIONS.filter((kind) => tags.has(DT[kind])).map((kind) => ({ ...EMPTY, type: SHT[kind] })),
    ...notes.map(({ bytes, size, alignment }) => ({ ...EMPTY, name: ".note", type: SHT.NOTE, size, alignment, bytes })),
    ...loaded.map(segmentAsSection),
  ];
}

function hashedSymbols(table: ByteReader): number {
  table.skip(4); // nbucket
  return table.u32();
}

/** GNU's table gives no count, but the last symbol ends the chain that starts last. */
function gnuHashedSymbols(table: ByteReader): number {
  const [buckets, firstHashed, filterWords] = [table.u32(), table.u32(), table.u32()];
  table.skip(4 + 8 * filterWords); // the filter and its shift
  let last = 0;
  for (let bucket = 0; bucket < buckets; bucket++) last = Math.max(last, table.u32());
  if (last < firstHashed) return firstHashed;
  table.skip(4 * (last - firstHashed));
  while (!(table.u32() & ENDS_CHAIN)) last++;
  return last + 1;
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
