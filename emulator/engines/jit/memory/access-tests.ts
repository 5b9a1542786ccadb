import { Space } from "../../../state/in-flight.js";
import { LdsPlane } from "../../../state/slot-plan.js";
import { CHUNK_LANES, type WaveCode } from "../../../state/wave-code.js";
import type { Label, Local } from "../../../wasm/code.js";
import { I32, I32x4, Type, V128 } from "../../../wasm/opcodes.js";
import { type AccessContext, type AccessShape, dwordsOf, isTagged, writtenPlaneOf } from "./access-shape.js";
import type { RegionTagLocals } from "./region-code.js";
import { beyond, loadSpan, type Place, type Span, spansOf, storeSpan } from "./spans.js";
import { WordTestCode } from "./word-tests.js";

/** What the checks add to an access: a load needs written bytes and a store writes them, and both are tagged. */
export class AccessTests {
  private readonly code: WaveCode;
  private readonly tags: WordTestCode | undefined;
  /** For global memory: whether this region is tagged. */
  private readonly needsTags: Local | undefined;
  /** Zero if written bits are not kept, or move with the data. */
  private readonly writtenPlane: number;
  private readonly value: Local;
  private readonly word: Local;

  constructor(
    context: AccessContext,
    private readonly shape: AccessShape,
    regionTags: RegionTagLocals | undefined,
    private readonly fail: Label,
  ) {
    const { code, machine } = context;
    const { words } = machine.standIns;
    const { ldsPlane } = machine.slotPlan;
    const planes = regionTags ?? { writer: LdsPlane.writers * ldsPlane, reader: LdsPlane.readers * ldsPlane };
    const space = regionTags ? Space.global : Space.lds;
    this.code = code;
    this.tags =
      words && isTagged(machine, shape) ? new WordTestCode(context, words, space, shape.kind, planes) : undefined;
    this.needsTags = regionTags?.areNeeded;
    this.writtenPlane = shape.movesWrittenBits ? 0 : writtenPlaneOf(machine, shape);
    this.value = code.local(Type.v128);
    this.word = code.local(Type.i32);
  }

  /** Pushes zero if bytes that follow one another from here can be tested together. Tags are for whole words. */
  pushMisalignment({ host }: Place): WaveCode {
    const { code, tags, needsTags } = this;
    if (!tags) return code.i32(0);
    code.get(host).i32(3).op(I32.and);
    return needsTags === undefined ? code : code.get(needsTags).op(I32.mul);
  }

  /** For a whole wave's global access, if its lanes follow one another. */
  emitContiguous(first: Place): void {
    const { code, shape, tags, needsTags } = this;
    if (!tags || needsTags === undefined) return;
    code.get(needsTags).if(() => tags.emitStretch({ ...first, bytes: code.waveSize * shape.bytes }, this.fail));
  }

  /** For `lanes` lanes that follow one another in memory. */
  emitNeighbours(first: Place, lanes: number): void {
    const { space, bytes } = this.shape;
    if (space !== "scratch") {
      this.emit(spansOf(first, lanes * bytes));
      return;
    }
    const width = Math.min(bytes, 4);
    this.emit(dwordsOf(bytes).flatMap((dword) => spansOf(beyond(first, dword * this.code.rowBytes), lanes * width)));
  }

  /** For a chunk whose lanes lie anywhere. */
  emitScattered(places: readonly Place[]): void {
    const { space, bytes } = this.shape;
    if (bytes === 4 || (space === "scratch" && bytes > 4)) {
      const inRow = (dword: number): Span => ({ words: places.map((at) => beyond(at, dword * this.code.rowBytes)) });
      this.emit(dwordsOf(bytes).map(inRow));
    } else for (let lane = 0; lane < CHUNK_LANES; lane++) this.emitNeighbours(places[lane], 1);
  }

  private emit(spans: readonly Span[]): void {
    const { code, shape, tags, writtenPlane, value } = this;
    if (writtenPlane !== 0 && shape.kind !== "store")
      for (const span of spans) loadSpan(code, span, writtenPlane).op(V128.not).op(V128.anyTrue).brIf(this.fail);
    const emitTags = (): void => {
      for (const span of spans) tags?.emit(this.inWholeWords(span), this.fail);
    };
    if (tags && this.needsTags !== undefined) code.get(this.needsTags).if(emitTags);
    else if (tags) emitTags();
    if (writtenPlane === 0 || shape.kind !== "store") return;
    code.i32(-1).op(I32x4.splat).set(value);
    for (const span of spans) storeSpan(code, span, writtenPlane, value);
  }

  private inWholeWords(span: Span): Span {
    if ("words" in span || span.bytes >= 4) return span;
    this.code.get(span.host).i32(span.offset).op(I32.add).i32(~3).op(I32.and).set(this.word);
    return { host: this.word, offset: 0, bytes: 4 };
  }
}
