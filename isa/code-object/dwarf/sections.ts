import { ByteReader } from "../byte-reader.js";
import { expandSection } from "../compressed-sections.js";
import type { ElfFile } from "../elf.js";
import { SHF } from "../elf-constants.js";
import type { Image } from "../image.js";
import { applyRelocation } from "../relocations.js";

/** A reader that stands at `offset` in a section, such as "line" for .debug_line. A missing section is empty. */
export type DebugSections = (name: string, offset?: number) => ByteReader;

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
  const stored = expandSection(elf.sections[index], `${elf.name}: ${name}`).bytes;
  const relocations = image.relocationsOf?.(index, stored) ?? [];
  if (relocations.length === 0) return stored;
  const bytes = new Uint8Array(stored);
  for (const relocation of relocations) applyRelocation(relocation, bytes.subarray(relocation.address), 0);
  return bytes;
}
