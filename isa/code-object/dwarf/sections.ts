import { unsupported } from "../../errors.js";
import { ByteReader } from "../byte-reader.js";
import { type Compression, decompress } from "../decompress.js";
import type { ElfFile, ElfSection } from "../elf.js";
import { ELFCOMPRESS, SHF } from "../elf-constants.js";
import { sectionReader } from "../elf-tables.js";
import type { Image } from "../image.js";
import { applyRelocation } from "../relocations.js";

/** A reader that stands at `offset` in a section, such as "line" for .debug_line. A missing section is empty. */
export type DebugSections = (name: string, offset?: number) => ByteReader;

const METHODS: Readonly<Record<number, Compression>> = { [ELFCOMPRESS.ZLIB]: "zlib", [ELFCOMPRESS.ZSTD]: "zstd" };

/** Each section is decompressed and relocated when it is first asked for. */
export function debugSections(elf: ElfFile, image: Image): DebugSections {
  const cache = new Map<string, Uint8Array>();
  return (name, offset = 0) => {
    const bytes = cache.get(name) ?? contentsOf(elf, image, `.debug_${name}`);
    cache.set(name, bytes);
    return new ByteReader(bytes, `${elf.name}: .debug_${name}`, offset);
  };
}

function contentsOf(elf: ElfFile, image: Image, name: string): Uint8Array {
  // A section of the same name in a group holds a type unit, which has no lines.
  const index = elf.sections.findIndex((section) => section.name === name && !(section.flags & SHF.GROUP));
  if (index < 0) return new Uint8Array();
  const stored = expanded(elf, elf.sections[index]);
  const relocations = image.relocationsOf?.(index, stored) ?? [];
  if (relocations.length === 0) return stored;
  const bytes = new Uint8Array(stored);
  for (const relocation of relocations) applyRelocation(relocation, bytes.subarray(relocation.address), 0);
  return bytes;
}

function expanded(elf: ElfFile, section: ElfSection): Uint8Array {
  if (!(section.flags & SHF.COMPRESSED)) return section.bytes;
  const reader = sectionReader(elf, section);
  const type = reader.u32();
  if (!(type in METHODS)) throw unsupported(`${reader.what} has compression type ${type}, which is not supported`);
  reader.skip(4); // ch_reserved
  const size = reader.u64();
  reader.skip(8); // ch_addralign
  return decompress(METHODS[type], section.bytes.subarray(reader.offset), size, reader.what).bytes;
}
