import { badInput } from "../../../isa/errors.js";
import { type StreamName, streamOf } from "../printout.js";
import { SizedArguments, SLOT_BYTES, SlotArguments } from "./arguments.js";
import { formatted } from "./format.js";
import type { FormatTable } from "./format-table.js";

// One call of buffered printf leaves one record. Its first word tells what follows.

const WORD_BYTES = 4;
const HipControl = { formatIsHashed: 2, sizeShift: 2 } as const;
/** The last word of a string that has its terminator, as hexadecimal digits. */
const END_OF_STRING = /^((?!00)..)+(00)+$/;

export interface PrintRecord {
  readonly size: number;
  readonly stream: StreamName;
  readonly text: string;
}

/** The buffer from the start of a record on, and a flag for each byte that a wave has written. */
export interface Recorded {
  readonly bytes: Buffer;
  readonly written: Uint8Array;
}

const unknownFormat = (): Error =>
  badInput("the printf buffer names a format that amdhsa.printf in the metadata lacks");

function hipRecord({ bytes }: Recorded, { byHash }: FormatTable): PrintRecord {
  const control = bytes.readUInt32LE();
  const size = control >>> HipControl.sizeShift;
  if (size < WORD_BYTES + SLOT_BYTES || size > bytes.length)
    throw badInput(`the printf buffer holds a record of ${size} bytes, which does not fit`);
  const args = new SlotArguments(bytes.subarray(WORD_BYTES, size));
  const [hash] = (control & HipControl.formatIsHashed && args.elements(1)) || [];
  const format = hash ? byHash.get(hash.readBigUInt64LE()) : args.text();
  if (format === undefined) throw unknownFormat();
  return { size, stream: streamOf(control), text: formatted(format, args) };
}

/**
 * Where a string fills whole words, LLVM counts a word for its terminator and does not store it. The later arguments then
 * come early, and the record ends in words that nothing wrote.
 */
function openClArguments({ bytes, written }: Recorded, sizes: readonly number[], format: string): Buffer[] {
  const letters = format.replaceAll("%%", "").match(/(?<=%[^diouxXfFeEgGaAcsp]*)[diouxXfFeEgGaAcsp]/g) ?? [];
  const mayBeShort = sizes.map((size, index) => letters[index] === "s" && size > WORD_BYTES);
  let missingWords = Math.floor((written.length - 1 - written.lastIndexOf(1)) / WORD_BYTES);
  let start = WORD_BYTES;
  return sizes.map((size, index) => {
    const whole = bytes.subarray(start, start + size);
    const isEnded = END_OF_STRING.test(whole.subarray(-WORD_BYTES).toString("hex"));
    const candidatesLeft = mayBeShort.slice(index).filter(Boolean).length;
    const isShort = mayBeShort[index] && missingWords > 0 && (!isEnded || candidatesLeft <= missingWords);
    const argument = isShort ? whole.subarray(0, -WORD_BYTES) : whole;
    missingWords -= Number(isShort);
    start += argument.length;
    return argument;
  });
}

function openClRecord({ bytes, written }: Recorded, { byNumber }: FormatTable): PrintRecord {
  const call = byNumber.get(bytes.readUInt32LE());
  if (!call) throw unknownFormat();
  const size = call.sizes.reduce((sum, one) => sum + one, WORD_BYTES);
  const args = openClArguments({ bytes, written: written.subarray(0, size) }, call.sizes, call.format);
  return { size, stream: "stdout", text: formatted(call.format, new SizedArguments(args)) };
}

export const recordOf = (recorded: Recorded, table: FormatTable): PrintRecord =>
  table.byNumber.size > 0 ? openClRecord(recorded, table) : hipRecord(recorded, table);
