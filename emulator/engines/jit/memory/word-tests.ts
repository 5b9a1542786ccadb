import { type Expr, vector } from "../../../../isa/semantics/expr.js";
import type { Access } from "../../../../isa/semantics/operation.js";
import type { WordTags, WordTest, WordTests } from "../../../checks/stand-ins.js";
import type { Space } from "../../../state/in-flight.js";
import { CHUNK_BYTES, type WaveCode } from "../../../state/wave-code.js";
import type { Label, Local } from "../../../wasm/code.js";
import { I32, I32x4, Op, Type, V128 } from "../../../wasm/opcodes.js";
import { vectorFormOf } from "../../../wasm/primitive-code.js";
import { UniformCode } from "../uniform-code.js";
import { argumentsOf } from "../value-plan.js";
import type { AccessContext } from "./access-shape.js";
import { loadSpan, type Plane, pushInPlane, type SolidSpan, type Span, spansOf, storeSpan } from "./spans.js";

const SYSTEM_PAGE = 4096;
/** They stand for the tags of the words at hand, and name no register. */
const TAGS: WordTags = { writer: vector(0), reader: vector(1) };

/** How far a word's tags are from it. */
export type TagPlanes = Readonly<Record<keyof WordTags, Plane>>;

type TagLocals = Readonly<Record<keyof WordTags, Local>>;

/** Emits a check's `WordTest` for up to four words at once. */
export class WordTestCode {
  private readonly code: WaveCode;
  private readonly test: WordTest;
  /** The parts of the test that are the same for all words, as vectors. */
  private readonly uniforms = new Map<Expr, Local>();

  /** Emits the code that reads the wave's fields. */
  constructor(
    { code, module }: AccessContext,
    tests: WordTests,
    space: Space,
    kind: Access["kind"],
    private readonly planes: TagPlanes,
  ) {
    this.code = code;
    this.test = tests.testOf(space, kind, TAGS);
    const hoist = (expr: Expr): void => {
      if (expr.kind === "constant" || this.uniforms.has(expr)) return;
      if (!expr.uniform) argumentsOf(expr).forEach(hoist);
      else this.uniforms.set(expr, new UniformCode(code, module).push(expr).op(I32x4.splat).keep(Type.v128));
    };
    hoist(this.test.passes);
    hoist(this.test.next);
  }

  /** The span must be whole words. It fails before it changes a tag. */
  emit(span: Span, fail: Label): void {
    this.emitTest(this.tagsOf(span), [span], fail);
  }

  /** For whole vectors of words. Mostly one wave came last to all of them, so that one test stands for all. */
  emitStretch(stretch: SolidSpan, fail: Label): void {
    const { code, planes } = this;
    this.emitPageClaim(stretch);
    const spans = spansOf(stretch, stretch.bytes);
    const first = this.tagsOf({ ...stretch, bytes: 4 });
    code.i32(0).op(I32x4.splat);
    for (const span of spans) {
      loadSpan(code, span, planes.writer).get(first.writer).op(V128.xor).op(V128.or);
      loadSpan(code, span, planes.reader).get(first.reader).op(V128.xor).op(V128.or);
    }
    code.op(V128.anyTrue).if(
      () => this.emitEachVector(stretch, fail),
      () => this.emitTest(first, spans, fail),
    );
  }

  private emitEachVector({ host: start, offset, bytes }: SolidSpan, fail: Label): void {
    const { code } = this;
    const host = code.get(start).keep(Type.i32);
    code.loop((again) => {
      this.emit({ host, offset, bytes: CHUNK_BYTES }, fail);
      code.increase(host, CHUNK_BYTES).get(host).get(start).op(I32.sub).i32(bytes).op(I32.ne).brIf(again);
    });
  }

  private tagsOf(span: Span): TagLocals {
    const load = (plane: Plane): Local => loadSpan(this.code, span, plane).keep(Type.v128);
    return { writer: load(this.planes.writer), reader: load(this.planes.reader) };
  }

  /** All the spans have these tags. */
  private emitTest({ writer, reader }: TagLocals, spans: readonly Span[], fail: Label): void {
    const { code, planes, test } = this;
    const values = new Map([
      [TAGS.writer, writer],
      [TAGS.reader, reader],
    ]);
    this.push(test.passes, values).op(I32x4.allTrue).op(I32.eqz).brIf(fail);
    const next = this.push(test.next, values).keep(Type.v128);
    for (const span of spans) storeSpan(code, span, planes[test.changes], next);
    for (const local of [next, ...values.values()]) code.release(local);
  }

  /**
   * Makes the first touch of a page of tags a write, if the page starts within these bytes. After a read, the system
   * would have to replace its shared page of zeros, which takes a second fault and interrupts every other thread.
   */
  private emitPageClaim({ host, offset, bytes }: SolidSpan): void {
    const { code, planes } = this;
    for (const plane of new Set([planes.writer, planes[this.test.changes]])) {
      const rest = pushInPlane(code, host, plane) + offset + bytes - 4;
      const lastWord = code.i32(rest).op(I32.add).keep(Type.i32);
      code
        .get(lastWord)
        .i32(SYSTEM_PAGE - 1)
        .op(I32.and)
        .i32(bytes)
        .op(I32.ltU);
      // It swaps 0 for 0. V8 starts the other atomics with a read.
      code.if(() => code.get(lastWord).i32(0).i32(0).memory(I32.compareExchange, 0, 2).op(Op.drop));
      code.release(lastWord);
    }
  }

  private push(expr: Expr, values: Map<Expr, Local>): WaveCode {
    const { code } = this;
    const known = values.get(expr) ?? this.uniforms.get(expr);
    if (known !== undefined) return code.get(known);
    if (expr.kind === "constant") return code.i32(expr.value).op(I32x4.splat);
    const form = expr.kind === "apply" && vectorFormOf(expr);
    if (!form) throw new Error("a word test has a primitive with no vector form");
    const args = argumentsOf(expr);
    form(
      code,
      {
        push: (at) => this.push(args[at], values),
        pushUniform: (at) => this.push(args[at], values).op(I32x4.extractLane).lane(0),
      },
      0,
    );
    const local = code.local(Type.v128);
    values.set(expr, local);
    return code.tee(local);
  }
}
