import { SIGN_BIT } from "../../../../isa/semantics/logic.js";
import { PRIVATE_APERTURE, SHARED_APERTURE } from "../../../../isa/semantics/operation.js";
import { LANE_IDS } from "../../../state/heap-map.js";
import { HOSTS } from "../../../state/layout.js";
import { CHUNK_BYTES, CHUNK_LANES, WAVE, type WaveCode } from "../../../state/wave-code.js";
import type { Label, Local } from "../../../wasm/code.js";
import { I32, I32x4, Type, V128 } from "../../../wasm/opcodes.js";
import { type AccessShape, Parameter } from "./access-shape.js";
import { pushFirstAddress, raiseStoreTop, type Window } from "./windows.js";

/** Each pushes an offset in the window: that of the lowest active lane, or of the highest. */
export interface Hull {
  pushLowest(): WaveCode;
  pushHighest(): WaveCode;
}

const CHUNKS_IN_TRIP = 2;

const splatted = (code: WaveCode): Local => code.op(I32x4.splat).keep(Type.v128);

function alignmentOf({ kind, space, bytes }: AccessShape): number {
  if (kind === "atomic") return bytes;
  return space === "scratch" ? Math.min(bytes, 4) : 1;
}

/**
 * The bits in which no offset from a base may differ from the first. Offsets that lie 2 GiB apart could wrap round, and
 * dwords that were joined must not overlap, since they are stored in another order.
 */
const fixedBitsOf = ({ isJoined, kind, bytes }: AccessShape): number =>
  SIGN_BIT | (isJoined && kind === "store" ? bytes - 1 : 0);

/** Pushes a vector that is zero where the addresses of a chunk belong to the window. */
type StrayTest = (pushRow: (row: number) => WaveCode) => WaveCode;

function strayTestOf(code: WaveCode, shape: AccessShape, { region }: Window): StrayTest | undefined {
  if (shape.address === "based") {
    const first = splatted(pushFirstAddress(code, shape, 0));
    const fixedBits = splatted(code.i32(fixedBitsOf(shape)));
    return (pushRow) => pushRow(0).get(first).op(V128.xor).get(fixedBits).op(V128.and);
  }
  if (shape.address !== "pair") return undefined;
  const aperture = shape.space === "lds" ? SHARED_APERTURE : PRIVATE_APERTURE;
  const highWord = splatted(region ? code.get(region.highWord) : code.i32(aperture));
  return (pushRow) => {
    pushRow(1);
    pushRow(0).i32(31).op(I32x4.shrU).op(I32x4.add);
    return code.get(highWord).op(V128.xor);
  };
}

/**
 * The first half of an access: writes each lane's heap address to the `HOSTS` row, and fails unless every active lane
 * is inside the window, and aligned as it must be.
 */
export function emitLocate(code: WaveCode, shape: AccessShape, window: Window, fail: Label): Hull {
  const [start, host] = [window.start, window.host].map((word) => splatted(code.get(word)));
  const [highest, lowestInverse, wrong] = [0, 0, 0].map((zero) => splatted(code.i32(zero)));
  const [column, lanesLeft] = [code.i32(0).keep(Type.i32), code.get(Parameter.lanes).keep(Type.i64)];
  const [offsets, active] = [code.local(Type.v128), code.local(Type.v128)];
  const inActiveLanes = (): WaveCode => (shape.hasAllLanes ? code : code.get(active).op(V128.and));
  const pushStrays = strayTestOf(code, shape, window);
  const alignment = alignmentOf(shape);

  function emitChunk(at: number): void {
    const pushRow = (row: number): WaveCode =>
      code
        .get(Parameter.addressRow)
        .get(column)
        .op(I32.add)
        .memory(V128.load, row * code.rowBytes + at);
    const gather = (into: Local, opcode: number): WaveCode => inActiveLanes().get(into).op(opcode).set(into);
    pushRow(0).get(start).op(I32x4.add).tee(offsets);
    gather(highest, I32x4.maxU);
    if (shape.space === "lds") {
      code.get(offsets).op(V128.not);
      gather(lowestInverse, I32x4.maxU);
    }
    if (alignment > 1) {
      code
        .get(offsets)
        .i32(alignment - 1)
        .op(I32x4.splat)
        .op(V128.and);
      gather(wrong, V128.or);
    }
    if (pushStrays?.(pushRow)) gather(wrong, V128.or);
    code.get(WAVE).get(column).op(I32.add);
    if (shape.space === "scratch") pushInterleaved(code, offsets, column, at);
    else code.get(offsets);
    code
      .get(host)
      .op(I32x4.add)
      .memory(V128.store, code.rowOffset(HOSTS) + at);
  }

  code.loop((again) => {
    if (shape.hasAllLanes) {
      for (let chunk = 0; chunk < CHUNKS_IN_TRIP; chunk++) emitChunk(chunk * CHUNK_BYTES);
      code
        .increase(column, CHUNKS_IN_TRIP * CHUNK_BYTES)
        .get(column)
        .i32(code.rowBytes)
        .op(I32.ne);
    } else {
      code.get(lanesLeft).flagsOfLowBits().set(active);
      emitChunk(0);
      code.increase(column, CHUNK_BYTES).dropChunk(lanesLeft);
    }
    code.brIf(again);
  });
  code.get(highest).get(window.lastOffset).op(I32x4.splat).op(I32x4.gtU).get(wrong).op(V128.or);
  code.op(V128.anyTrue).brIf(fail);
  if (shape.space === "scratch" && shape.kind !== "load")
    raiseStoreTop(code, code.highestOf(highest).keep(Type.i32), shape.bytes);
  return {
    pushLowest: () => code.highestOf(lowestInverse).i32(-1).op(I32.xor),
    pushHighest: () => code.highestOf(highest),
  };
}

/** The commonest access: all lanes, one after another in memory. Gives the offset of the first, or branches to `otherwise`. */
export function emitLocateStretch(code: WaveCode, shape: AccessShape, window: Window, otherwise: Label): Local {
  const pushWord = (at: number): WaveCode => code.get(Parameter.addressRow).memory(I32.load, at);
  const first = pushWord(0).keep(Type.i32);
  const span = (code.waveSize - 1) * shape.bytes;
  pushWord(code.rowBytes - 4)
    .get(first)
    .op(I32.sub)
    .i32(span)
    .op(I32.ne)
    .brIf(otherwise);
  // Words that wrap round have lost a carry.
  code.get(first).i32(~span).op(I32.gtU).brIf(otherwise);
  const offset = code.get(first).get(window.start).op(I32.add).keep(Type.i32);
  code.get(offset).get(window.lastOffset).op(I32.gtU).brIf(otherwise);
  code.get(offset).i32(span).op(I32.add).get(window.lastOffset).op(I32.gtU).brIf(otherwise);

  const step = splatted(code.i32(CHUNK_LANES * shape.bytes));
  const highWord = shape.address === "pair" ? splatted(pushWord(code.rowBytes)) : undefined;
  code.i32(0).memory(V128.load, LANE_IDS).i32(shape.bytes).op(I32x4.splat).op(I32x4.mul);
  const expected = code.get(first).op(I32x4.splat).op(I32x4.add).keep(Type.v128);
  for (let at = 0; at < code.rowBytes; at += CHUNK_BYTES) {
    code.get(Parameter.addressRow).memory(V128.load, at).get(expected).op(V128.xor);
    if (highWord !== undefined)
      code
        .get(Parameter.addressRow)
        .memory(V128.load, code.rowBytes + at)
        .get(highWord)
        .op(V128.xor)
        .op(V128.or);
    if (at > 0) code.op(V128.or);
    code.get(expected).get(step).op(I32x4.add).set(expected);
  }
  code.op(V128.anyTrue).brIf(otherwise);
  return offset;
}

/** Each dword of a lane's scratch is in a row of its own, beside those of the other lanes. */
function pushInterleaved(code: WaveCode, offsets: Local, column: Local, at: number): void {
  code.get(offsets).i32(2).op(I32x4.shrU).i32(Math.log2(code.waveSize)).op(I32x4.shl);
  code
    .get(column)
    .memory(V128.load, LANE_IDS + at)
    .op(I32x4.add)
    .i32(2)
    .op(I32x4.shl);
  code.get(offsets).i32(3).op(I32x4.splat).op(V128.and).op(V128.or);
}
