import { EXEC } from "../../../isa/registers.js";
import { loadSpan, type Span, storeSpan } from "../../state/spans.js";
import { CHUNK_LANES, WAVE, type WaveCode } from "../../state/wave-code.js";
import type { Local } from "../../wasm/code.js";
import { I32, I32x4, I64, Op, Type, V128 } from "../../wasm/opcodes.js";
import type { Chunks } from "./chunks.js";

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

  forEach(_masks: readonly Local[], emitBody: () => void): void {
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

  narrowedIn(code: WaveCode, pushLanes: () => void): Chunks {
    return new ActiveChunks(code, pushLanes);
  }

  loadRegister(register: number): void {
    loadSpan(this.code, this.words, this.code.rowOffset(register));
  }

  loadTable(offset: number): void {
    this.pushEach((lane) => this.pushInTables(lane).memory(I32.load, offset));
  }

  storeRegister(register: number, value: Local): void {
    storeSpan(this.code, this.words, this.code.rowOffset(register), value);
  }

  storeTable(offset: number, value: Local): void {
    for (const [index, lane] of this.lanes.entries())
      this.pushInTables(lane).get(value).memory(V128.store32Lane, offset).lane(index);
  }

  restoreRegister(register: number, address: number): void {
    const { code } = this;
    for (const { host } of this.lanes)
      code
        .get(host)
        .get(host)
        .get(WAVE)
        .op(I32.sub)
        .memory(I32.load, address)
        .memory(I32.store, code.rowOffset(register));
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

  private pushInTables({ host }: PickedLane): WaveCode {
    return this.code.base().get(WAVE).op(I32.sub).get(host).op(I32.add);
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
