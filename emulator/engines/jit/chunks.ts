import { EXEC } from "../../../isa/registers.js";
import { loadSpan, type Span, storeSpan } from "../../state/spans.js";
import { CHUNK_BYTES, CHUNK_LANES, WAVE, type WaveCode } from "../../state/wave-code.js";
import type { Local } from "../../wasm/code.js";
import { I32, I32x4, I64, Op, Type, V128 } from "../../wasm/opcodes.js";

/** A way to go through the lanes of a wave, four at a time. All but `forEach` concern the present four. */
export interface Chunks {
  forEach(emitBody: () => void): void;
  /** Pushes their words of a VGPR, or of a row at an offset in the function's `Tables`. */
  loadRegister(register: number): void;
  loadTable(offset: number): void;
  /** Pops a vector. */
  storeRegister(register: number): void;
  /** Pushes their flags from a lane mask, which is an i64. */
  flagsOf(mask: Local): void;
  /** Pops a vector of flags, and sets their bits in a lane mask. */
  addToMask(mask: Local): void;
  /** Pushes an i64 that says which four they are. */
  pushPosition(): void;
  /** The same way in another function, starting from such a position. */
  resumedIn(code: WaveCode, pushStart: () => void): Chunks;
}

/** Every lane in order, or as far as the last active one. */
export class NeighbourChunks implements Chunks {
  /** The wave's address plus the offset of the chunk in a row, and the number of its first lane as an i64. */
  private pointer = WAVE;
  private firstLane = WAVE;

  constructor(
    private readonly code: WaveCode,
    private readonly endsEarly: boolean,
    private readonly pushStart?: () => void,
  ) {}

  forEach(emitBody: () => void): void {
    const { code } = this;
    const pointer = code.get(WAVE).keep(Type.i32);
    const firstLane = code.i64(0).keep(Type.i64);
    const lanesLeft = this.endsEarly ? code.mask(EXEC).keep(Type.i64) : undefined;
    if (this.pushStart) {
      this.pushStart();
      code.tee(firstLane).op(I32.wrap).i32(2).op(I32.shl).get(WAVE).op(I32.add).set(pointer);
      if (lanesLeft !== undefined) code.get(lanesLeft).get(firstLane).op(I64.shrU).set(lanesLeft);
    }
    this.pointer = pointer;
    this.firstLane = firstLane;
    code.loop((again) => {
      emitBody();
      code.increase(pointer, CHUNK_BYTES).get(firstLane).i64(CHUNK_LANES).op(I64.add).set(firstLane);
      if (lanesLeft === undefined) code.get(firstLane).i64(code.waveSize).op(I64.ne);
      else code.dropChunk(lanesLeft);
      code.brIf(again);
    });
    for (const local of [pointer, firstLane, lanesLeft]) if (local !== undefined) code.release(local);
  }

  pushPosition(): void {
    this.code.get(this.firstLane);
  }

  resumedIn(code: WaveCode, pushStart: () => void): Chunks {
    return new NeighbourChunks(code, this.endsEarly, pushStart);
  }

  /** Pushes the offset of the chunk in a row, plus the base of the tables. */
  pushColumnInTables(): WaveCode {
    return this.code.base().get(WAVE).op(I32.sub).get(this.pointer).op(I32.add);
  }

  loadRegister(register: number): void {
    this.code.get(this.pointer).memory(V128.load, this.code.rowOffset(register));
  }

  loadTable(offset: number): void {
    this.pushColumnInTables().memory(V128.load, offset);
  }

  storeRegister(register: number): void {
    const { code } = this;
    const value = code.keep(Type.v128);
    code.get(this.pointer).get(value).memory(V128.store, code.rowOffset(register)).release(value);
  }

  flagsOf(mask: Local): void {
    this.code.get(mask).get(this.firstLane).op(I64.shrU).flagsOfLowBits();
  }

  addToMask(mask: Local): void {
    this.code.op(I32x4.bitmask).op(I64.extendU).get(this.firstLane).op(I64.shl).get(mask).op(I64.or).set(mask);
  }
}

interface PickedLane {
  /** Its number, as an i64, and the wave's address plus its offset in a row. */
  readonly number: Local;
  readonly host: Local;
}

/** The active lanes only, wherever they lie. The last chunk is filled up with repeats of its last lane. */
export class ActiveChunks implements Chunks {
  private lanes: PickedLane[] = [];

  /** `pushLanes` pushes the mask of the lanes to go through. */
  constructor(
    private readonly code: WaveCode,
    private readonly pushLanes: () => void = () => code.mask(EXEC),
  ) {}

  forEach(emitBody: () => void): void {
    const { code } = this;
    this.pushLanes();
    const lanesLeft = code.keep(Type.i64);
    code.block((done) =>
      code.loop((again) => {
        code.get(lanesLeft).op(I64.eqz).brIf(done);
        while (this.lanes.length < CHUNK_LANES) this.lanes.push(this.pickLane(lanesLeft));
        emitBody();
        code.br(again);
      }),
    );
    for (const local of [lanesLeft, ...this.lanes.flatMap(({ number, host }) => [number, host])]) code.release(local);
  }

  /** The active lanes from the first of the four on. */
  pushPosition(): void {
    this.code.mask(EXEC).i64(-1).get(this.lanes[0].number).op(I64.shl).op(I64.and);
  }

  resumedIn(code: WaveCode, pushStart: () => void): Chunks {
    return new ActiveChunks(code, pushStart);
  }

  loadRegister(register: number): void {
    loadSpan(this.code, this.words, this.code.rowOffset(register));
  }

  loadTable(offset: number): void {
    this.pushEach(({ host }) => this.code.base().get(WAVE).op(I32.sub).get(host).op(I32.add).memory(I32.load, offset));
  }

  storeRegister(register: number): void {
    const { code } = this;
    const value = code.keep(Type.v128);
    storeSpan(code, this.words, code.rowOffset(register), value);
    code.release(value);
  }

  flagsOf(mask: Local): void {
    const { code } = this;
    this.pushEach(({ number }) => code.get(mask).get(number).op(I64.shrU).op(I32.wrap));
    code.i32(31).op(I32x4.shl).i32(31).op(I32x4.shrS);
  }

  addToMask(mask: Local): void {
    const { code } = this;
    const bits = code.op(I32x4.bitmask).op(I64.extendU).keep(Type.i64);
    code.get(mask);
    for (const [index, { number }] of this.lanes.entries())
      code.get(bits).i64(index).op(I64.shrU).i64(1).op(I64.and).get(number).op(I64.shl).op(I64.or);
    code.set(mask).release(bits);
  }

  private get words(): Span {
    return { words: this.lanes.map(({ host }) => ({ host, offset: 0 })) };
  }

  private pickLane(lanesLeft: Local): PickedLane {
    const { code } = this;
    const previous = this.lanes.at(-1);
    code.get(lanesLeft).op(I64.ctz);
    if (previous) code.get(previous.number).get(lanesLeft).i64(0).op(I64.ne).op(Op.select);
    const number = code.keep(Type.i64);
    code.withoutLowestLane(lanesLeft).set(lanesLeft);
    return { number, host: code.get(number).op(I32.wrap).i32(2).op(I32.shl).get(WAVE).op(I32.add).keep(Type.i32) };
  }

  /** Pushes a vector of a word for each lane. */
  private pushEach(pushWord: (lane: PickedLane) => void): void {
    for (const [index, lane] of this.lanes.entries()) {
      pushWord(lane);
      if (index === 0) this.code.op(I32x4.splat);
      else this.code.op(I32x4.replaceLane).lane(index);
    }
  }
}
