import { CHUNK_BYTES, CHUNK_LANES, type WaveCode } from "../../../state/wave-code.js";
import type { Label, Local } from "../../../wasm/code.js";
import { I32, I32x4, I64, Op, Type, V128 } from "../../../wasm/opcodes.js";
import { type AccessShape, dwordsOf, Parameter } from "./access-shape.js";

// The range check of a buffer resource, whose limit is the access's `displacement`.

/** Pushes the offset below which so many bytes are in range, four times. */
function pushBound(code: WaveCode, bytes: number): WaveCode {
  const limit = Parameter.displacement;
  code
    .get(limit)
    .i32(bytes - 1)
    .op(I32.sub)
    .i32(0);
  return code.get(limit).i32(bytes).op(I32.geU).op(Op.select).op(I32x4.splat);
}

/** Pushes whether any lane, active or not, is out of range. */
export function pushLeavesRange(code: WaveCode, { bytes }: AccessShape): WaveCode {
  for (let at = 0; at < code.rowBytes; at += CHUNK_BYTES) {
    code.get(Parameter.addressRow).memory(V128.load, at);
    if (at > 0) code.op(I32x4.maxU);
  }
  return pushBound(code, bytes).op(I32x4.ltU).op(I32x4.allTrue).op(I32.eqz);
}

/** Takes the lanes that are out of range from `lanes`, and gives them zeros to load. It fails if one is partly in. */
export function emitNarrowing(code: WaveCode, shape: AccessShape, fail: Label): void {
  const inRange = lanesInRange(code, shape, fail);
  const outside = code.get(Parameter.lanes).get(inRange).op(I64.xor).keep(Type.i64);
  code.get(inRange).set(Parameter.lanes);
  if (shape.kind === "store") return;
  const row = code.get(Parameter.dataRow).keep(Type.i32);
  code.loop((again) => {
    const flags = code.get(outside).flagsOfLowBits().keep(Type.v128);
    for (const offset of dwordsOf(shape.bytes).map((dword) => dword * code.rowBytes))
      code.get(row).get(row).memory(V128.load, offset).get(flags).op(V128.andNot).memory(V128.store, offset);
    code.increase(row, CHUNK_BYTES).dropChunk(outside).brIf(again);
  });
}

function lanesInRange(code: WaveCode, { bytes }: AccessShape, fail: Label): Local {
  const wholeBound = pushBound(code, bytes).keep(Type.v128);
  const dwordBound = pushBound(code, Math.min(bytes, 4)).keep(Type.v128);
  const [whole, partly] = [0, 0].map((none) => code.i64(none).keep(Type.i64));
  const firstLane = code.i64(0).keep(Type.i64);
  const at = code.get(Parameter.addressRow).keep(Type.i32);
  const gather = (mask: Local): WaveCode =>
    code.op(I32x4.bitmask).op(I64.extendU).get(firstLane).op(I64.shl).get(mask).op(I64.or).set(mask);
  code.loop((again) => {
    const offsets = code.get(at).memory(V128.load).keep(Type.v128);
    code.get(offsets).get(wholeBound).op(I32x4.ltU);
    gather(whole);
    // An offset may wrap round between its first dword and its last.
    code
      .get(offsets)
      .get(offsets)
      .i32(Math.max(bytes - 4, 0))
      .op(I32x4.splat)
      .op(I32x4.add);
    code.op(I32x4.minU).get(dwordBound).op(I32x4.ltU);
    gather(partly);
    code.increase(at, CHUNK_BYTES).get(firstLane).i64(CHUNK_LANES).op(I64.add).tee(firstLane);
    code.i64(code.waveSize).op(I64.ne).brIf(again);
  });
  code.get(whole).get(partly).op(I64.xor).get(Parameter.lanes).op(I64.and).i64(0).op(I64.ne).brIf(fail);
  return code.get(whole).get(Parameter.lanes).op(I64.and).keep(Type.i64);
}
