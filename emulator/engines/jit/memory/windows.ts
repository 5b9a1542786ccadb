import { FLAT_SCRATCH } from "../../../../isa/registers.js";
import { WAVE_SCRATCH_BASE } from "../../../../isa/semantics/operation.js";
import { Field, STAGING, WAVE_OFFSET } from "../../../state/layout.js";
import type { WaveCode } from "../../../state/wave-code.js";
import type { Label, Local } from "../../../wasm/code.js";
import { I32, I64, Type } from "../../../wasm/opcodes.js";
import { type AccessShape, Parameter } from "./access-shape.js";
import { emitRegionLookup, type RegionLocals } from "./region-code.js";

/** The memory that an access goes to. A word of its address row plus `start` is an offset into it. */
export interface Window {
  readonly start: Local;
  /** The highest offset at which a lane fits. */
  readonly lastOffset: Local;
  readonly host: Local;
  readonly region?: RegionLocals;
}

/** Pushes the low word (`row` 0) or the high word (1) of the first active lane's address. */
export function pushFirstAddress(code: WaveCode, { hasAllLanes }: AccessShape, row: number): WaveCode {
  code.get(Parameter.addressRow);
  if (!hasAllLanes) code.get(Parameter.lanes).op(I64.ctz).op(I32.wrap).i32(2).op(I32.shl).op(I32.add);
  return code.memory(I32.load, row * code.rowBytes);
}

/** The region is that of the first active lane. */
function globalWindow(code: WaveCode, shape: AccessShape, fail: Label): Window {
  const isPair = shape.address === "pair";
  const base = STAGING.scalar.address;
  const added = (isPair ? code.get(Parameter.displacement) : code.scalar(base)).keep(Type.i32);
  pushFirstAddress(code, shape, 0);
  // A displacement is too small to lead from one region to another.
  const low = (isPair ? code : code.get(added).op(I32.add)).keep(Type.i32);
  const pushHigh = (): WaveCode =>
    isPair
      ? pushFirstAddress(code, shape, 1)
      : code
          .get(low)
          .get(added)
          .op(I32.ltU)
          .scalar(base + 1)
          .op(I32.add);
  const region = emitRegionLookup(code, { pushLow: () => code.get(low), pushHigh }, shape, fail);
  const start = code.get(added).get(region.lowWord).op(I32.sub).keep(Type.i32);
  return { start, lastOffset: region.lastOffset, host: region.host, region };
}

/** LDS, or a lane's own scratch. */
function localWindow(code: WaveCode, { space, bytes, address }: AccessShape, fail: Label): Window {
  const inLds = space === "lds";
  const lastOffset = code
    .scalar(inLds ? Field.ldsBytes : Field.scratchLimit)
    .i32(bytes)
    .op(I32.sub)
    .keep(Type.i32);
  code.get(lastOffset).i32(0).op(I32.ltS).brIf(fail);
  const start = code.get(Parameter.displacement).keep(Type.i32);
  if (!inLds) {
    if (address === "pair") code.scalar(FLAT_SCRATCH).scalar(WAVE_SCRATCH_BASE).op(I32.sub);
    else code.scalar(WAVE_OFFSET);
    const waveOffset = code.keep(Type.i32);
    code
      .get(waveOffset)
      .i32(code.rowBytes - 1)
      .op(I32.and)
      .brIf(fail);
    code.get(waveOffset).i32(Math.log2(code.waveSize)).op(I32.shrS).get(start).op(I32.add).set(start);
  }
  return { start, lastOffset, host: code.scalar(inLds ? Field.lds : Field.scratch).keep(Type.i32) };
}

export const emitWindow = (code: WaveCode, shape: AccessShape, fail: Label): Window =>
  shape.space === "global" ? globalWindow(code, shape, fail) : localWindow(code, shape, fail);

export function raiseStoreTop(code: WaveCode, offset: Local, bytes: number): void {
  const top = code.get(offset).i32(bytes).op(I32.add).keep(Type.i32);
  code.raiseScalar(Field.storeTop, () => code.get(top));
}
