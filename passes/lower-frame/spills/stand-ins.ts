// How a tuple is cut into pieces for a spill, and the copies for the dwords that stay in registers.

import type { RegisterRange } from "../../../isa/registers.js";
import { isAgpr, type NamedRegister, part } from "../../mir/registers.js";
import { killed, line, USES_EXEC } from "../code.js";

/** A move between vector registers and a slot. */
export interface Transfer {
  readonly isSave: boolean;
  readonly data: NamedRegister;
  readonly isKill?: boolean;
  readonly slot: number;
  /** In bytes, from the start of the slot. */
  readonly offset?: number;
  /** They hold the last dwords of `data`, in place of the slot. */
  readonly standIns?: readonly RegisterRange[];
  /** The slot is not read again, so its cache line may go. */
  readonly isLastUse?: boolean;
}

/** The dwords of a tuple that one memory instruction can move. */
export interface Piece {
  readonly at: number;
  readonly count: number;
  /** How many of them, from the first, have no stand-in. */
  readonly inMemory: number;
  readonly isFirst: boolean;
  readonly isLast: boolean;
}

const WIDEST_SCRATCH_ACCESS = 4;

export function piecesOf({ data, standIns = [] }: Transfer, isWide: boolean): Piece[] {
  const widest = isWide ? WIDEST_SCRATCH_ACCESS : 1;
  return Array.from({ length: Math.ceil(data.count / widest) }, (_, index) => {
    const at = index * widest;
    const count = Math.min(widest, data.count - at);
    const inMemory = Math.min(Math.max(data.count - standIns.length - at, 0), count);
    return { at, count, inMemory, isFirst: at === 0, isLast: at + count === data.count };
  });
}

/** The ends of a tuple name all of it, which tells LLVM's verifier that parts may be undefined. */
function tupleOperands({ isSave, data, isKill = false }: Transfer, piece: Piece, dword: number): string {
  if (data.count === 1 || !(piece.isFirst || piece.isLast)) return "";
  const isOpening = piece.isFirst && dword === piece.at + piece.count - 1;
  const definition = isOpening ? line`, implicit-def ${data}` : "";
  const isClosing = piece.isLast && dword === piece.at;
  return isOpening && !isSave ? definition : line`${definition}, implicit ${killed(isKill && isClosing)}${data}`;
}

/** Lines of MIR, from the last dword of the piece down. */
export function standInCopies(transfer: Transfer, piece: Piece): string[] {
  const { isSave, data, isKill = false, standIns = [] } = transfer;
  return Array.from({ length: piece.count - piece.inMemory }, (_, index) => {
    const dword = piece.at + piece.count - 1 - index;
    const ends = [standIns[dword - data.count + standIns.length], part(data, dword)];
    const [to, from] = isSave ? ends : ends.reverse();
    const source = line`${killed(isKill)}${from}`;
    const tuple = tupleOperands(transfer, piece, dword);
    if (isAgpr(to) === isAgpr(from)) return line`${to} = COPY ${source}${tuple}`;
    return line`${to} = V_ACCVGPR_${isAgpr(to) ? "WRITE" : "READ"}_B32_e64 ${source}, ${USES_EXEC}${tuple}`;
  });
}
