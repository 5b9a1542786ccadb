import type { RegisterFile } from "../../isa/registers.js";
import { CHUNK_BYTES, CHUNK_LANES, WAVE, WaveCode } from "../jit/wave-code.js";
import { writeConstants } from "../jit/work-area.js";
import type { Machine } from "../machine.js";
import { signature } from "../wasm/code.js";
import { type Callable, ModuleBuilder } from "../wasm/module.js";
import { I32, I32x4, I64, Type, V128 } from "../wasm/opcodes.js";

export interface WatchedRegister {
  readonly file: RegisterFile;
  readonly register: number;
  /** Whether its active lanes must be kept too. */
  readonly isSaved: boolean;
}

/** Each step of the sum can be undone, so a change to one word always changes the result. */
const ODD_MULTIPLIER = 0x9e3779b1;
const ROTATION = 13;
const [INACTIVE_LOW, INACTIVE_HIGH] = [1, 2];

/** Builds a function from a wave's address and the two words of its inactive lanes to a checksum of what is owed. */
export function buildChecksum({ heap, waveSize }: Machine, registers: readonly WatchedRegister[]): Callable {
  writeConstants(heap);
  const code = new WaveCode(signature([Type.i32, Type.i32, Type.i32]), waveSize);
  const sum = code.i32(0).keep(Type.i32);
  const mix = (): WaveCode =>
    code.get(sum).i32(ROTATION).op(I32.rotl).op(I32.add).i32(ODD_MULTIPLIER).op(I32.mul).set(sum);
  for (const { register } of registers.filter(({ file }) => file === "scalar")) {
    code.scalar(register);
    mix();
  }

  const multiplier = code.i32(ODD_MULTIPLIER).op(I32x4.splat).keep(Type.v128);
  const [inactive, chunkSum, sums] = [0, 0, 0].map((zero) => code.i32(zero).op(I32x4.splat).keep(Type.v128));
  const addTo = (total: number): WaveCode =>
    code
      .get(total)
      .i32(ROTATION)
      .op(I32x4.shrU)
      .get(total)
      .op(V128.xor)
      .op(I32x4.add)
      .get(multiplier)
      .op(I32x4.mul)
      .set(total);
  for (let lane = 0; lane < waveSize; lane += CHUNK_LANES) {
    code
      .get(lane < 32 ? INACTIVE_LOW : INACTIVE_HIGH)
      .op(I64.extendU)
      .i64(lane % 32)
      .op(I64.shrU)
      .flagsOfLowBits()
      .set(inactive);
    code.i32(0).op(I32x4.splat).set(chunkSum);
    for (const { register, isSaved } of registers.filter(({ file }) => file === "vector")) {
      code.get(WAVE).memory(V128.load, code.rowOffset(register) + (lane / CHUNK_LANES) * CHUNK_BYTES);
      if (!isSaved) code.get(inactive).op(V128.and);
      addTo(chunkSum);
    }
    code.get(chunkSum);
    addTo(sums);
  }
  for (let lane = 0; lane < CHUNK_LANES; lane++) {
    code.get(sums).op(I32x4.extractLane).lane(lane);
    mix();
  }
  return new ModuleBuilder(heap.memory).build(code.get(sum), "checksum");
}
