import { Pattern } from "../../../code/steps.js";
import { LANE_IDS } from "../../../state/heap-map.js";
import { Field, HOSTS } from "../../../state/layout.js";
import { granulesBetween } from "../../../state/lds-summary.js";
import { type Place, spansOf } from "../../../state/spans.js";
import { CHUNK_BYTES, CHUNK_LANES, type WaveCode } from "../../../state/wave-code.js";
import { type Label, type Local, signature } from "../../../wasm/code.js";
import { I32, I32x4, Type, V128 } from "../../../wasm/opcodes.js";
import type { AccessContext } from "./access-shape.js";
import type { AccessTests } from "./access-tests.js";
import { unlessWhole } from "./whole-granules.js";
import { WrittenBytes } from "./written-bytes.js";

// A tiled kernel makes a series of LDS loads through one address register, with different offsets. One test shows that
// they are all safe and regular, and they then fuse with the arithmetic around them.

export interface SeriesShape {
  readonly pattern: Pattern;
  readonly bytes: number;
  /** Those for LDS must all be inline. */
  readonly tests: AccessTests;
}

export interface SeriesLoad {
  readonly displacement: number;
  readonly id: number;
}

/** Takes the wave, and the addresses of the row and of a `seriesTable`. Gives 0 if the interpreter must make the loads. */
export const SERIES_SIGNATURE = signature([Type.i32, Type.i32, Type.i32]);
const [ROW, TABLE] = [1, 2];

/** Byte offsets. Each load has two words. */
const Table = { lowest: 0, highest: 4, loads: 8, idOfLoad: 4, loadBytes: 8 } as const;
const END = -1;

export function seriesTable(loads: readonly SeriesLoad[]): number[] {
  const displacements = loads.map(({ displacement }) => displacement);
  const entries = loads.flatMap(({ displacement, id }) => [displacement, id]);
  return [Math.min(...displacements), Math.max(...displacements), ...entries, END];
}

/** Where a chunk starts with one of these bits, it is negative, huge or not at a whole word. */
export const ODD_BITS = ~0xffffc;
/** In chunks. Tiles are mostly 16 or 32 lanes wide. */
const REPEAT_DISTANCES = [1, 4, 8];

export function emitSeriesTest(context: AccessContext, shape: SeriesShape, fail: Label): void {
  const { code, module, machine } = context;
  const lanes = shape.pattern === Pattern.neighbours ? CHUNK_LANES : 1;
  const chunkBytes = lanes * shape.bytes;
  const { lowest, highest } = emitSurvey(code, lanes > 1 ? shape.bytes : 0, fail);
  code.get(highest).op(I32x4.extractLane).lane(0).get(TABLE).memory(I32.load, Table.highest).op(I32.add);
  const last = code
    .i32(chunkBytes - 1)
    .op(I32.add)
    .keep(Type.i32);
  code.get(last).scalar(Field.ldsBytes).op(I32.geU).brIf(fail);
  const pushFirst = (): WaveCode =>
    code.get(lowest).op(I32x4.extractLane).lane(0).get(TABLE).memory(I32.load, Table.lowest).op(I32.add);
  const granules = granulesBetween(code, pushFirst, () => code.get(last));

  if (machine.tracksUnset) {
    const written = new WrittenBytes(context, { space: "lds", kind: "load", bytes: shape.bytes }, fail);
    unlessWhole(context, "load", granules, () => forEachChunk(code, (first) => written.emitLanes(first, lanes)));
  }
  for (const test of shape.tests.lds) {
    if (test.settles) test.settles(code, module, granules);
    else code.i32(0);
    code.op(I32.eqz).if(() => {
      const emit = test.inline?.(code, module);
      forEachChunk(code, (first) => spansOf(first, chunkBytes).map((span) => emit?.(span)));
    });
  }
  code.i32(1);
}

/** Fails unless the lanes of each chunk lie `step` apart. Gives the bounds of the chunks' first addresses, four times. */
function emitSurvey(code: WaveCode, step: number, fail: Label): { lowest: Local; highest: Local } {
  const splat = (value: number): WaveCode => code.i32(value).op(I32x4.splat);
  const steps = splat(step).i32(0).memory(V128.load, LANE_IDS).op(I32x4.mul).keep(Type.v128);
  const [lowest, highest, allBits, wrong] = [-1, 0, 0, 0].map((word) => splat(word).keep(Type.v128));
  const first = code.local(Type.v128);
  for (let at = 0; at < code.rowBytes; at += CHUNK_BYTES) {
    code.get(ROW).memory(V128.load32Splat, at).tee(first).get(steps).op(I32x4.add);
    code.get(ROW).memory(V128.load, at).op(V128.xor).get(wrong).op(V128.or).set(wrong);
    code.get(first).get(lowest).op(I32x4.minU).set(lowest);
    code.get(first).get(highest).op(I32x4.maxU).set(highest);
    code.get(first).get(allBits).op(V128.or).set(allBits);
  }
  splat(ODD_BITS).get(allBits).op(V128.and).get(wrong).op(V128.or).op(V128.anyTrue).brIf(fail);
  return { lowest, highest };
}

/** Goes through the loads, and through the chunks of each that repeat no nearby one. */
function forEachChunk(code: WaveCode, emit: (first: Place) => void): void {
  const end = emitChunkList(code);
  const load = code.get(TABLE).keep(Type.i32);
  const pushDisplacement = (): WaveCode => code.get(load).memory(I32.load, Table.loads);
  code.loop((nextLoad) => {
    code.setScalar(Field.accessId, () => code.get(load).memory(I32.load, Table.loads + Table.idOfLoad));
    const start = pushDisplacement().scalar(Field.lds).op(I32.add).keep(Type.i32);
    const chunk = code.rowAddress(HOSTS).keep(Type.i32);
    code.loop((nextChunk) => {
      emit({ host: code.get(chunk).memory(I32.load).get(start).op(I32.add).keep(Type.i32), offset: 0 });
      code.increase(chunk, 4).get(chunk).get(end).op(I32.ne).brIf(nextChunk);
    });
    code.increase(load, Table.loadBytes);
    pushDisplacement().i32(END).op(I32.ne).brIf(nextLoad);
  });
}

/** Lists the first addresses of those chunks in the `HOSTS` row, and gives the end of the list. */
function emitChunkList(code: WaveCode): Local {
  const end = code.rowAddress(HOSTS).keep(Type.i32);
  const column = code.i32(0).keep(Type.i32);
  const pushFirst = (back: number): WaveCode =>
    code
      .get(ROW)
      .get(column)
      .op(I32.add)
      .i32(back * CHUNK_BYTES)
      .op(I32.sub)
      .memory(I32.load);
  code.loop((again) => {
    code.block((repeats) => {
      for (const distance of REPEAT_DISTANCES) {
        pushFirst(0);
        pushFirst(distance)
          .op(I32.eq)
          .get(column)
          .i32(distance * CHUNK_BYTES)
          .op(I32.geU)
          .op(I32.and)
          .brIf(repeats);
      }
      code.get(end);
      pushFirst(0).memory(I32.store).increase(end, 4);
    });
    code.increase(column, CHUNK_BYTES).get(column).i32(code.rowBytes).op(I32.ne).brIf(again);
  });
  return end;
}
