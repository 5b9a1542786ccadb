// Places sections where `ld.lld -shared` does, so that addresses in findings are those of the user's own build.
import { alignUp } from "../../code-object/byte-reader.js";
import { ELF_SIZE, PF, PT, SHF, SHT } from "../../code-object/elf-constants.js";
import { MAX_IMAGE_BYTES } from "../../code-object/limits.js";
import { limitReached } from "../../errors.js";
import { MAX_OUTPUT_SIZE } from "../limits.js";
import { COMMON_SECTION, type Section, type SectionKind, standardSection } from "../sections.js";

/** A section of the code object: the text's own sections of that name, or a table that the linker makes. */
export interface OutputSection extends SectionKind {
  readonly name: string;
  readonly parts: { readonly section: Section; readonly offset: number }[];
  size: number;
  alignment: number;
  address: number;
  fileOffset: number;
  /** A table's contents. */
  bytes?: Uint8Array;
  readonly entrySize?: number;
  /** The name of the section that `sh_link` points to. */
  readonly link?: string;
  info?: number;
}

export interface ProgramHeader {
  readonly type: number;
  readonly flags: number;
  readonly fileOffset: number;
  readonly address: number;
  readonly fileSize: number;
  readonly size: number;
  readonly alignment: number;
}

const PAGE = 0x1000;
const PT_GNU_STACK = 0x6474e551;
const PT_GNU_RELRO = 0x6474e552;
/** These are written only while the code object is loaded. */
const RELRO_SECTIONS = [".init_array", ".fini_array", ".data.rel.ro", ".dynamic", ".got"];

export function outputSection(name: string, details: SectionKind & Partial<OutputSection>): OutputSection {
  return { name, parts: [], size: details.bytes?.length ?? 0, alignment: 1, address: 0, fileOffset: 0, ...details };
}

export function mergeSections(sections: readonly Section[]): OutputSection[] {
  const outputs = new Map<string, OutputSection>();
  const order = ({ name }: Section): number => Number(name !== COMMON_SECTION);
  for (const section of sections.filter(({ isDiscarded }) => !isDiscarded).sort((a, b) => order(a) - order(b))) {
    const name = standardSection(section.name)?.[0] ?? section.name;
    const known = outputs.get(name) ?? outputSection(name, section.kind);
    const type = known.type === SHT.NOBITS ? section.kind.type : known.type;
    const output = { ...known, type, flags: known.flags | section.kind.flags };
    const offset = alignUp(output.size, section.alignment);
    output.parts.push({ section, offset });
    output.size = offset + section.size;
    output.alignment = Math.max(output.alignment, section.alignment);
    outputs.set(name, output);
  }
  return [...outputs.values()];
}

const SEGMENTS = [
  { kind: "constant", flags: PF.R },
  { kind: "code", flags: PF.R | PF.X },
  { kind: "writable code", flags: PF.R | PF.W | PF.X },
  { kind: "relro", flags: PF.R | PF.W },
  { kind: "data", flags: PF.R | PF.W },
] as const;

function segmentKind({ name, flags }: OutputSection): (typeof SEGMENTS)[number]["kind"] | undefined {
  if (!(flags & SHF.ALLOC)) return undefined;
  if (flags & SHF.EXECINSTR) return flags & SHF.WRITE ? "writable code" : "code";
  if (!(flags & SHF.WRITE)) return "constant";
  return RELRO_SECTIONS.includes(name) ? "relro" : "data";
}

/** Within a segment: notes first, then the linker's tables, and zeros last. */
function rank({ type, flags, parts }: OutputSection): number {
  if (type === SHT.NOTE) return 0;
  if (type === SHT.NOBITS) return 3;
  return parts.length === 0 && !(flags & SHF.WRITE) ? 1 : 2;
}

const fileSizeOf = ({ type, size }: OutputSection): number => (type === SHT.NOBITS ? 0 : size);

function covering(type: number, flags: number, sections: readonly OutputSection[], alignment: number): ProgramHeader {
  const { address, fileOffset } = sections[0];
  const last = sections[sections.length - 1];
  const fileSize = last.fileOffset + fileSizeOf(last) - fileOffset;
  return { type, flags, fileOffset, address, fileSize, size: last.address + last.size - address, alignment };
}

export interface Layout {
  /** In the order of the file. */
  readonly sections: readonly OutputSection[];
  readonly programs: readonly ProgramHeader[];
}

/** Gives every loaded section its address and its offset in the file. */
export function layOut(sections: readonly OutputSection[]): Layout {
  const segments = SEGMENTS.map((segment) => ({
    ...segment,
    members: sections.filter((section) => segmentKind(section) === segment.kind).sort((a, b) => rank(a) - rank(b)),
  })).filter(({ members }) => members.length > 0);
  const loaded = segments.flatMap(({ members }) => members);
  const notes = loaded.filter(({ type }) => type === SHT.NOTE);
  const headerCount = segments.length + notes.length + [PT.PHDR, PT.DYNAMIC, PT_GNU_RELRO, PT_GNU_STACK].length;
  const tableSize = headerCount * ELF_SIZE.program;
  const headers = outputSection("", { type: SHT.NULL, flags: SHF.ALLOC, size: ELF_SIZE.header + tableSize });
  segments[0].members.unshift(headers);

  const end = { address: 0, fileOffset: 0 };
  const loads = segments.map(({ members, flags }) => covering(PT.LOAD, flags, members, placeSegment(members, end)));
  if (end.address > MAX_IMAGE_BYTES) throw limitReached(`the loaded image has over ${MAX_IMAGE_BYTES} bytes`);
  if (end.fileOffset > MAX_OUTPUT_SIZE) throw limitReached(`the output has over ${MAX_OUTPUT_SIZE} bytes`);
  for (const { address, parts } of sections) {
    for (const { section, offset } of parts) section.address = address + offset;
  }

  const table = { ...headers, address: ELF_SIZE.header, fileOffset: ELF_SIZE.header, size: tableSize };
  const dynamic = loaded.filter(({ type }) => type === SHT.DYNAMIC);
  const relro = loaded.filter((section) => segmentKind(section) === "relro");
  const programs = [
    covering(PT.PHDR, PF.R, [table], 8),
    ...loads,
    covering(PT.DYNAMIC, PF.R | PF.W, dynamic, 8),
    covering(PT_GNU_RELRO, PF.R, relro, 1),
    covering(PT_GNU_STACK, PF.R | PF.W, [{ ...headers, size: 0 }], 0),
    ...notes.map((note) => covering(PT.NOTE, PF.R, [note], note.alignment)),
  ];
  return { sections: [...loaded, ...sections.filter((section) => !segmentKind(section))], programs };
}

/** Moves `end` past a segment, which starts on a new page in memory but not in the file. Returns its alignment. */
function placeSegment(members: readonly OutputSection[], end: { address: number; fileOffset: number }): number {
  const alignment = members.reduce((most, member) => Math.max(most, member.alignment), PAGE);
  const start = alignUp(alignUp(end.address, PAGE) + (end.address % PAGE), members[0].alignment);
  // An offset in the file must equal its address, modulo the alignment.
  const shift = Math.floor((start - end.fileOffset) / alignment) * alignment;
  end.address = start;
  for (const member of members) {
    member.address = alignUp(end.address, member.alignment);
    end.address = member.address + member.size;
    const follows = member.type === SHT.NOBITS && member !== members[0];
    member.fileOffset = follows ? end.fileOffset : member.address - shift;
    end.fileOffset = member.fileOffset + fileSizeOf(member);
  }
  return alignment;
}
