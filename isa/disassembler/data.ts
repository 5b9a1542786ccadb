import { R_AMDGPU } from "../code-object/elf-constants.js";
import type { Section } from "../code-object/types.js";
import { type Piece, rawText } from "./piece.js";
import type { References } from "./references.js";

const BYTES_PER_LINE = 16;
const WIDE_RELOCATIONS: readonly number[] = [R_AMDGPU.ABS64, R_AMDGPU.REL64, R_AMDGPU.RELATIVE64];

/** The fields of a section that hold addresses. */
export function relocatedPieces(section: Section, addresses: readonly number[], references: References): Piece[] {
  return addresses.flatMap((address) => {
    const relocation = references.relocationAt(address);
    if (!relocation || address < section.address || address >= section.address + section.size) return [];
    const size = WIDE_RELOCATIONS.includes(relocation.type) ? 8 : 4;
    return { address, size, text: `${size === 8 ? ".quad" : ".long"} ${references.relocated(relocation)}` };
  });
}

/** The lines for plain bytes from `start` up to `end`. */
export function dataLines(section: Section, start: number, end: number): string[] {
  const bytes = section.bytes.subarray(start - section.address, end - section.address);
  const lines: string[] = [];
  for (let offset = 0; offset < end - start; ) {
    const nonZero = bytes.subarray(offset).findIndex((byte) => byte !== 0);
    const zeros = nonZero < 0 ? end - start - offset : nonZero - (nonZero % BYTES_PER_LINE);
    lines.push(zeros > 0 ? `\t.zero ${zeros}` : `\t${rawText(bytes.subarray(offset, offset + BYTES_PER_LINE))}`);
    offset += zeros || BYTES_PER_LINE;
  }
  return lines;
}
