// How DWARF encodes values: sections 7.4 and 7.5.6 of version 5.
import { ByteReader, hex } from "../byte-reader.js";
import type { DebugSections } from "./sections.js";

export interface Encoding {
  readonly version: number;
  readonly offsetSize: number;
  readonly addressSize: number;
}

/** A value, and how to take it: most kinds are an offset or an index into another section. */
export type FormValue =
  { readonly kind: "text"; readonly value: string } | { readonly kind: NumberKind; readonly value: number };

type NumberKind =
  | "constant"
  | "address"
  | "addressIndex"
  | "stringOffset"
  | "lineStringOffset"
  | "stringIndex"
  | "unitReference"
  | "sectionReference"
  | "listIndex"
  | "unused";

type ReadNumber = (reader: ByteReader, encoding: Encoding) => number;

const fixed =
  (size: number): ReadNumber =>
  (reader) =>
    reader.unsigned(size);
const uleb: ReadNumber = (reader) => reader.uleb();
const offset: ReadNumber = (reader, { offsetSize }) => reader.unsigned(offsetSize);
const address: ReadNumber = (reader, { addressSize }) => reader.unsigned(addressSize);
const block =
  (length: ReadNumber): ReadNumber =>
  (reader, encoding) =>
    reader.skip(length(reader, encoding));

const FORM_STRING = 0x08;
const FORM_INDIRECT = 0x16;
/** Its value lies in the abbreviation. */
export const FORM_IMPLICIT_CONST = 0x21;

const FORMS: Readonly<Record<number, readonly [NumberKind, ReadNumber] | undefined>> = {
  1: ["address", address], // addr
  3: ["unused", block(fixed(2))], // block2
  4: ["unused", block(fixed(4))], // block4
  5: ["constant", fixed(2)], // data2
  6: ["constant", fixed(4)], // data4
  7: ["constant", fixed(8)], // data8
  9: ["unused", block(uleb)], // block
  10: ["unused", block(fixed(1))], // block1
  11: ["constant", fixed(1)], // data1
  12: ["constant", fixed(1)], // flag
  13: ["constant", (reader) => reader.sleb()], // sdata
  14: ["stringOffset", offset], // strp
  15: ["constant", uleb], // udata
  16: ["sectionReference", (reader, encoding) => (encoding.version === 2 ? address : offset)(reader, encoding)], // ref_addr
  17: ["unitReference", fixed(1)], // ref1
  18: ["unitReference", fixed(2)], // ref2
  19: ["unitReference", fixed(4)], // ref4
  20: ["unitReference", fixed(8)], // ref8
  21: ["unitReference", uleb], // ref_udata
  23: ["constant", offset], // sec_offset
  24: ["unused", block(uleb)], // exprloc
  25: ["constant", () => 1], // flag_present
  26: ["stringIndex", uleb], // strx
  27: ["addressIndex", uleb], // addrx
  28: ["unused", fixed(4)], // ref_sup4
  29: ["unused", offset], // strp_sup
  30: ["unused", fixed(16)], // data16
  31: ["lineStringOffset", offset], // line_strp
  32: ["unused", fixed(8)], // ref_sig8
  34: ["unused", uleb], // loclistx
  35: ["listIndex", uleb], // rnglistx
  36: ["unused", fixed(8)], // ref_sup8
  37: ["stringIndex", fixed(1)], // strx1
  38: ["stringIndex", fixed(2)], // strx2
  39: ["stringIndex", fixed(3)], // strx3
  40: ["stringIndex", fixed(4)], // strx4
  41: ["addressIndex", fixed(1)], // addrx1
  42: ["addressIndex", fixed(2)], // addrx2
  43: ["addressIndex", fixed(3)], // addrx3
  44: ["addressIndex", fixed(4)], // addrx4
};

export function readForm(reader: ByteReader, declaredForm: number, encoding: Encoding): FormValue {
  let form = declaredForm;
  while (form === FORM_INDIRECT) form = reader.uleb();
  if (form === FORM_STRING) return { kind: "text", value: reader.cString() };
  const known = FORMS[form];
  if (!known) throw reader.corrupt(`form ${hex(form)} is unknown`);
  return { kind: known[0], value: known[1](reader, encoding) };
}

export const constantOf = (value?: FormValue): number | undefined =>
  value?.kind === "constant" ? value.value : undefined;

/** A string that is held in place or at an offset. One that is held by index needs its unit. */
export function textOf(value: FormValue | undefined, sections: DebugSections): string | undefined {
  if (value?.kind === "stringOffset") return sections("str", value.value).cString();
  if (value?.kind === "lineStringOffset") return sections("line_str", value.value).cString();
  return value?.kind === "text" ? value.value : undefined;
}

const DWARF64_MARK = 0xffffffff;
const OLDEST_VERSION = 2;
const NEWEST_VERSION = 5;

/** A unit of .debug_info or .debug_line. Its reader ends where the unit does, and keeps the section's offsets. */
export interface RawUnit {
  readonly start: number;
  readonly version: number;
  readonly offsetSize: number;
  readonly reader: ByteReader;
}

export function* unitsOf(section: ByteReader): Generator<RawUnit> {
  while (!section.atEnd) {
    const start = section.offset;
    const shortLength = section.u32();
    const offsetSize = shortLength === DWARF64_MARK ? 8 : 4;
    const body = section.skip(shortLength === DWARF64_MARK ? section.u64() : shortLength);
    if (body === section.offset) continue;
    const reader = new ByteReader(section.bytes.subarray(0, section.offset), section.what, body);
    const version = reader.u16();
    if (version >= OLDEST_VERSION && version <= NEWEST_VERSION) yield { start, version, offsetSize, reader };
  }
}
