import type { Instruction } from "../../instruction.js";
import { type Expr, laneId, OPS } from "../expr.js";
import { fieldU, signExtend } from "../logic.js";
import { registerOf } from "../operands.js";
import type { LoweringContext, Operation } from "../operation.js";
import {
  type Addressing,
  DWORD,
  dwordsIn,
  immediateOffset,
  inLds,
  isCoherent,
  ldsAddressInM0,
  loads,
  stores,
} from "./addressing.js";
import { type DataFile, dataFileOf, type Half, readData, VECTOR_DATA, writeHalf, writeResult } from "./registers.js";

/** A plain load or store. */
export interface Transfer {
  readonly kind: "load" | "store";
  readonly bytes: number;
  readonly signed?: boolean;
  /** The half of the register that a d16 form uses. */
  readonly half?: Half;
}

/** A type's name since gfx11, its older name, and what it means. */
type Row = readonly [name: string, older: string, shape: Omit<Transfer, "kind">];

const WHOLE_DWORDS: readonly Row[] = [1, 2, 3, 4, 8, 16].map((dwords) => [
  `b${32 * dwords}`,
  dwords === 1 ? "dword" : `dwordx${dwords}`,
  { bytes: DWORD * dwords },
]);
const BYTE_LOADS: readonly Row[] = [
  ["u8", "ubyte", { bytes: 1 }],
  ["i8", "sbyte", { bytes: 1, signed: true }],
];
const UNSIGNED_SHORT: Row = ["u16", "ushort", { bytes: 2 }];
const SIGNED_SHORT: Row = ["i16", "sshort", { bytes: 2, signed: true }];
const SHORT: Row = ["b16", "short", { bytes: 2 }];
const BYTE: Row = ["b8", "byte", { bytes: 1 }];

function named(kind: Transfer["kind"], rows: readonly Row[], half?: Half): [string, Transfer][] {
  const d16 = half === "high" ? "d16_hi" : "d16";
  return rows.flatMap(([name, older, shape]) => {
    const spellings = half ? [`${d16}_${name}`, `${name}_${d16}`, `${older}_${d16}`] : [name, older];
    return spellings.map((spelling): [string, Transfer] => [`${kind}_${spelling}`, { kind, ...shape, half }]);
  });
}

/** By what follows the memory's name in a mnemonic, such as `load_b32`. */
export const TRANSFERS: ReadonlyMap<string, Transfer> = new Map([
  ...named("load", [...WHOLE_DWORDS, ...BYTE_LOADS, UNSIGNED_SHORT, SIGNED_SHORT]),
  ...named("load", [...BYTE_LOADS, SHORT, UNSIGNED_SHORT], "low"),
  ...named("load", [...BYTE_LOADS, SHORT, UNSIGNED_SHORT], "high"),
  ...named("store", [...WHOLE_DWORDS, BYTE, SHORT]),
  ...named("store", [BYTE, SHORT], "high"),
]);

/** What a load fetched, extended to whole dwords. */
function loadedWords({ bytes, signed }: Transfer, file: DataFile): Expr[] {
  const words = file.read(file.loaded, dwordsIn(bytes));
  return signed ? [signExtend(words[0], 8 * bytes)] : words;
}

export function lowerTransfer(
  transfer: Transfer,
  addressing: Addressing,
  instruction: Instruction,
  context: LoweringContext,
): Operation {
  const { kind, bytes, half } = transfer;
  const coherent = isCoherent(instruction, kind);
  if (kind === "store") {
    const words = readData(instruction, "data0", dwordsIn(bytes));
    // The rest of the register is not a read, and a d16 load may still be filling it.
    const data = bytes < DWORD ? [fieldU(words[0], half ? 16 : 0, 8 * bytes)] : words;
    return { writes: [], accesses: stores(addressing, bytes, data, coherent) };
  }
  const file = dataFileOf(instruction);
  const words = loadedWords(transfer, file);
  return {
    accesses: loads(addressing, bytes, file.loaded, coherent),
    writes: half
      ? [writeHalf(registerOf(instruction, "dst"), half, words[0], context)]
      : writeResult(instruction, words),
  };
}

const WIDE_LDS_SLOT = 16;

/** Each lane's own slot in LDS, after the address in M0 and the instruction's offset. */
export function ldsSlots(bytes: number, instruction: Instruction, context: LoweringContext): Addressing {
  const slotBytes = bytes > DWORD ? WIDE_LDS_SLOT : DWORD;
  return inLds(OPS.add(ldsAddressInM0(context), OPS.shl(laneId, Math.log2(slotBytes))), immediateOffset(instruction));
}

/** A load that goes to LDS and to no register. A byte or a short fills a dword. */
export function lowerLoadIntoLds(
  transfer: Transfer,
  addressing: Addressing,
  instruction: Instruction,
  context: LoweringContext,
): Operation {
  const words = loadedWords(transfer, VECTOR_DATA);
  return {
    writes: [],
    accesses: [
      ...loads(addressing, transfer.bytes, VECTOR_DATA.loaded, isCoherent(instruction, "load")),
      ...stores(ldsSlots(transfer.bytes, instruction, context), DWORD * words.length, words),
    ],
  };
}
