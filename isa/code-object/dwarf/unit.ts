import type { ByteReader } from "../byte-reader.js";
import type { Attributes } from "./entries.js";
import { constantOf, type Encoding, type FormValue, textOf } from "./forms.js";
import type { DebugSections } from "./sections.js";

export interface AddressRange {
  readonly address: number;
  readonly size: number;
}

/** The kinds of entry in .debug_rnglists: section 2.17.3 of DWARF 5. */
const RANGE = {
  endOfList: 0,
  baseIndex: 1,
  startIndexEndIndex: 2,
  startIndexLength: 3,
  offsetPair: 4,
  base: 5,
  startEnd: 6,
  startLength: 7,
} as const;

const between = (start: number, end: number): AddressRange => ({ address: start, size: end - start });

/** A compilation unit, which turns the values of its entries into strings, references and addresses. */
export class Unit {
  /** `attributes` are those of the unit's own entry. */
  constructor(
    private readonly sections: DebugSections,
    private readonly start: number,
    private readonly encoding: Encoding,
    readonly attributes: Attributes,
  ) {}

  text(value?: FormValue): string | undefined {
    if (value?.kind !== "stringIndex") return textOf(value, this.sections);
    const offset = this.tableItem(
      "str_offsets",
      this.attributes.stringOffsetsBase,
      value.value,
      this.encoding.offsetSize,
    );
    return this.sections("str", offset).cString();
  }

  /** The offset in .debug_info of the entry that a value refers to. */
  reference(value?: FormValue): number | undefined {
    if (value?.kind === "unitReference") return this.start + value.value;
    return value?.kind === "sectionReference" ? value.value : undefined;
  }

  /** The code of an entry. */
  ranges({ lowPc, highPc, ranges }: Attributes): AddressRange[] {
    if (ranges?.kind === "listIndex") {
      const base = this.attributes.rangeListsBase;
      const offset = this.tableItem("rnglists", base, ranges.value, this.encoding.offsetSize);
      return this.rangeList(this.sections("rnglists", (constantOf(base) ?? 0) + offset));
    }
    if (ranges?.kind === "constant") {
      if (this.encoding.version >= 5) return this.rangeList(this.sections("rnglists", ranges.value));
      return this.addressPairs(this.sections("ranges", ranges.value));
    }
    const start = this.address(lowPc);
    if (start === undefined || !highPc) return [];
    return [between(start, this.address(highPc) ?? start + (constantOf(highPc) ?? 0))];
  }

  private tableItem(section: string, base: FormValue | undefined, index: number, size: number): number {
    return this.sections(section, (constantOf(base) ?? 0) + index * size).unsigned(size);
  }

  private indexedAddress(index: number): number {
    return this.tableItem("addr", this.attributes.addressBase, index, this.encoding.addressSize);
  }

  private address(value?: FormValue): number | undefined {
    if (value?.kind === "addressIndex") return this.indexedAddress(value.value);
    return value?.kind === "address" ? value.value : undefined;
  }

  private rangeList(reader: ByteReader): AddressRange[] {
    const direct = (): number => reader.unsigned(this.encoding.addressSize);
    const indexed = (): number => this.indexedAddress(reader.uleb());
    const ranges: AddressRange[] = [];
    let base = this.address(this.attributes.lowPc) ?? 0;
    for (let kind = reader.u8(); kind !== RANGE.endOfList; kind = reader.u8()) {
      if (kind === RANGE.base) base = direct();
      else if (kind === RANGE.baseIndex) base = indexed();
      else if (kind === RANGE.offsetPair) ranges.push(between(base + reader.uleb(), base + reader.uleb()));
      else if (kind === RANGE.startEnd) ranges.push(between(direct(), direct()));
      else if (kind === RANGE.startIndexEndIndex) ranges.push(between(indexed(), indexed()));
      else if (kind === RANGE.startLength) ranges.push({ address: direct(), size: reader.uleb() });
      else if (kind === RANGE.startIndexLength) ranges.push({ address: indexed(), size: reader.uleb() });
      else throw reader.corrupt(`range kind ${kind} is unknown`);
    }
    return ranges;
  }

  /** Before version 5: pairs of offsets, where a start of all ones sets the base and two zeros end the list. */
  private addressPairs(reader: ByteReader): AddressRange[] {
    const ranges: AddressRange[] = [];
    let base = this.address(this.attributes.lowPc) ?? 0;
    for (;;) {
      const start = reader.signed(this.encoding.addressSize);
      const end = reader.unsigned(this.encoding.addressSize);
      if (start === 0 && end === 0) return ranges;
      if (start === -1) base = end;
      else ranges.push(between(base + start, base + end));
    }
  }
}
