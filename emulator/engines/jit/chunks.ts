import { EXEC } from "../../../isa/registers.js";
import { CHUNK_BYTES, CHUNK_LANES, WAVE, type WaveCode } from "../../state/wave-code.js";
import type { Local } from "../../wasm/code.js";
import { I32, I32x4, I64, Type, V128 } from "../../wasm/opcodes.js";

/** A way to go through the lanes of a wave, four at a time. All but `forEach` concern the present four. */
export interface Chunks {
  /** `masks` are the i64 locals, all zero, that the body gives to `addToMask` once each. */
  forEach(masks: readonly Local[], emitBody: () => void): void;
  /** Pushes their words of a VGPR, or of a row at an offset in the function's `Tables`. */
  loadRegister(register: number): void;
  loadTable(offset: number): void;
  storeRegister(register: number, value: Local): void;
  storeTable(offset: number, value: Local): void;
  /** Copies their words from the row at a heap address. */
  restoreRegister(register: number, address: number): void;
  /** Pushes their flags from a lane mask, which is an i64. */
  flagsOf(mask: Local): void;
  /** Pops a vector of flags, and sets their bits in a lane mask. */
  addToMask(mask: Local): void;
  /** The same way in another function, for at least some lanes. */
  narrowedIn(code: WaveCode, pushLanes: () => void): Chunks;
}

/** Four lanes that lie side by side. */
export abstract class NeighbourChunks implements Chunks {
  /** The wave's address plus the offset of the chunk in a row. */
  protected pointer = WAVE;

  constructor(protected readonly code: WaveCode) {}

  abstract forEach(masks: readonly Local[], emitBody: () => void): void;
  abstract addToMask(mask: Local): void;

  narrowedIn(code: WaveCode, pushLanes: () => void): Chunks {
    return new SomeChunks(code, pushLanes);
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

  storeRegister(register: number, value: Local): void {
    this.code.get(this.pointer).get(value).memory(V128.store, this.code.rowOffset(register));
  }

  storeTable(offset: number, value: Local): void {
    this.pushColumnInTables().get(value).memory(V128.store, offset);
  }

  restoreRegister(register: number, address: number): void {
    const { code, pointer } = this;
    code.get(pointer).get(pointer).get(WAVE).op(I32.sub).memory(V128.load, address);
    code.memory(V128.store, code.rowOffset(register));
  }

  flagsOf(mask: Local): void {
    this.code.get(mask);
    this.pushFirstLane().op(I64.shrU).flagsOfLowBits();
  }

  /** As an i64. */
  protected pushFirstLane(): WaveCode {
    return this.code.get(this.pointer).get(WAVE).op(I32.sub).i32(2).op(I32.shrU).op(I64.extendU);
  }
}

/** Every chunk in order, or as far as the last active lane. Masks turn as it goes, so the present lanes are their lowest bits. */
export class AllChunks extends NeighbourChunks {
  constructor(
    code: WaveCode,
    private readonly endsEarly: boolean,
  ) {
    super(code);
  }

  forEach(masks: readonly Local[], emitBody: () => void): void {
    const { code } = this;
    this.pointer = code.get(WAVE).keep(Type.i32);
    if (this.endsEarly)
      code
        .i32(4 * 64)
        .mask(EXEC)
        .op(I64.clz)
        .op(I32.wrap)
        .i32(2)
        .op(I32.shl)
        .op(I32.sub);
    else code.i32(code.rowBytes);
    const end = code.get(WAVE).op(I32.add).keep(Type.i32);
    code.loop((again) => {
      emitBody();
      code.increase(this.pointer, CHUNK_BYTES).get(this.pointer).get(end).op(I32.ltU).brIf(again);
    });
    for (const mask of masks) {
      code.get(mask);
      this.pushFirstLane().op(I64.rotl).set(mask);
    }
    for (const local of [this.pointer, end]) code.release(local);
  }

  addToMask(mask: Local): void {
    this.code.op(I32x4.bitmask).op(I64.extendU).get(mask).op(I64.or).i64(CHUNK_LANES).op(I64.rotr).set(mask);
  }
}

/** The chunks that have one of some lanes. There must be one. */
class SomeChunks extends NeighbourChunks {
  constructor(
    code: WaveCode,
    private readonly pushLanes: () => void,
  ) {
    super(code);
  }

  forEach(_masks: readonly Local[], emitBody: () => void): void {
    const { code } = this;
    this.pushLanes();
    const lanesLeft = code.keep(Type.i64);
    code.loop((again) => {
      code.get(lanesLeft).op(I64.ctz).op(I32.wrap).i32(-CHUNK_LANES).op(I32.and).i32(2).op(I32.shl);
      this.pointer = code.get(WAVE).op(I32.add).keep(Type.i32);
      emitBody();
      code.i64(-1 << CHUNK_LANES);
      this.pushFirstLane().op(I64.shl).get(lanesLeft).op(I64.and).tee(lanesLeft).i64(0).op(I64.ne).brIf(again);
    });
  }

  addToMask(mask: Local): void {
    this.code.op(I32x4.bitmask).op(I64.extendU);
    this.pushFirstLane().op(I64.shl).get(mask).op(I64.or).set(mask);
  }
}
