import { beyond, loadSpan, type Place, type Span, spansOf, storeSpan } from "../../../state/spans.js";
import { CHUNK_LANES, type WaveCode } from "../../../state/wave-code.js";
import type { Label, Local } from "../../../wasm/code.js";
import { I32x4, Type, V128 } from "../../../wasm/opcodes.js";
import { type AccessContext, type AccessShape, dwordsOf, writtenPlaneOf } from "./access-shape.js";

/** In LDS and scratch, a load needs written bytes and a store writes them. */
export class WrittenBytes {
  private readonly code: WaveCode;
  /** Zero if written bits are not kept, or move with the data. */
  private readonly plane: number;
  private readonly value: Local;

  constructor(
    { code, machine }: AccessContext,
    private readonly shape: Pick<AccessShape, "space" | "kind" | "bytes" | "movesWrittenBits">,
    private readonly fail: Label,
  ) {
    this.code = code;
    this.plane = shape.movesWrittenBits ? 0 : writtenPlaneOf(machine, shape);
    this.value = code.local(Type.v128);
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
    const { code, shape, plane, value } = this;
    if (plane === 0) return;
    if (shape.kind !== "store") {
      for (const span of spans) loadSpan(code, span, plane).op(V128.not).op(V128.anyTrue).brIf(this.fail);
      return;
    }
    code.i32(-1).op(I32x4.splat).set(value);
    for (const span of spans) storeSpan(code, span, plane, value);
  }
}
