import { FLAT_SCRATCH } from "../../../../isa/registers.js";
import { WAVE_SCRATCH_BASE } from "../../../../isa/semantics/operation.js";
import { type LaneAccess, LaneAccesses } from "../../../code/lane-accesses.js";
import type { AccessStep } from "../../../code/steps.js";
import { lowBytes } from "../../../state/heap.js";
import { Space } from "../../../state/in-flight.js";
import { ACCESS_LANES, STAGING, WAVE_OFFSET } from "../../../state/layout.js";
import type { Machine } from "../../machine.js";
import type { Future } from "./future.js";
import { FreshSymbols, isKnown, knownOrNot, Row, UNKNOWN } from "./row.js";
import type { SharedWords } from "./shared-words.js";
import { applyWrites } from "./writes.js";

/** Up to four bytes of one lane's access. */
interface Piece {
  readonly lane: number;
  readonly isScratch: boolean;
  readonly host: number;
  readonly bytes: number;
}

/** Where a piece of scratch is: the index of its row, and its first bit in the lane's word. */
const rowOf = ({ host, lane }: Piece): number => (host >>> 2) - lane;
const shiftOf = ({ host }: Piece): number => 8 * (host & 3);

function lanesOf(future: Future, { file, lanes }: AccessStep): readonly number[] | undefined {
  if (file === "vector") return future.lanesIn(lanes);
  const flag = lanes === ACCESS_LANES ? future.scalar(lanes) : -1;
  if (flag === undefined) return undefined;
  return flag === 0 ? [] : [0];
}

function wordIn(future: Future, { file }: AccessStep, register: number, lane: number): number {
  return file === "scalar" ? future.scalarWord(register) : future.vectorRow(register).words[lane];
}

function setWords(future: Future, { file }: AccessStep, register: number, words: number[]): void {
  if (file === "scalar") future.setScalar(register, Math.min(words[0], UNKNOWN));
  else future.setVectorRow(register, new Row(words));
}

/** Loads, stores and atomics that a wave may come to make. They leave the real memory alone. */
export class FutureAccesses {
  private readonly accesses: LaneAccesses;

  constructor(
    { regions, slotPlan, waveSize }: Machine,
    private readonly shared: SharedWords,
  ) {
    this.accesses = new LaneAccesses(regions, slotPlan, waveSize);
  }

  /** The memories that the latest access addressed. */
  get spaces(): number {
    return this.accesses.spaces;
  }

  /** Tells whether its effects can be foreseen. `seen` takes the shared words that it reads and that do not change. */
  run(future: Future, step: AccessStep, active: readonly number[], seen: Map<number, number>): boolean {
    if (applyWrites(future, step.staging.writes, active).length > 1) return false;
    const isLocated = this.locate(future, step);
    if (!isLocated && step.kind !== "load") return false;
    const dwords = Array.from({ length: Math.ceil(step.bytes / 4) }, (_, dword) => dword);
    const { into, update, file } = step;
    if (step.kind !== "store" && into !== undefined) {
      const unknown = (): number[] => Array.from({ length: future.wave.size }, (_, lane) => UNKNOWN + lane);
      for (const dword of dwords)
        setWords(future, step, into + dword, isLocated ? this.load(future, step, dword, seen) : unknown());
    }
    if (update) applyWrites(future, update.writes, active);
    if (step.kind !== "load") for (const dword of dwords) this.store(future, step, dword, STAGING[file].data + dword);
    return true;
  }

  /** Tells whether every address is known, and in scratch keeps to the lane's own words. */
  private locate(future: Future, step: AccessStep): boolean {
    const { accesses } = this;
    const { wave } = future;
    const { space, file, bytes } = step;
    const lanes = lanesOf(future, step);
    const offset = future.scalar(space === "flat" ? FLAT_SCRATCH : WAVE_OFFSET);
    if (!lanes || offset === undefined) return false;
    accesses.clear(space === "flat" ? (offset - wave.scalar(WAVE_SCRATCH_BASE)) | 0 : offset);
    for (const lane of lanes) {
      const low = wordIn(future, step, STAGING[file].address, lane);
      const high = wordIn(future, step, STAGING[file].address + 1, lane);
      if (!isKnown(low) || !isKnown(high)) return false;
      accesses.add(wave, step, lane, low, high);
    }
    const keepsToItsWords = ({ space, host }: LaneAccess): boolean =>
      space !== Space.scratch || (accesses.waveOffset % (4 * wave.size) === 0 && (host & 3) + Math.min(bytes, 4) <= 4);
    return !accesses.refused && accesses.served.length === 0 && accesses.lanes.every(keepsToItsWords);
  }

  private piecesOf(dword: number): Piece[] {
    const byte = 4 * dword;
    return this.accesses.lanes
      .filter(({ bytesInside }) => bytesInside > byte)
      .map((access) => ({
        lane: access.lane,
        isScratch: access.space === Space.scratch,
        host: this.accesses.hostOf(access, byte),
        bytes: Math.min(access.bytesInside - byte, 4),
      }));
  }

  private load(future: Future, { kind }: AccessStep, dword: number, seen: Map<number, number>): number[] {
    const words = new Array<number>(future.wave.size).fill(0);
    const symbols = new FreshSymbols();
    for (const piece of this.piecesOf(dword)) {
      const { lane, host, bytes } = piece;
      if (piece.isScratch) {
        const word = future.rowAt(rowOf(piece)).words[lane];
        const shift = shiftOf(piece);
        words[lane] = isKnown(word)
          ? (word >> shift) & lowBytes(bytes)
          : symbols.for(`${rowOf(piece)} ${shift} ${word}`);
      } else {
        // The lanes of an atomic take turns, so each may find another value.
        words[lane] = this.shared.read(host, bytes, seen) ?? symbols.for(kind === "atomic" ? -1 - lane : host);
      }
    }
    return words;
  }

  private store(future: Future, step: AccessStep, dword: number, register: number): void {
    const rows = new Map<number, number[]>();
    const symbols = new FreshSymbols();
    for (const piece of this.piecesOf(dword)) {
      const { lane, host, bytes } = piece;
      const value = wordIn(future, step, register, lane);
      if (!piece.isScratch) {
        this.shared.write(host, bytes, knownOrNot(value));
        continue;
      }
      const words = rows.get(rowOf(piece)) ?? future.rowAt(rowOf(piece)).words.slice();
      rows.set(rowOf(piece), words);
      const [old, shift] = [bytes === 4 ? 0 : words[lane], shiftOf(piece)];
      const mask = lowBytes(bytes) << shift;
      const isSure = isKnown(old) && isKnown(value);
      words[lane] = isSure ? (old & ~mask) | ((value << shift) & mask) : symbols.for(`${old} ${shift} ${value}`);
    }
    for (const [index, words] of rows) future.rows.set(index, new Row(words));
  }
}
