// Sections with SHF_COMPRESSED, whose data follows a header that describes them as they were.
import { unsupported } from "../errors.js";
import { ByteReader } from "./byte-reader.js";
import { type Compression, decompress } from "./decompress.js";
import type { ElfSection } from "./elf.js";
import { ELFCOMPRESS, SHF } from "./elf-constants.js";
import { checkSize, MAX_DECOMPRESSED_BYTES } from "./limits.js";

const METHODS: Readonly<Record<number, Compression>> = { [ELFCOMPRESS.ZLIB]: "zlib", [ELFCOMPRESS.ZSTD]: "zstd" };

export const isCompressed = ({ flags }: Pick<ElfSection, "flags">): boolean => (flags & SHF.COMPRESSED) !== 0;

/** The section as it was before it was compressed. `heldBytes`, of sections expanded before it, count toward the limit. */
export function expandSection<Stored extends Omit<ElfSection, "name">>(
  section: Stored,
  what: string,
  heldBytes = 0,
): Stored {
  if (!isCompressed(section)) return section;
  const reader = new ByteReader(section.bytes, what);
  const type = reader.u32();
  if (!(type in METHODS)) throw unsupported(`${what} has compression type ${type}, which is not supported`);
  reader.skip(4); // ch_reserved
  const size = reader.u64();
  const alignment = reader.u64();
  checkSize(`${what}, once decompressed,`, heldBytes + size, MAX_DECOMPRESSED_BYTES);
  const { bytes } = decompress(METHODS[type], section.bytes.subarray(reader.offset), size, what);
  return { ...section, flags: section.flags & ~SHF.COMPRESSED, size, alignment, bytes };
}
