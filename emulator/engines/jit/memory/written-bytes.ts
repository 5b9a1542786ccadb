import { beyond, loadSpan, type Place, type Span, spansOf, storeSpan } from "../../../state/spans.js";
import { CHUNK_LANES, type WaveCode } from "../../../state/wave-code.js";
import type { Label } from "../../../wasm/code.js";
import { I32x4, Type, V128 } from "../../../wasm/opcodes.js";
import { type AccessContext, type AccessShape, dwordsOf, writtenPlaneOf } from "./access-shape.js";
import type { LaneVisitor } from "./lane-walk.js";

/** In LDS and scratch, a load needs written bytes and a store writes them. */
export class WrittenBytes implements LaneVisitor {
  private readonly code: WaveCode;
  private readonly plane: number;

  constructor(
    { code, machine }: AccessContext,
    private readonly shape: Pick<AccessShape, "space" | "kind" | "bytes">,
    private readonly fail: Label,
  ) {
    this.code = code;
    this.plane = writtenPlaneOf(machine, shape);
  }

  /** For `lanes` lanes that follow one another in memory. */
  emitLanes(first: Place, lanes: number): void {
    const { space, bytes } = this.shape;
    if (space !== "scratch") {
      this.emit(spansOf(first, lanes * bytes));
      return;
    }
    const width = Math.min(bytes, 4);
    this.emit(dwordsOf(bytes).flatMap((dword) => spansOf(beyond(first, dword * this.code.rowBytes), lanes * width)));
  }

  emitNeighbours(first: Place): void {
    this.emitLanes(first, CHUNK_LANES);
  }

  emitLane(place: Place): void {
    this.emitLanes(place, 1);
  }

  emitScattered(places: readonly Place[]): void {
    const { space, bytes } = this.shape;
    if (bytes === 4 || (space === "scratch" && bytes > 4)) {
      const inRow = (dword: number): Span => ({ words: places.map((at) => beyond(at, dword * this.code.rowBytes)) });
      this.emit(dwordsOf(bytes).map(inRow));
    } else this.emit(places.flatMap((place) => spansOf(place, bytes)));
  }

  private emit(spans: readonly Span[]): void {
    const { code, shape, plane } = this;
    if (shape.kind === "store") {
      const ones = code.i32(-1).op(I32x4.splat).keep(Type.v128);
      for (const span of spans) storeSpan(code, span, plane, ones);
      code.release(ones);
      return;
    }
    for (const [index, span] of spans.entries()) {
      loadSpan(code, span, plane);
      if (index > 0) code.op(V128.and);
    }
    code.op(V128.not).op(V128.anyTrue).brIf(this.fail);
  }
}
