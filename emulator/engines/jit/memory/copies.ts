import { WRITTEN_BITS } from "../../../state/layout.js";
import { beyond, loadSpan, type Place } from "../../../state/spans.js";
import { CHUNK_LANES, type WaveCode } from "../../../state/wave-code.js";
import type { Local } from "../../../wasm/code.js";
import { I32, I32x4, I64, Type, V128 } from "../../../wasm/opcodes.js";
import type { LastingMachine } from "../../machine.js";
import { type AccessShape, dwordsOf, Parameter, writtenPlaneOf } from "./access-shape.js";
import type { Column, LaneVisitor } from "./lane-walk.js";

const WORD_LOADS: Readonly<Record<number, number>> = { 1: I32.load8U, 2: I32.load16U, 4: I32.load };
const LANE_LOADS: Readonly<Record<number, number>> = { 1: V128.load8Lane, 2: V128.load16Lane };
const WORD_STORES: Readonly<Record<number, number>> = { 1: I32.store8, 2: I32.store16, 4: I32.store };

/** Rows of the wave that are copied to or from memory, or from a plane of it. */
export interface Transfer {
  /** The heap address of the first row. */
  readonly rows: Local;
  readonly plane: number;
}

export function transfersOf(code: WaveCode, machine: LastingMachine, shape: AccessShape): Transfer[] {
  const data = [{ rows: Parameter.dataRow, plane: 0 }];
  const plane = shape.movesWrittenBits ? writtenPlaneOf(machine, shape) : 0;
  return plane === 0 ? data : [...data, { rows: code.rowAddress(WRITTEN_BITS).keep(Type.i32), plane }];
}

/** Copies between registers and memory. */
export class Copies implements LaneVisitor {
  /** How far apart in memory neighbouring lanes are when they are in order, and one lane's dwords. */
  private readonly laneStride: number;
  private readonly dwordStride: number;
  private readonly dwords: readonly number[];
  private readonly width: number;
  private readonly isLoad: boolean;
  /** Whether each lane has 64 bits in one piece. They move at once, since they may be an atomic load or store. */
  private readonly isPair: boolean;
  private readonly transfers: readonly Transfer[];

  constructor(
    private readonly code: WaveCode,
    machine: LastingMachine,
    shape: AccessShape,
  ) {
    const { space, bytes, kind } = shape;
    this.laneStride = space === "scratch" ? 4 : bytes;
    this.dwordStride = space === "scratch" ? code.rowBytes : 4;
    this.dwords = dwordsOf(bytes);
    this.width = Math.min(bytes, 4);
    this.isLoad = kind === "load";
    this.isPair = bytes === 8 && space !== "scratch";
    this.transfers = transfersOf(code, machine, shape);
  }

  /** A chunk whose lanes follow one another in memory. */
  emitNeighbours(first: Place, column: Column): void {
    const fillsVector = this.laneStride === 4 || (this.laneStride < 4 && this.isLoad);
    if (!fillsVector) {
      const places = Array.from({ length: CHUNK_LANES }, (_, lane) => beyond(first, lane * this.laneStride));
      this.emitScattered(places, column);
      return;
    }
    this.forEachRow(column, (register, inMemory) => {
      if (this.isLoad) this.loadWidened(register, beyond(first, inMemory));
      else this.copy(beyond(first, inMemory), register, V128.load, V128.store);
    });
  }

  /** A chunk whose lanes lie anywhere. */
  emitScattered(places: readonly Place[], column: Column): void {
    const { code } = this;
    if (this.dwords.length === CHUNK_LANES && this.dwordStride === 4) this.emitTransposed(places, column);
    else if (this.isPair && this.isLoad) this.loadPairs(places, column);
    else if (this.isLoad && this.width < 4) this.loadNarrow(places, column);
    else if (this.isLoad) {
      this.forEachRow(column, (register, inMemory) => {
        loadSpan(code.get(register.host), { words: places }, inMemory).memory(V128.store, register.offset);
      });
    } else {
      for (const [lane, place] of places.entries()) this.emitLane(place, { ...column, bytes: column.bytes + 4 * lane });
    }
  }

  emitLane(place: Place, column: Column): void {
    if (this.isPair) {
      this.copyPair(place, column);
      return;
    }
    this.forEachRow(column, (register, inMemory) => {
      if (this.isLoad) this.copy(register, beyond(place, inMemory), WORD_LOADS[this.width], I32.store);
      else this.copy(beyond(place, inMemory), register, I32.load, WORD_STORES[this.width]);
    });
  }

  /** Four dwords of four lanes are a square, whose rows in memory are its columns in registers. */
  private emitTransposed(places: readonly Place[], column: Column): void {
    const { code } = this;
    for (const transfer of this.transfers) {
      const first = this.registerAt(transfer, column);
      const registers = this.dwords.map((dword) => beyond(first, dword * code.rowBytes));
      const memory = places.map((place) => beyond(place, transfer.plane));
      const [from, to] = this.isLoad ? [memory, registers] : [registers, memory];
      const [a, b, c, d] = from.map(({ host, offset }) => code.get(host).memory(V128.load, offset).keep(Type.v128));
      for (const [index, { host, offset }] of to.entries()) {
        const [word, half] = [index & 2, 2 * (index & 1)];
        code
          .get(host)
          .get(a)
          .get(b)
          .shuffle(word, word + 4, word + 1, word + 5);
        code
          .get(c)
          .get(d)
          .shuffle(word, word + 4, word + 1, word + 5);
        code.shuffle(half, half + 1, half + 4, half + 5).memory(V128.store, offset);
      }
      for (const local of [a, b, c, d]) code.release(local);
    }
  }

  private loadNarrow(places: readonly Place[], column: Column): void {
    const { code, width } = this;
    this.forEachRow(column, (register, inMemory) => {
      code.get(register.host);
      for (const { host } of places.toReversed()) code.get(host);
      code.i32(0).op(I32x4.splat);
      for (const [lane, { offset }] of places.entries())
        code.memory(LANE_LOADS[width], offset + inMemory).lane((lane * 4) / width);
      code.memory(V128.store, register.offset);
    });
  }

  private copyPair({ host, offset }: Place, column: Column): void {
    const { code } = this;
    this.forEachPair(column, ([low, high], plane) => {
      if (this.isLoad) {
        const pair = code
          .get(host)
          .memory(I64.load, offset + plane)
          .keep(Type.i64);
        code.get(low.host).get(pair).op(I32.wrap).memory(I32.store, low.offset);
        code.get(high.host).get(pair).i64(32).op(I64.shrU).op(I32.wrap).memory(I32.store, high.offset);
        code.release(pair);
        return;
      }
      code.get(host).get(high.host).get(low.host).memory(V128.load32Zero, low.offset);
      code.memory(V128.load32Lane, high.offset).lane(1);
      code.memory(V128.store64Lane, offset + plane).lane(0);
    });
  }

  private loadPairs(places: readonly Place[], column: Column): void {
    const { code } = this;
    this.forEachPair(column, (rows, plane) => {
      const loadTwo = (first: Place, second: Place): Local => {
        code
          .get(second.host)
          .get(first.host)
          .memory(V128.load64Zero, first.offset + plane);
        return code
          .memory(V128.load64Lane, second.offset + plane)
          .lane(1)
          .keep(Type.v128);
      };
      this.splitPairs(loadTwo(places[0], places[1]), loadTwo(places[2], places[3]), rows);
    });
  }

  /** Each vector has the pairs of two lanes. */
  private splitPairs(first: Local, second: Local, rows: readonly Place[]): void {
    const { code } = this;
    for (const [dword, { host, offset }] of rows.entries()) {
      code.get(host).get(first).get(second);
      code.shuffle(dword, dword + 2, dword + 4, dword + 6).memory(V128.store, offset);
    }
    for (const local of [first, second]) code.release(local);
  }

  private forEachPair(column: Column, emit: (rows: readonly Place[], plane: number) => void): void {
    for (const transfer of this.transfers) {
      const low = this.registerAt(transfer, column);
      emit([low, beyond(low, this.code.rowBytes)], transfer.plane);
    }
  }

  /** `inMemory` is the distance from a lane's address to what the row holds. */
  private forEachRow(column: Column, emit: (register: Place, inMemory: number) => void): void {
    for (const transfer of this.transfers) {
      const first = this.registerAt(transfer, column);
      for (const dword of this.dwords)
        emit(beyond(first, dword * this.code.rowBytes), transfer.plane + dword * this.dwordStride);
    }
  }

  private registerAt({ rows }: Transfer, { local, bytes }: Column): Place {
    const host = local === undefined ? rows : this.code.get(rows).get(local).op(I32.add).keep(Type.i32);
    return { host, offset: bytes };
  }

  private loadWidened(to: Place, from: Place): void {
    const { code, laneStride } = this;
    code.get(to.host).get(from.host).loadNeighbours(laneStride, from.offset).memory(V128.store, to.offset);
  }

  private copy(to: Place, from: Place, load: number, store: number): void {
    this.code.get(to.host).get(from.host).memory(load, from.offset).memory(store, to.offset);
  }
}
