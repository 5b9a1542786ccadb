import type { Target } from "../targets.js";
import { BitField, newWords, WORD_BITS, type Words } from "./bit-field.js";
import { graphicsLayouts } from "./layouts/graphics.js";
import type { Layout } from "./layouts/layout.js";
import { memoryLayouts } from "./layouts/memory.js";
import { scalarLayouts } from "./layouts/scalar.js";
import { vectorLayouts } from "./layouts/vector.js";

/** A layout made ready to match, read and write bits. */
export class Encoding {
  private readonly prefixMask: number;
  private readonly prefixBits: number;
  private readonly bySpec = new Map<string, BitField>();
  private readonly byName = new Map<string, BitField>();
  /** Bits that must hold one of some values. */
  private readonly marker: { readonly field: BitField; readonly values: readonly number[] } | undefined;
  private opcodeField?: BitField;

  constructor(readonly layout: Layout) {
    const { marker } = layout;
    this.marker = marker && { field: this.bits(marker.bits), values: marker.values };
    const prefix = layout.prefix.padEnd(WORD_BITS, "x");
    this.prefixMask = Number.parseInt(prefix.replaceAll("0", "1").replaceAll("x", "0"), 2) | 0;
    this.prefixBits = Number.parseInt(prefix.replaceAll("x", "0"), 2) | 0;
  }

  /** Whether it can match a first word whose top `count` bits are these. */
  mayStartWith(topBits: number, count: number): boolean {
    const shift = WORD_BITS - count;
    return (((this.prefixBits >>> shift) ^ topBits) & (this.prefixMask >>> shift)) === 0;
  }

  matches(words: Words): boolean {
    if ((words[0] & this.prefixMask) !== this.prefixBits) return false;
    const { marker } = this;
    return !marker || marker.values.includes(marker.field.read(words));
  }

  get opcode(): BitField {
    this.opcodeField ??= this.bits(this.layout.opcode);
    return this.opcodeField;
  }

  has(name: string): boolean {
    return this.specOf(name) !== undefined;
  }

  /** An operand, flag or modifier of the layout. */
  field(name: string): BitField {
    let field = this.byName.get(name);
    if (!field) {
      field = this.bits(this.specOf(name) as string);
      this.byName.set(name, field);
    }
    return field;
  }

  bits(spec: string): BitField {
    let field = this.bySpec.get(spec);
    if (!field) {
      field = new BitField(spec);
      this.bySpec.set(spec, field);
    }
    return field;
  }

  /** Writes the bits that select this encoding and an opcode. */
  identify(words: Words, opcode: number): void {
    const { marker } = this;
    words[0] = (words[0] & ~this.prefixMask) | this.prefixBits;
    marker?.field.write(words, marker.values[0]);
    this.opcode.write(words, opcode);
  }

  /** The bits that `identify` writes. */
  identifyingBits(): Words {
    const mask = newWords();
    mask[0] = this.prefixMask;
    this.marker?.field.mark(mask);
    this.opcode.mark(mask);
    return mask;
  }

  private specOf(name: string): string | undefined {
    const { operands, flags, modifiers } = this.layout;
    return operands[name] ?? flags?.[name] ?? modifiers?.[name];
  }
}

/** A target's encodings. Where two match the same bits, the earlier one is meant. */
export function encodingsOf(target: Target): Encoding[] {
  const groups = [vectorLayouts, scalarLayouts, memoryLayouts, graphicsLayouts];
  return groups.flatMap((layoutsOf) => layoutsOf(target)).map((layout) => new Encoding(layout));
}
