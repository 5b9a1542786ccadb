// Functions and source lines of a host's own ELF file, which may be gigabytes of which little is needed.
import { isInHipHeader, type Location, UNKNOWN_FUNCTION } from "../finding.js";
import { dwarfSourceAt } from "./dwarf/index.js";
import { readElf, readElfHeader } from "./elf.js";
import { ELF_SIZE, PF, PT, SHT, STT } from "./elf-constants.js";
import { readSymbols } from "./elf-tables.js";
import { byAddress, type Image, rangeAt } from "./image.js";
import type { CodeSymbol } from "./types.js";

const SECTION_OFFSET = 24;
const SYMBOL_TABLES: readonly number[] = [SHT.SYMTAB, SHT.DYNSYM];

/** Reads a part of the file into a view. */
type Fetch = (offset: number, into: Uint8Array) => void;

/** A copy that is as long as the file, with only its tables and debug information filled in. Untouched pages cost nothing. */
function sparseElf(size: number, fetch: Fetch, name: string) {
  const bytes = new Uint8Array(size);
  const fill = (offset: number, length: number): void => fetch(offset, bytes.subarray(offset, offset + length));
  fill(0, ELF_SIZE.header);
  const header = readElfHeader(bytes, name);
  fill(header.programsOffset, header.programCount * ELF_SIZE.program);
  fill(header.sectionsOffset, header.sectionCount * ELF_SIZE.section);
  const names = header.sectionsOffset + header.namesIndex * ELF_SIZE.section + SECTION_OFFSET;
  const [offset, length] = new BigUint64Array(bytes.slice(names, names + 16).buffer);
  if (header.sectionsOffset > 0) fill(Number(offset), Number(length));
  const elf = readElf(bytes, name);
  for (const { name, type, bytes } of elf.sections)
    if (name.startsWith(".debug_") || type === SHT.STRTAB || SYMBOL_TABLES.includes(type))
      fill(bytes.byteOffset, bytes.length);
  return elf;
}

/** Gives the place of the instruction at an offset in the file. */
export function hostLocator(
  size: number,
  fetch: Fetch,
  name: string,
): (offset: number) => Omit<Location, "instruction"> {
  const elf = sparseElf(size, fetch, name);
  const loaded = elf.programs.filter(({ type }) => type === PT.LOAD).sort(byAddress);
  const segments = loaded.map((program) => ({ ...program, writable: false, executable: (program.flags & PF.X) !== 0 }));
  const functions = elf.sections
    .flatMap(({ type }, index) => (SYMBOL_TABLES.includes(type) ? readSymbols(elf, index) : []))
    .filter(({ type, size }) => type === STT.FUNC && size > 0)
    .map(({ name, value, size }): CodeSymbol => ({ name, address: value, size, kind: "function", isLocal: false }))
    .sort(byAddress);
  const image: Image = { segments, sections: [], symbols: [], relocations: [] };
  const sourceAt = dwarfSourceAt(elf, image, functions);
  return (offset) => {
    const segment = loaded.find(({ bytes }) => offset >= bytes.byteOffset && offset < bytes.byteOffset + bytes.length);
    const address = segment ? segment.address + offset - segment.bytes.byteOffset : offset;
    // HIP's headers wrap some calls in templates.
    const frames = sourceAt(address);
    const first = Math.max(
      frames.findIndex((frame) => !isInHipHeader(frame)),
      0,
    );
    const [{ file, line, column } = {}, ...inlinedAt] = frames.slice(first);
    const place = { function: rangeAt(functions, address)?.name ?? UNKNOWN_FUNCTION, address, file, line, column };
    return inlinedAt.length > 0 ? { ...place, inlinedAt } : place;
  };
}
