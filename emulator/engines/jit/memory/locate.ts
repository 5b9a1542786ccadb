import { FLAT_SCRATCH } from "../../../../isa/registers.js";
import { PRIVATE_APERTURE, SHARED_APERTURE, WAVE_SCRATCH_BASE } from "../../../../isa/semantics/operation.js";
import { LANE_IDS } from "../../../state/heap-map.js";
import { Field, HOSTS, WAVE_OFFSET } from "../../../state/layout.js";
import { CHUNK_BYTES, CHUNK_LANES, WAVE, type WaveCode } from "../../../state/wave-code.js";
import type { Label, Local } from "../../../wasm/code.js";
import { I32, I32x4, I64, Type, V128 } from "../../../wasm/opcodes.js";
import { type AccessContext, type AccessShape, Parameter } from "./access-shape.js";
import { emitRegionLookup, type RegionLocals } from "./region-code.js";

/** A memory, as vectors that hold one value four times. An address plus `start` is an offset into it. */
interface Window {
  readonly start: Local;
  readonly lastOffset: Local;
  readonly host: Local;
  /** What the high word of each address must be, if it has one. For global memory, after rounding. */
  readonly highWord?: Local;
  readonly region?: RegionLocals;
}

const splatted = (code: WaveCode): Local => code.op(I32x4.splat).keep(Type.v128);

/** Pushes the low word (`row` 0) or the high word (1) of the first active lane's address. */
export function pushFirstAddress(code: WaveCode, row: number): WaveCode {
  code.get(Parameter.lanes).op(I64.ctz).op(I32.wrap).i32(2).op(I32.shl);
  return code
    .get(Parameter.addressRow)
    .op(I32.add)
    .memory(I32.load, row * code.rowBytes);
}

function globalWindow(context: AccessContext, shape: AccessShape, fail: Label): Window {
  const { code } = context;
  const address = { pushLow: () => pushFirstAddress(code, 0), pushHigh: () => pushFirstAddress(code, 1) };
  const region = emitRegionLookup(code, address, shape, fail);
  return {
    start: splatted(code.i32(0).get(region.lowWord).op(I32.sub)),
    lastOffset: splatted(code.get(region.lastOffset)),
    host: splatted(code.get(region.host)),
    highWord: splatted(code.get(region.highWord)),
    region,
  };
}

/** LDS, or a lane's own scratch. An address plus `start` is an offset into it. */
export function emitLocalWindow(
  code: WaveCode,
  { space, bytes, viaFlat }: AccessShape,
  fail: Label,
): Pick<Window, "start" | "lastOffset"> {
  const inLds = space === "lds";
  const lastOffset = code
    .scalar(inLds ? Field.ldsBytes : Field.scratchLimit)
    .i32(bytes)
    .op(I32.sub)
    .keep(Type.i32);
  code.get(lastOffset).i32(0).op(I32.ltS).brIf(fail);
  const start = code.get(Parameter.displacement).keep(Type.i32);
  if (!inLds) {
    if (viaFlat) code.scalar(FLAT_SCRATCH).scalar(WAVE_SCRATCH_BASE).op(I32.sub);
    else code.scalar(WAVE_OFFSET);
    const waveOffset = code.keep(Type.i32);
    code
      .get(waveOffset)
      .i32(code.rowBytes - 1)
      .op(I32.and)
      .brIf(fail);
    code.get(waveOffset).i32(Math.log2(code.waveSize)).op(I32.shrS).get(start).op(I32.add).set(start);
  }
  return { start, lastOffset };
}

function localWindow(code: WaveCode, shape: AccessShape, fail: Label): Window {
  const { start, lastOffset } = emitLocalWindow(code, shape, fail);
  const inLds = shape.space === "lds";
  return {
    start: splatted(code.get(start)),
    lastOffset: splatted(code.get(lastOffset)),
    host: splatted(code.scalar(inLds ? Field.lds : Field.scratch)),
    highWord: shape.viaFlat ? splatted(code.i32(inLds ? SHARED_APERTURE : PRIVATE_APERTURE)) : undefined,
  };
}

/**
 * The first half of an access: writes each lane's heap address to the `HOSTS` row, and fails unless every active lane
 * is inside one memory and has the `alignment`. Gives the region, if it is one of global memory.
 */
export function emitLocate(
  context: AccessContext,
  shape: AccessShape,
  alignment: number,
  fail: Label,
): RegionLocals | undefined {
  const { code } = context;
  const window = shape.space === "global" ? globalWindow(context, shape, fail) : localWindow(code, shape, fail);
  const [highest, allBits, wrongHighWords] = [0, 0, 0].map((zero) => splatted(code.i32(zero)));
  const [offset, active] = [code.local(Type.v128), code.local(Type.v128)];
  const inActiveLanes = (): WaveCode => (shape.hasAllLanes ? code : code.get(active).op(V128.and));

  for (let lane = 0; lane < code.waveSize; lane += CHUNK_LANES) {
    const at = (lane / CHUNK_LANES) * CHUNK_BYTES;
    const addresses = (row: number): WaveCode =>
      code.get(Parameter.addressRow).memory(V128.load, row * code.rowBytes + at);
    if (!shape.hasAllLanes) code.get(Parameter.lanes).i64(lane).op(I64.shrU).flagsOfLowBits().set(active);
    addresses(0).get(window.start).op(I32x4.add);
    inActiveLanes().tee(offset).get(highest).op(I32x4.maxU).set(highest);
    if (alignment > 1) code.get(offset).get(allBits).op(V128.or).set(allBits);
    if (window.highWord !== undefined) {
      addresses(1);
      if (shape.space === "global") addresses(0).i32(31).op(I32x4.shrU).op(I32x4.add);
      code.get(window.highWord).op(V128.xor);
      inActiveLanes().get(wrongHighWords).op(V128.or).set(wrongHighWords);
    }
    code.get(WAVE);
    if (shape.space === "scratch") pushInterleaved(code, offset, at);
    else code.get(offset);
    code
      .get(window.host)
      .op(I32x4.add)
      .memory(V128.store, code.rowOffset(HOSTS) + at);
  }

  code.get(highest).get(window.lastOffset).op(I32x4.gtU).get(wrongHighWords).op(V128.or);
  code
    .get(allBits)
    .i32(alignment - 1)
    .op(I32x4.splat)
    .op(V128.and)
    .op(V128.or)
    .op(V128.anyTrue)
    .brIf(fail);
  if (shape.space === "scratch" && shape.kind !== "load")
    raiseStoreTop(code, code.highestOf(highest).keep(Type.i32), shape.bytes);
  return window.region;
}

/**
 * The commonest global access: all lanes, one after another in memory. Gives the heap address of the first, or
 * branches to `otherwise`.
 */
export function emitLocateContiguous(
  context: AccessContext,
  { bytes, hasAllLanes, part }: AccessShape,
  otherwise: Label,
): { host: Local; region: RegionLocals } {
  const { code } = context;
  if (!hasAllLanes) code.get(Parameter.lanes).op(I64.popcnt).i64(code.waveSize).op(I64.ne).brIf(otherwise);
  const word = (row: number): WaveCode => code.get(Parameter.addressRow).memory(I32.load, row * code.rowBytes);
  const first = word(0).keep(Type.i32);
  code
    .get(Parameter.addressRow)
    .memory(I32.load, code.rowBytes - 4)
    .get(first)
    .op(I32.sub);
  code
    .i32((code.waveSize - 1) * bytes)
    .op(I32.ne)
    .brIf(otherwise);

  const [highWord, step] = [splatted(word(1)), splatted(code.i32(CHUNK_LANES * bytes))];
  code.i32(0).memory(V128.load, LANE_IDS).i32(bytes).op(I32x4.splat).op(I32x4.mul);
  const expected = code.get(first).op(I32x4.splat).op(I32x4.add).keep(Type.v128);
  for (let at = 0; at < code.rowBytes; at += CHUNK_BYTES) {
    code.get(Parameter.addressRow).memory(V128.load, at).get(expected).op(V128.xor);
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

  // Low words that wrap round have lost a carry.
  const length = code.waveSize * bytes;
  code.get(first).i32(-length).op(I32.gtU).brIf(otherwise);
  const address = { pushLow: () => code.get(first), pushHigh: () => word(1) };
  const region = emitRegionLookup(code, address, { bytes: length, part }, otherwise);
  const offset = code.get(first).get(region.lowWord).op(I32.sub).keep(Type.i32);
  code.get(offset).get(region.lastOffset).op(I32.gtU).brIf(otherwise);
  return { host: code.get(offset).get(region.host).op(I32.add).keep(Type.i32), region };
}

/** Each dword of a lane's scratch is in a row of its own, beside those of the other lanes. */
function pushInterleaved(code: WaveCode, offset: Local, at: number): void {
  code.get(offset).i32(2).op(I32x4.shrU).i32(Math.log2(code.waveSize)).op(I32x4.shl);
  code
    .i32(0)
    .memory(V128.load, LANE_IDS + at)
    .op(I32x4.add)
    .i32(2)
    .op(I32x4.shl);
  code.get(offset).i32(3).op(I32x4.splat).op(V128.and).op(V128.or);
}

export function raiseStoreTop(code: WaveCode, offset: Local, bytes: number): void {
  const top = code.get(offset).i32(bytes).op(I32.add).keep(Type.i32);
  code.raiseScalar(Field.storeTop, () => code.get(top));
}
