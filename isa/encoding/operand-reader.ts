import type { Operand, Role } from "../instruction.js";
import type { WaveSize } from "../targets.js";
import { newWords, WORD_BITS, type Words } from "./bit-field.js";
import { CODINGS, type Known, widthOf } from "./codings.js";
import type { Encoding } from "./encoding.js";
import { OperandBits } from "./operand-bits.js";
import type { Row } from "./rows.js";
import { classOf } from "./source-codes.js";
import type { CodingName, OperandSlot } from "./table.js";

export type Mutable<Type> = { -readonly [Key in keyof Type]: Type[Key] };

/** Those in which an operand is always there, and only its own field and flags say what it is. */
const SELF_CONTAINED: ReadonlySet<CodingName> = new Set(["source", "vector", "vcc", "unprintedVcc"]);

function withSourceModifiers(operand: Mutable<Operand>, slot: OperandSlot, bits: OperandBits): Operand {
  if (slot.neg && bits.get(slot.neg)) operand.neg = true;
  if (slot.abs && bits.get(slot.abs)) operand.abs = true;
  if (slot.sext && bits.get(slot.sext)) operand.sext = true;
  return operand;
}

const rotated = (bits: number, by: number): number => (bits << by) | (bits >>> -by);

/** Reads one slot of one encoding. Instructions that have the same bits there share the operand. */
export class OperandReader {
  readonly role: Role;
  /** The bits of the first two words that decide the operand, and a rotation that keeps those of the second apart. */
  private readonly firstMask: number;
  private readonly secondMask: number;
  private readonly rotation: number;
  /** By those bits, unless others matter too. */
  private readonly inWave32: Map<number, Operand> | undefined;
  private readonly inWave64: Map<number, Operand> | undefined;

  constructor(
    readonly slot: OperandSlot,
    encoding: Encoding,
  ) {
    const { field, neg, abs, sext, acc, half, coding } = slot;
    const isSelfContained = SELF_CONTAINED.has(coding);
    const masks = newWords();
    for (const name of isSelfContained ? [field, neg, abs, sext, acc, half === "register" ? undefined : half] : []) {
      if (name) encoding.field(name).mark(masks);
    }
    let rotation = 0;
    while (rotation < WORD_BITS && (rotated(masks[1], rotation) & masks[0]) !== 0) rotation++;
    const shares = isSelfContained && rotation < WORD_BITS && masks.every((mask, word) => word < 2 || mask === 0);
    this.role = slot.role;
    this.firstMask = masks[0];
    this.secondMask = masks[1];
    this.rotation = rotation;
    this.inWave32 = shares ? new Map() : undefined;
    this.inWave64 = shares ? new Map() : undefined;
  }

  /** `known` holds the operands that follow this one. */
  read(row: Row, words: Words, known: Known, waveSize: WaveSize): Operand | "absent" | "invalid" {
    const byBits = waveSize === 64 ? this.inWave64 : this.inWave32;
    if (byBits === undefined) return this.readAnew(row, words, known, waveSize);
    const { firstMask, secondMask } = this;
    const key = (words[0] & firstMask) | (secondMask === 0 ? 0 : rotated(words[1] & secondMask, this.rotation));
    const shared = byBits.get(key);
    if (shared !== undefined) return shared;
    const operand = this.readAnew(row, words, known, waveSize);
    if (typeof operand !== "string" && operand.kind !== "literal") byBits.set(key, operand);
    return operand;
  }

  private readAnew(row: Row, words: Words, known: Known, waveSize: WaveSize): Operand | "absent" | "invalid" {
    const { slot } = this;
    const bits = new OperandBits(row, words);
    const coding = CODINGS[slot.coding];
    const count = widthOf(slot, known, row, waveSize);
    if (count === 0 || coding.isPresent?.(bits) === false) return "absent";
    const operand = coding.read(bits, slot, count);
    return operand && slot.accepts.includes(classOf(operand)) ? withSourceModifiers(operand, slot, bits) : "invalid";
  }
}
