import type { Instruction, Operand, Role, VectorOperand } from "../instruction.js";
import type { WaveSize } from "../targets.js";
import { MAX_WORDS, newWords, WORD_BITS, WORD_BYTES, type Words } from "./bit-field.js";
import { CODINGS, returnsValue, widthOf } from "./codings.js";
import { sizeOf, writeRow } from "./encode.js";
import { extraAddressWords, imageAddressWidths, moreAddressFields } from "./image.js";
import { OperandBits } from "./operand-bits.js";
import type { Row, Rows } from "./rows.js";
import { classOf } from "./source-codes.js";
import { hasValidModifiers } from "./syntax/modifiers.js";
import type { OperandSlot } from "./table.js";

type Mutable<Type> = { -readonly [Key in keyof Type]: Type[Key] };
type Draft = Mutable<Instruction> & { operands: Partial<Record<Role, Operand>> };

// Reused, since decoding a library would otherwise spend its time allocating them.
const input = newWords();
const inputBytes = new Uint8Array(input.buffer);
const canonical = newWords();

/** Without `keepsSpareBits` it is faster, and the instruction may not encode to the same bytes again. */
export function decode(
  rows: Rows,
  bytes: Uint8Array,
  offset: number,
  waveSize: WaveSize,
  keepsSpareBits: boolean,
): Instruction | undefined {
  if (!readInput(bytes, offset)) return undefined;
  const instruction = decodeWords(rows, input, waveSize, keepsSpareBits);
  return instruction && offset + instruction.size <= bytes.length ? instruction : undefined;
}

export const opcodeAt = (rows: Rows, bytes: Uint8Array, offset: number): string | undefined =>
  readInput(bytes, offset) ? findRow(rows, input, false)?.mnemonic : undefined;

/** Fills `input`, if there is at least a word to read. */
function readInput(bytes: Uint8Array, offset: number): boolean {
  const available = bytes.length - offset;
  if (!(offset >= 0 && available >= WORD_BYTES)) return false;
  if (available < inputBytes.length) inputBytes.fill(0);
  inputBytes.set(bytes.subarray(offset, offset + inputBytes.length));
  return true;
}

export function decodeWords(
  rows: Rows,
  words: Words,
  waveSize: WaveSize,
  keepsSpareBits = true,
): Instruction | undefined {
  const row = findRow(rows, words, false);
  const instruction = row && readRow(row, words, waveSize);
  if (!instruction) return undefined;
  if (keepsSpareBits) writeRow(row, instruction, canonical.fill(0));
  if (instruction.format === "vopd") {
    const secondRow = findRow(rows, words, true);
    const second = secondRow && readRow(secondRow, words, waveSize);
    if (!second) return undefined;
    if (keepsSpareBits) writeRow(secondRow, second, canonical);
    instruction.size = second.size = Math.max(instruction.size, second.size);
    instruction.second = second;
  }
  if (keepsSpareBits) addSpareBits(instruction, words);
  return instruction;
}

function findRow(rows: Rows, words: Words, isSecond: boolean): Row | undefined {
  for (const group of rows.candidatesFor(words[0])) {
    const { encoding } = group;
    if (!encoding.matches(words) || !encoding.layout.isSecondHalf === isSecond) continue;
    const row = group.withOpcode(encoding.opcode.read(words));
    if (row) return row;
  }
  return undefined;
}

function addSpareBits(instruction: Draft, words: Words): void {
  const length = Math.min(instruction.size / WORD_BYTES, MAX_WORDS);
  for (let index = 0; index < length; index++) {
    if (words[index] === canonical[index]) continue;
    instruction.spareBits = Array.from({ length }, (_, at) => words[at] ^ canonical[at]);
    return;
  }
}

function readRow(row: Row, words: Words, waveSize: WaveSize): Draft | undefined {
  const { preset } = row.shape;
  if (row.required.some((mask, index) => (words[index] ^ (preset?.[index] ?? 0)) & mask)) return undefined;
  const bits = new OperandBits(row, words);
  const { format, extension } = row.encoding.layout;
  const draft: Draft = { mnemonic: row.mnemonic, format, size: 0, operands: {}, modifiers: readModifiers(bits) };
  if (extension) draft.extension = extension;
  if (!hasValidModifiers(draft.modifiers, row)) return undefined;
  if (waveSize === 32 && row.modifiers.some(({ name, needsWave64 }) => needsWave64 && draft.modifiers[name]))
    return undefined;
  for (const slot of row.operands) {
    const coding = CODINGS[slot.coding];
    const count = widthOf(slot, draft, row, waveSize);
    if (count === 0 || coding.isPresent?.(bits) === false) continue;
    const operand = coding.read(bits, slot, count);
    if (!operand || !slot.accepts.includes(classOf(operand))) return undefined;
    draft.operands[slot.role] = withSourceModifiers(operand, slot, bits);
    if (slot.coding === "imageAddress" && !readMoreAddresses(draft, slot, bits)) return undefined;
  }
  if (row.isAtomic) addReturnedValue(draft);
  draft.size = sizeOf(row, draft);
  return draft;
}

function readModifiers(bits: OperandBits): Instruction["modifiers"] {
  const modifiers: Record<string, number | undefined> = {};
  const { row, words } = bits;
  for (const { name, bits: field, mask, signed } of row.fields) {
    const unused = signed ? WORD_BITS - field.width : 0;
    const value = ((field.read(words) & mask) << unused) >> unused;
    if (value !== 0) modifiers[name] = value;
  }
  // A gfx9 scalar access says whether it has an immediate offset. Beside a register, even an offset of 0 is printed.
  if (row.encoding.layout.flags?.imm && row.operands.some(({ coding }) => coding === "scalarOffset")) {
    if (!bits.get("imm")) delete modifiers.offset;
    else if (bits.get("soe")) modifiers.offset ??= 0;
  }
  return modifiers;
}

function withSourceModifiers(operand: Mutable<Operand>, slot: OperandSlot, bits: OperandBits): Operand {
  if (slot.neg && bits.get(slot.neg)) operand.neg = true;
  if (slot.abs && bits.get(slot.abs)) operand.abs = true;
  if (slot.sext && bits.get(slot.sext)) operand.sext = true;
  return operand;
}

function readMoreAddresses(draft: Draft, slot: OperandSlot, bits: OperandBits): boolean {
  const fields = moreAddressFields(bits.row, draft.modifiers);
  const widths = imageAddressWidths(slot, draft.modifiers, bits.row).slice(1);
  const { nsa } = draft.modifiers;
  if (nsa && nsa !== extraAddressWords(1 + widths.length)) return false;
  const addresses = widths.map((count, index) => bits.readVector(slot, fields[index].read(bits.words), count));
  if (addresses.length > 0) draft.moreAddresses = addresses as VectorOperand[];
  return !addresses.includes(undefined);
}

/** Buffer, image and scalar atomics return into their data registers; a compare-and-swap only into the first half. */
function addReturnedValue({ operands, modifiers, mnemonic }: Draft): void {
  const data = operands.data0;
  if (operands.dst || !returnsValue(modifiers) || (data?.kind !== "vector" && data?.kind !== "scalar")) return;
  operands.dst = { ...data, count: mnemonic.includes("cmpswap") ? Math.ceil(data.count / 2) : data.count };
}
