import type { Access } from "../../../isa/semantics/operation.js";
import { ANYONE, ATOMIC, EPOCH, SEVERAL_WAVES } from "../../checks/race-tags.js";
import type { Machine } from "../../machine.js";
import { Field } from "../../state/layout.js";
import type { Label, Local } from "../../wasm/code.js";
import { I32, I32x4, Op, Type, V128 } from "../../wasm/opcodes.js";
import type { WaveCode } from "../../wasm/wave-code.js";
import { loadSpan, type SolidSpan, type Span, storeSpan } from "./spans.js";

const SYSTEM_PAGE = 4096;

/** `RaceTags.tagWord` for up to four words at once. It fails before it changes a tag that clashes. */
export class TagTests {
  private readonly writers: number;
  private readonly readers: number;
  private readonly own: Local;
  private readonly epoch: Local;
  private readonly firstOfGroup: Local;
  private readonly epochsPassed: Local;
  private readonly writer: Local;
  private readonly reader: Local;

  /** Emits the code that reads the wave's tags. */
  constructor(
    private readonly code: WaveCode,
    { plan, slotPlan }: Machine,
    private readonly inLds: boolean,
    private readonly fail: Label,
  ) {
    this.writers = inLds ? 2 * slotPlan.ldsPlane : plan.writerPlane;
    this.readers = inLds ? 3 * slotPlan.ldsPlane : plan.readerPlane;
    const tag = inLds ? Field.ldsTag : Field.globalTag;
    this.own = code.scalar(tag).op(I32x4.splat).keep(Type.v128);
    this.epoch = code.scalar(tag).i32(-EPOCH).op(I32.and).op(I32x4.splat).keep(Type.v128);
    this.firstOfGroup = code.scalar(Field.groupTag).op(I32x4.splat).keep(Type.v128);
    this.epochsPassed = code.get(this.epoch).get(this.firstOfGroup).op(I32x4.sub).keep(Type.v128);
    this.writer = code.local(Type.v128);
    this.reader = code.local(Type.v128);
  }

  /** The span must be whole words. */
  emit(span: Span, kind: Access["kind"]): void {
    const { code, own, writer, reader } = this;
    loadSpan(code, span, this.writers).set(writer);
    loadSpan(code, span, this.readers).set(reader);
    this.pushIsOrdered(writer);
    if (kind === "atomic") this.pushIsAtomic(writer).op(V128.or);
    if (kind !== "load") this.pushIsOrdered(reader).op(V128.and);
    code.op(I32x4.allTrue).op(I32.eqz).brIf(this.fail);

    if (kind === "load") this.pushJoined(reader);
    else if (kind === "store") code.get(own);
    else this.pushAtomicTag();
    code.set(writer);
    storeSpan(code, span, kind === "load" ? this.readers : this.writers, writer);
  }

  /**
   * Makes the first touch of a page of tags a write, if the page starts within these bytes. After a read, the system
   * would have to replace its shared page of zeros, which takes a second fault and interrupts every other thread.
   */
  emitPageClaim({ host, offset, bytes }: SolidSpan, kind: Access["kind"]): void {
    const { code } = this;
    for (const plane of kind === "load" ? [this.writers, this.readers] : [this.writers]) {
      const lastWord = code
        .get(host)
        .i32(plane + offset + bytes - 4)
        .op(I32.add)
        .keep(Type.i32);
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

  private pushIsOrdered(tag: Local): WaveCode {
    const { code } = this;
    code.get(tag);
    this.splat(~ATOMIC).op(V128.and).get(this.own).op(I32x4.eq);
    if (this.inLds) return code.get(tag).get(this.epoch).op(I32x4.ltU).op(V128.or);
    code.get(tag).get(this.firstOfGroup).op(I32x4.sub).get(this.epochsPassed).op(I32x4.ltU).op(V128.or);
    return this.pushIsZero(tag).op(V128.or);
  }

  /** The wave's own tag where `tag` is ordered before it, and elsewhere one that stands for both. */
  private pushJoined(tag: Local): void {
    const { code } = this;
    code.get(this.own).get(this.own);
    this.splat(SEVERAL_WAVES).op(V128.or);
    if (!this.inLds) {
      this.splat(ANYONE).get(tag);
      this.splat(-EPOCH).op(V128.and).get(this.epoch).op(I32x4.eq).op(V128.bitselect);
    }
    this.pushIsOrdered(tag).op(V128.bitselect);
  }

  private pushAtomicTag(): void {
    const { code, writer } = this;
    this.pushJoined(writer);
    if (this.inLds) code.get(writer).get(this.own).op(I32x4.ne);
    else {
      this.pushIsZero(writer);
      this.pushIsAtomic(writer).op(V128.or);
    }
    this.splat(ATOMIC).op(V128.and).op(V128.or);
  }

  private pushIsAtomic(tag: Local): WaveCode {
    return this.code.get(tag).i32(31).op(I32x4.shl).i32(31).op(I32x4.shrS);
  }

  private pushIsZero(tag: Local): WaveCode {
    return this.splat(0).get(tag).op(I32x4.eq);
  }

  private splat(value: number): WaveCode {
    return this.code.i32(value).op(I32x4.splat);
  }
}
