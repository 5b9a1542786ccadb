// The tree of debugging information entries in .debug_info: section 7.5 of DWARF 5.
import type { ByteReader } from "../byte-reader.js";
import { type Encoding, FORM_IMPLICIT_CONST, type FormValue, type RawUnit, readForm } from "./forms.js";
import type { DebugSections } from "./sections.js";

export const TAG = { inlinedSubroutine: 0x1d, subprogram: 0x2e } as const;

/** The attributes that are kept. */
const ATTRIBUTES = {
  3: "name",
  16: "lineTable",
  17: "lowPc",
  18: "highPc",
  27: "workingDirectory",
  49: "abstractOrigin",
  71: "specification",
  85: "ranges",
  87: "callColumn",
  88: "callFile",
  89: "callLine",
  110: "linkageName",
  114: "stringOffsetsBase",
  115: "addressBase",
  116: "rangeListsBase",
  8199: "linkageName", // DW_AT_MIPS_linkage_name, which served before version 4
} as const;

type AttributeName = (typeof ATTRIBUTES)[keyof typeof ATTRIBUTES];
export type Attributes = Partial<Record<AttributeName, FormValue>>;

export interface Entry {
  readonly offset: number;
  readonly tag: number;
  /** 0 for the entry of the unit itself, which comes first. */
  readonly depth: number;
  readonly attributes: Attributes;
}

interface Abbreviation {
  readonly tag: number;
  readonly hasChildren: boolean;
  readonly fields: readonly { name?: AttributeName; form: number; constant?: number }[];
}

const UNIT_TYPE = { compile: 1, partial: 3, skeleton: 4 } as const;
const SPLIT_ID_BYTES = 8;

/** Reads the rest of a unit's header. A unit that describes only a type gives undefined. */
export function openUnit(
  { reader, version, offsetSize }: RawUnit,
  sections: DebugSections,
): { encoding: Encoding; entries: Generator<Entry, undefined> } | undefined {
  const [type, earlyAddressSize] = version >= 5 ? reader.take(2) : [UNIT_TYPE.compile];
  const abbreviationsOffset = reader.unsigned(offsetSize);
  const encoding = { version, offsetSize, addressSize: earlyAddressSize ?? reader.u8() };
  if (encoding.addressSize === 0) throw reader.corrupt("its addresses have no size");
  if (type === UNIT_TYPE.skeleton) reader.skip(SPLIT_ID_BYTES);
  else if (type !== UNIT_TYPE.compile && type !== UNIT_TYPE.partial) return undefined;
  return {
    encoding,
    entries: readEntries(reader, encoding, readAbbreviations(sections("abbrev", abbreviationsOffset))),
  };
}

function readAbbreviations(reader: ByteReader): Map<number, Abbreviation> {
  const names: Readonly<Record<number, AttributeName | undefined>> = ATTRIBUTES;
  const abbreviations = new Map<number, Abbreviation>();
  for (let code = reader.uleb(); code !== 0; code = reader.uleb()) {
    const tag = reader.uleb();
    const hasChildren = reader.u8() !== 0;
    const fields = [];
    for (;;) {
      const [attribute, form] = [reader.uleb(), reader.uleb()];
      if (attribute === 0 && form === 0) break;
      fields.push({ name: names[attribute], form, constant: form === FORM_IMPLICIT_CONST ? reader.sleb() : undefined });
    }
    abbreviations.set(code, { tag, hasChildren, fields });
  }
  return abbreviations;
}

function* readEntries(
  reader: ByteReader,
  encoding: Encoding,
  abbreviations: ReadonlyMap<number, Abbreviation>,
): Generator<Entry, undefined> {
  let depth = 0;
  while (!reader.atEnd) {
    const { offset } = reader;
    const code = reader.uleb();
    if (code === 0) {
      depth--;
      continue;
    }
    const abbreviation = abbreviations.get(code);
    if (!abbreviation) throw reader.corrupt(`abbreviation ${code} is not defined`);
    const attributes: Attributes = {};
    const { fields } = abbreviation;
    for (let index = 0; index < fields.length; index++) {
      const { name, form, constant } = fields[index];
      const value: FormValue =
        constant === undefined ? readForm(reader, form, encoding) : { kind: "constant", value: constant };
      if (name) attributes[name] = value;
    }
    yield { offset, tag: abbreviation.tag, depth, attributes };
    if (abbreviation.hasChildren) depth++;
  }
}
