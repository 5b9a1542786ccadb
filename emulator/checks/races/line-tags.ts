import { pushEntryWord, pushStamp, RegionEntry } from "../../memory/region-entry.js";
import { LANE_IDS } from "../../state/heap-map.js";
import { loadSpan, type Plane, spansOf, storeSpan } from "../../state/spans.js";
import { CHUNK_BYTES, CHUNK_LANES, WAVE, type WaveCode } from "../../state/wave-code.js";
import type { Label, Local } from "../../wasm/code.js";
import { I32, I32x4, I64, Op, Type, V128 } from "../../wasm/opcodes.js";
import { LanesParameter, type TestCode } from "../access-test.js";
import { LINE_BYTES, LINE_SHIFT, PAGE_SHIFT, SPLIT_SIGNATURE } from "./lines.js";
import { ALL_FOUR } from "./rule-code.js";
import type { TagCode, TagServices } from "./tag-code.js";

/** Emits what the tests of global memory do about the lines of `lines.ts`. Each method needs a region that has them. */
export class LineTags {
  private readonly code: WaveCode;
  private readonly host: Local;
  private readonly planeBytes: Local;

  constructor(
    private readonly test: TestCode,
    private readonly services: TagServices,
    private readonly tags: TagCode,
    private readonly entry: Local,
    /** The heap address of the region's shadow. */
    private readonly lines: Local,
  ) {
    this.code = test.code;
    this.host = pushEntryWord(test.code, entry, RegionEntry.host).keep(Type.i32);
    this.planeBytes = pushEntryWord(test.code, entry, RegionEntry.linePlaneBytes).keep(Type.i32);
  }

  /** Tags bytes as whole lines. It branches if they are none, or if their page is split, or if a test fails. */
  emitLines(first: Local, bytes: number, otherwise: Label): void {
    const { code, tags } = this;
    const offset = code.get(first).get(this.host).op(I32.sub).keep(Type.i32);
    code
      .get(offset)
      .i32(LINE_BYTES - 1)
      .op(I32.and)
      .brIf(otherwise);
    const writers = code
      .get(offset)
      .i32(LINE_SHIFT - 2)
      .op(I32.shrU)
      .get(this.lines)
      .op(I32.add)
      .keep(Type.i32);
    const planes = { writer: 0, reader: { distance: this.planeBytes } };
    const passing = code.local(Type.i32);
    code.loop((again) => {
      for (const byte of new Set([0, bytes - LINE_BYTES])) this.pushIsSplit(first, byte).brIf(otherwise);
      for (const span of spansOf({ host: writers, offset: 0 }, (4 * bytes) / LINE_BYTES)) {
        const load = (plane: Plane): Local => loadSpan(code, span, plane).keep(Type.v128);
        const old = { writer: load(planes.writer), reader: load(planes.reader) };
        const { changes } = tags.test;
        const next = tags.test.emit(old, passing);
        code.get(passing).i32(ALL_FOUR).op(I32.ne).brIf(otherwise);
        code.block((done) => {
          tags.emitLockForChange({ host: first, offset: 0, bytes }, [old[changes], next], done, again);
          storeSpan(code, span, planes[changes], next);
        });
      }
    });
  }

  /** The same for the lanes of a test, if they are all there and each so many that follow one another fill a line. */
  emitLinesOfLanes(bytes: number, otherwise: Label): void {
    const { code } = this;
    const rowBytesOfLine = (4 * LINE_BYTES) / bytes;
    code.hasAllLanes(LanesParameter.lanes).op(I32.eqz).brIf(otherwise);
    const at = code.get(LanesParameter.hosts).keep(Type.i32);
    code.loop((again) => {
      const first = code.get(at).memory(I32.load).keep(Type.i32);
      for (let column = 0; column < rowBytesOfLine; column += CHUNK_BYTES) {
        code
          .i32(0)
          .memory(V128.load, LANE_IDS + column)
          .i32(Math.log2(bytes))
          .op(I32x4.shl);
        code.get(first).op(I32x4.splat).op(I32x4.add).get(at).memory(V128.load, column).op(V128.xor);
        if (column > 0) code.op(V128.or);
      }
      code.op(V128.anyTrue).brIf(otherwise);
      this.emitLines(first, LINE_BYTES, otherwise);
      code.increase(at, rowBytesOfLine).get(at).get(LanesParameter.hosts).op(I32.sub);
      code.i32(code.rowBytes).op(I32.ne).brIf(again);
    });
  }

  /** Must come before the tags of words are used. The bytes span at most two pages. */
  emitSplit(first: Local, bytes: number): void {
    const { code, module } = this.test;
    for (const byte of new Set([0, bytes - 1])) {
      this.pushIsSplit(first, byte).op(I32.eqz);
      code.if(() => {
        this.tags.emitRelease();
        code.get(WAVE).get(this.entry);
        this.pushPage(first, byte);
        code.call(module.import(this.services.split(), SPLIT_SIGNATURE)).op(Op.drop);
      });
    }
  }

  /** The same for the lanes of a test. Mostly a chunk lies in the page of the lane before. */
  emitSplitLanes(bytes: number): void {
    const { code } = this;
    const lanesLeft = code.get(LanesParameter.lanes).keep(Type.i64);
    const splitPage = code.i32(-1).keep(Type.i32);
    code.block((done) =>
      code.loop((again) => {
        code.get(lanesLeft).op(I64.eqz).brIf(done);
        const lane = code.get(lanesLeft).op(I64.ctz).op(I32.wrap).keep(Type.i32);
        const pushHosts = (mask: number): WaveCode =>
          code.get(lane).i32(mask).op(I32.and).i32(2).op(I32.shl).get(LanesParameter.hosts).op(I32.add);
        for (const byte of [0, bytes - 1]) {
          pushHosts(-CHUNK_LANES).memory(V128.load).i32(byte).get(this.host).op(I32.sub).op(I32x4.splat).op(I32x4.add);
          code.i32(PAGE_SHIFT).op(I32x4.shrU).get(splitPage).op(I32x4.splat).op(I32x4.eq);
        }
        code.op(V128.and).op(I32x4.bitmask).i32(ALL_FOUR).op(I32.eq);
        code.if(() => {
          code
            .i64(-2)
            .get(lane)
            .i32(CHUNK_LANES - 1)
            .op(I32.or)
            .op(I64.extendU)
            .op(I64.shl);
          code.get(lanesLeft).op(I64.and).set(lanesLeft).br(again);
        });
        const first = pushHosts(-1).memory(I32.load).keep(Type.i32);
        this.emitSplit(first, bytes);
        this.pushPage(first, 0).set(splitPage);
        code.withoutLowestLane(lanesLeft).set(lanesLeft).br(again);
      }),
    );
  }

  private pushPage(first: Local, byte: number): WaveCode {
    return this.code.get(first).i32(byte).op(I32.add).get(this.host).op(I32.sub).i32(PAGE_SHIFT).op(I32.shrU);
  }

  private pushIsSplit(first: Local, byte: number): WaveCode {
    const { code } = this;
    this.pushPage(first, byte).i32(2).op(I32.shl);
    code.get(this.planeBytes).i32(1).op(I32.shl).op(I32.add).get(this.lines).op(I32.add);
    return pushStamp(code.memory(I32.atomicLoad, 0, 2)).op(I32.eq);
  }
}
