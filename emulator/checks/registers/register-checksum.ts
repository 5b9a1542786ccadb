import type { RegisterFile } from "../../../isa/registers.js";
import { CHUNK_BYTES, CHUNK_LANES, WAVE, WaveCode } from "../../state/wave-code.js";
import type { Local } from "../../wasm/code.js";
import { type Callable, ModuleBuilder } from "../../wasm/module.js";
import { I32, I32x4, I64, Type, V128 } from "../../wasm/opcodes.js";
import { CHECKSUM_SIGNATURE } from "../stand-ins.js";
import type { MemoryView } from "../view.js";

export interface WatchedRegister {
  readonly file: RegisterFile;
  readonly register: number;
  /** Whether its active lanes must be kept too. */
  readonly isSaved: boolean;
}

/** Each step of the sum can be undone, so a change to one word always changes the result. */
const ODD_MULTIPLIER = 0x9e3779b1;
const SHIFT = 13;
const [INACTIVE_LOW, INACTIVE_HIGH] = [1, 2];

/** Builds a function from a wave's address and the two words of its inactive lanes to a checksum of what is owed. */
export function buildChecksum({ heap, waveSize }: MemoryView, registers: readonly WatchedRegister[]): Callable {
  const code = new WaveCode(CHECKSUM_SIGNATURE, waveSize);
  const rowsThat = (areSaved: boolean): number[] =>
    registers.filter(({ file, isSaved }) => file === "vector" && isSaved === areSaved).map(({ register }) => register);
  const sums = code.i32(0).op(I32x4.splat).keep(Type.v128);
  emitRowSums(code, sums, rowsThat(true), undefined);
  code.get(INACTIVE_HIGH).op(I64.extendU).i64(32).op(I64.shl).get(INACTIVE_LOW).op(I64.extendU).op(I64.or);
  emitRowSums(code, sums, rowsThat(false), code.keep(Type.i64));

  code.i32(0);
  const mix = (): WaveCode => code.op(I32.add).i32(ODD_MULTIPLIER).op(I32.mul).i32(SHIFT).op(I32.rotl);
  for (const { register } of registers.filter(({ file }) => file === "scalar")) {
    code.scalar(register);
    mix();
  }
  for (let lane = 0; lane < CHUNK_LANES; lane++) {
    code.get(sums).op(I32x4.extractLane).lane(lane);
    mix();
  }
  return new ModuleBuilder(heap.memory).build(code, "checksum");
}

/** Adds rows to `sums`: all their lanes, or those in the mask `lanesLeft`, which it uses up. */
function emitRowSums(code: WaveCode, sums: Local, rows: readonly number[], lanesLeft: Local | undefined): void {
  if (rows.length === 0) return;
  const pointer = code.get(WAVE).keep(Type.i32);
  const chunkSum = code.local(Type.v128);
  const mixInto = (total: Local): void => {
    code.get(total).op(I32x4.add).i32(ODD_MULTIPLIER).op(I32x4.splat).op(I32x4.mul).tee(total);
    code.get(total).i32(SHIFT).op(I32x4.shrU).op(V128.xor).set(total);
  };
  code.block((done) =>
    code.loop((again) => {
      if (lanesLeft !== undefined) code.get(lanesLeft).op(I64.eqz).brIf(done);
      code.i32(0).op(I32x4.splat).set(chunkSum);
      for (const register of rows) {
        code.get(pointer).memory(V128.load, code.rowOffset(register));
        mixInto(chunkSum);
      }
      code.get(chunkSum);
      if (lanesLeft !== undefined) {
        code.get(lanesLeft).flagsOfLowBits().op(V128.and);
        code.get(lanesLeft).i64(CHUNK_LANES).op(I64.shrU).set(lanesLeft);
      }
      mixInto(sums);
      code.increase(pointer, CHUNK_BYTES).get(pointer).get(WAVE).op(I32.sub).i32(code.rowBytes).op(I32.ne).brIf(again);
    }),
  );
}
