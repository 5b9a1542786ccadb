// What describes entry points for Mesa and with no OS.
import { ByteReader } from "../code-object/byte-reader.js";
import { CONFIG_SECTION } from "../code-object/config-section.js";
import { readElf } from "../code-object/elf.js";
import { HEADER_BYTES, HEADER_FIELDS, type HeaderFieldName, headerValue } from "../code-object/kernel-header.js";
import type { CodeObject, Section } from "../code-object/types.js";
import { hexWord, type Piece } from "./piece.js";

const FIELD_NAMES = Object.keys(HEADER_FIELDS) as HeaderFieldName[];

export function headerPieces({ kernels }: CodeObject, section: Section): Piece[] {
  return kernels.flatMap(({ name, headerAddress = -1 }) => {
    const offset = headerAddress - section.address;
    if (offset < 0 || offset + HEADER_BYTES > section.bytes.length) return [];
    const header = section.bytes.subarray(offset, offset + HEADER_BYTES);
    const fields = FIELD_NAMES.map((field) => `\t${field} = ${headerValue(header, field)}`);
    const lines = [`.amdgpu_hsa_kernel ${name}`, ".amd_kernel_code_t", ...fields, ".end_amd_kernel_code_t"];
    return { address: headerAddress, size: HEADER_BYTES, text: lines.join("\n\t") };
  });
}

/** A register and its value on each line. */
export function configLines({ bytes, name }: CodeObject): string[] {
  const section = readElf(bytes, name).sections.find((each) => each.name === CONFIG_SECTION);
  if (!section) return [];
  const reader = new ByteReader(section.bytes, `${name}: section ${CONFIG_SECTION}`);
  const lines = ["", `\t.section ${CONFIG_SECTION},"",@progbits`];
  while (!reader.atEnd) lines.push(`\t.long ${hexWord(reader.u32())}, ${hexWord(reader.u32())}`);
  return lines;
}
