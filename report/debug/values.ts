// Registers and memory as text.
import { type ElementType, elementsOf } from "../../api/elements/types.js";
import type { Contents } from "../../emulator/debug/contents.js";

export interface ValueFormat {
  readonly type: ElementType;
  readonly radix: 2 | 10 | 16;
}

const LINE_WIDTH = 110;
const MOST_COLUMNS = 8;
const MOST_DIGITS = 17;

export const hex = (value: number): string => `0x${value.toString(16)}`;

export const unsignedOf = (bytes: Uint8Array): bigint =>
  bytes.reduceRight((value, byte) => (value << 8n) | BigInt(byte), 0n);

/** A digit with an unset bit is a question mark. */
function digitsOf({ bytes, unset }: Contents, radix: 2 | 16): string {
  const length = (8 * bytes.length) / Math.log2(radix);
  const [digits, marks] = [bytes, unset].map((part) => unsignedOf(part).toString(radix).padStart(length, "0"));
  return (radix === 2 ? "0b" : "0x") + [...digits].map((digit, index) => (marks[index] === "0" ? digit : "?")).join("");
}

/** The fewest digits that read back as the same value of the type. */
function floatText(value: number, type: ElementType): string {
  if (Number.isNaN(value)) return "nan";
  if (!Number.isFinite(value)) return value < 0 ? "-inf" : "inf";
  if (Object.is(value, -0)) return "-0";
  if (Number.isSafeInteger(value)) return String(value);
  const probe = elementsOf(new Uint8Array(type.size), type);
  for (let digits = 1; digits < MOST_DIGITS; digits++) {
    const rounded = Number(value.toPrecision(digits));
    probe[0] = type.store(rounded);
    if (type.load(probe[0]) === value) return String(rounded);
  }
  return String(value);
}

function elementText(contents: Contents, { type, radix }: ValueFormat): string {
  if (contents.unset.every((byte) => byte === 0xff)) return "unset";
  if (radix !== 10) return digitsOf(contents, radix);
  if (contents.unset.some((byte) => byte !== 0)) return digitsOf(contents, 16);
  const value = type.load(elementsOf(contents.bytes, type)[0]);
  return type.kind === "float" ? floatText(Number(value), type) : String(value);
}

export function elementTexts({ bytes, unset }: Contents, format: ValueFormat): string[] {
  const { size } = format.type;
  return Array.from({ length: bytes.length / size }, (_, index) => {
    const [start, end] = [index * size, (index + 1) * size];
    return elementText({ bytes: bytes.slice(start, end), unset: unset.slice(start, end) }, format);
  });
}

/** One value, or several in braces with the lowest bits first. */
export function valueText(contents: Contents, format: ValueFormat): string {
  const texts = elementTexts(contents, format);
  return texts.length === 1 ? texts[0] : `{${texts.join(", ")}}`;
}

/** Lays cells out in a power of two of columns. Each row starts with the label of its first cell. */
export function grid(cells: readonly string[], labelOf: (index: number) => string): string[] {
  const width = Math.max(...cells.map(({ length }) => length));
  const labelWidth = labelOf(cells.length - 1).length;
  let columns = MOST_COLUMNS;
  while (columns > 1 && labelWidth + columns * (width + 2) > LINE_WIDTH) columns /= 2;
  return Array.from({ length: Math.ceil(cells.length / columns) }, (_, row) => {
    const padded = cells.slice(row * columns, (row + 1) * columns).map((cell) => cell.padStart(width));
    return [labelOf(row * columns).padEnd(labelWidth), ...padded].join("  ");
  });
}

/** Pads each column but the last to its widest cell. */
export function aligned(rows: readonly (readonly string[])[]): string[] {
  const widths = (rows[0] ?? []).map((_, column) => rows.reduce((most, row) => Math.max(most, row[column].length), 0));
  return rows.map((row) =>
    row
      .map((cell, column) => cell.padEnd(widths[column]))
      .join("  ")
      .trimEnd(),
  );
}
