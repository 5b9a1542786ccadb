// What a code object looks like in memory, whether a linker laid it out or we did.
import { badInput, unsupported } from "../errors.js";
import { ByteReader, hex } from "./byte-reader.js";
import type { ElfFile, ElfSection } from "./elf.js";
import { SHF, STB, STT } from "./elf-constants.js";
import type { ElfSymbol } from "./elf-tables.js";
import type { Relocation, Section, Segment } from "./types.js";

/** A symbol with its final address, which an undefined one lacks. */
export interface PlacedSymbol extends ElfSymbol {
  readonly address?: number;
}

export interface Image {
  readonly segments: readonly Segment[];
  /** The sections that are loaded. */
  readonly sections: readonly Section[];
  readonly symbols: readonly PlacedSymbol[];
  readonly relocations: readonly Relocation[];
  /** In an unlinked object, the relocations of a section that is not loaded, which is taken to lie at address 0. */
  relocationsOf?(sectionIndex: number, contents: Uint8Array): Relocation[];
}

export const isLoaded = ({ flags }: Pick<ElfSection, "flags">): boolean => (flags & SHF.ALLOC) !== 0;

export function sectionAt(source: Omit<ElfSection, "link" | "info">): Section {
  const { name, type, flags, address, size, alignment, bytes } = source;
  const writable = (flags & SHF.WRITE) !== 0;
  return { name, type, flags, address, size, alignment, bytes, writable, executable: (flags & SHF.EXECINSTR) !== 0 };
}

/** The part of a relocation that its symbol decides. */
export function relocationTarget(
  elf: ElfFile,
  symbols: readonly PlacedSymbol[],
  index: number,
): Pick<Relocation, "symbol" | "symbolAddress" | "isAbsolute"> {
  if (index === 0) return { symbol: "", symbolAddress: 0, isAbsolute: true };
  const symbol = symbols.at(index);
  if (!symbol) throw badInput(`${elf.name}: a relocation names symbol ${index}, which does not exist`);
  const { name, section, address } = symbol;
  if (section === "undefined" && symbol.binding === STB.WEAK)
    return { symbol: name, symbolAddress: 0, isAbsolute: true };
  if (!Number.isSafeInteger(address ?? 0)) {
    throw unsupported(`${elf.name}: a relocation names ${name}, whose value of over 53 bits is not supported`);
  }
  const sectionName = symbol.type === STT.SECTION && typeof section === "number" && elf.sections[section]?.name;
  return { symbol: sectionName || name, symbolAddress: address, isAbsolute: section === "absolute" };
}

/** The index of the last item that starts at or before `address`, or -1. The items are sorted by address. */
export function lastAtOrBefore(items: readonly { readonly address: number }[], address: number): number {
  let low = 0;
  let high = items.length;
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (items[middle].address <= address) low = middle + 1;
    else high = middle;
  }
  return low - 1;
}

/** The item whose range holds `address`. The items are sorted by address and do not overlap. */
export function rangeAt<Range extends { readonly address: number; readonly size: number }>(
  ranges: readonly Range[],
  address: number,
): Range | undefined {
  const range: Range | undefined = ranges[lastAtOrBefore(ranges, address)];
  return range && address < range.address + range.size ? range : undefined;
}

export const isCode = (image: Image, address: number): boolean => rangeAt(image.segments, address)?.executable === true;

export const byAddress = (a: { address: number }, b: { address: number }): number => a.address - b.address;

/** A reader that stands at an address. `what` says what should be there. */
export function readerAt(
  segments: readonly Pick<Segment, "address" | "size" | "bytes">[],
  address: number,
  what: string,
): ByteReader {
  const segment = rangeAt(segments, address);
  if (!segment) throw badInput(`${what} is at ${hex(address)}, outside every loaded segment`);
  return new ByteReader(segment.bytes, what, address - segment.address);
}
