import { HOLD_SIGNATURE, pushPageKey } from "../../memory/page-locks.js";
import { pushEntryWord, RegionEntry } from "../../memory/region-entry.js";
import { DeviceWord } from "../../state/heap-map.js";
import { LdsPlane } from "../../state/slot-plan.js";
import { loadSpan, type Plane, pushInPlane, type SolidSpan, type Span, spansOf, storeSpan } from "../../state/spans.js";
import { CHUNK_BYTES, WAVE, type WaveCode } from "../../state/wave-code.js";
import type { Label, Local } from "../../wasm/code.js";
import type { Callable, ModuleBuilder } from "../../wasm/module.js";
import { I32, I32x4, Op, Type, V128 } from "../../wasm/opcodes.js";
import type { MemoryView } from "../view.js";
import { pushIsHeard } from "./clash-log.js";
import { ALL_FOUR, RuleCode, type TagLocals } from "./rule-code.js";
import type { TagUse, WordTags } from "./tag-rules.js";

const SYSTEM_PAGE = 4096;

/** What the code calls. */
export interface TagServices {
  readonly view: MemoryView;
  /** The numbers of callbacks that take the wave, an entry, and the heap address and the length of bytes that clash. */
  readonly clashInLds: number;
  readonly clashInRegion: number;
  /** Has `HOLD_SIGNATURE`. */
  hold(): Callable;
  /** Has `SPLIT_SIGNATURE`. */
  split(): Callable;
}

/** For global memory. */
interface RegionLocals {
  readonly entry: Local;
  /** Whether other threads may be at the same tags, and the key of the pages that this one has locked. */
  readonly isShared: Local;
  readonly held: Local;
}

/** Emits a test of `tag-rules.ts` for up to four words at once. */
export class TagCode {
  readonly test: RuleCode;
  /** How far a word's tags are from it. */
  private readonly planes: Readonly<Record<keyof WordTags, Plane>>;
  readonly region: RegionLocals | undefined;

  /** Emits the code that reads the wave's fields. A region must have its tags by now. */
  constructor(
    private readonly code: WaveCode,
    private readonly module: ModuleBuilder,
    private readonly services: TagServices,
    use: TagUse,
    entry?: Local,
  ) {
    const { ldsPlane } = services.view.slotPlan;
    const planeOf = (tags: "writers" | "readers"): Plane => {
      if (entry === undefined) return LdsPlane[tags] * ldsPlane;
      pushEntryWord(code, entry, RegionEntry[tags]);
      return { distance: pushEntryWord(code, entry, RegionEntry.host).op(I32.sub).keep(Type.i32) };
    };
    this.planes = { writer: planeOf("writers"), reader: planeOf("readers") };
    if (entry !== undefined) {
      const isShared = code
        .i32(0)
        .memory(I32.load, 4 * DeviceWord.hasWorkers)
        .keep(Type.i32);
      this.region = { entry, isShared, held: code.i32(0).keep(Type.i32) };
    }
    this.test = new RuleCode(code, use);
  }

  /** The span must be whole words. While threads share a region, it must be solid too. */
  emit(span: Span): void {
    const { code, planes, test } = this;
    const passing = code.local(Type.i32);
    code.block((done) =>
      code.loop((again) => {
        const tags = this.tagsOf(span);
        const next = test.emit(tags, passing);
        if (!("words" in span)) this.emitLockForChange(span, [tags[test.changes], next], done, again);
        storeSpan(code, span, planes[test.changes], next);
        for (const local of [next, tags.writer, tags.reader]) code.release(local);
      }),
    );
    code.get(passing).i32(ALL_FOUR).op(I32.ne);
    code.if(() => this.emitClashes(span, passing));
    code.release(passing);
  }

  /** For whole vectors of words. Mostly one wave came last to all of them, so that one test stands for all. */
  emitStretch(stretch: SolidSpan): void {
    const { code, planes, region, test } = this;
    this.emitLock(stretch);
    if (region) this.emitPageClaim(stretch);
    const spans = spansOf(stretch, stretch.bytes);
    const first = this.tagsOf({ ...stretch, bytes: 4 });
    code.i32(0).op(I32x4.splat);
    for (const span of spans) {
      loadSpan(code, span, planes.writer).get(first.writer).op(V128.xor).op(V128.or);
      loadSpan(code, span, planes.reader).get(first.reader).op(V128.xor).op(V128.or);
    }
    const emitAsOne = (): void => {
      const passing = code.local(Type.i32);
      const next = test.emit(first, passing);
      for (const span of spans) storeSpan(code, span, planes[test.changes], next);
      code.get(passing).op(I32.eqz);
      code.if(() => this.emitClash(stretch, () => code.i32(0), stretch.bytes));
    };
    code.op(V128.anyTrue).if(() => this.emitVectors(stretch), emitAsOne);
  }

  /** The same, a vector at a time. */
  emitVectors({ host: start, offset, bytes }: SolidSpan): void {
    const { code } = this;
    const host = code.get(start).keep(Type.i32);
    code.loop((again) => {
      this.emit({ host, offset, bytes: CHUNK_BYTES });
      code.increase(host, CHUNK_BYTES).get(host).get(start).op(I32.sub).i32(bytes).op(I32.ne).brIf(again);
    });
  }

  /** While threads share a region, takes the lock for these bytes in place of any other. */
  private emitLock(span: SolidSpan): void {
    const { code, region } = this;
    if (!region) return;
    code.get(region.isShared).if(() => {
      pushPageKey(code, span.host, span.offset, span.bytes).get(region.held).op(I32.ne);
      code.if(() => this.emitHold(span));
    });
  }

  /**
   * Tags that stay as they are need no lock, since whoever changes one later finds them there: it branches to `done`.
   * Others must be read `again` once it has taken the lock.
   */
  emitLockForChange(span: SolidSpan, [old, next]: readonly Local[], done: Label, again: Label): void {
    const { code, region } = this;
    if (!region) return;
    code.get(region.isShared).if(() => {
      code.get(next).get(old).op(V128.xor).op(V128.anyTrue).op(I32.eqz).brIf(done);
      pushPageKey(code, span.host, span.offset, span.bytes).get(region.held).op(I32.ne);
      code.if(() => this.emitHold(span).br(again));
    });
  }

  /** Gives up any lock. Every way out of the function needs it. */
  emitRelease(): void {
    const { code, region } = this;
    if (region) code.get(region.held).if(() => this.emitHold(undefined));
  }

  private emitHold(span: SolidSpan | undefined): WaveCode {
    const { code, module, services } = this;
    const { held } = this.region as RegionLocals;
    code.get(held);
    if (span) pushPageKey(code, span.host, span.offset, span.bytes);
    else code.i32(0);
    return code.call(module.import(services.hold(), HOLD_SIGNATURE)).set(held);
  }

  private tagsOf(span: Span): TagLocals {
    const load = (plane: Plane): Local => loadSpan(this.code, span, plane).keep(Type.v128);
    return { writer: load(this.planes.writer), reader: load(this.planes.reader) };
  }

  private emitClashes(span: Span, passing: Local): void {
    const { code } = this;
    code.get(passing).i32(ALL_FOUR).op(I32.xor).set(passing);
    if ("words" in span) {
      for (const [index, word] of span.words.entries()) {
        code.get(passing).i32(1 << index);
        code.op(I32.and).if(() => this.emitClash(word, () => code.i32(0), 4));
      }
      return;
    }
    // A short span is repeated to fill its vector.
    code.get(passing).i32(2 ** (span.bytes / 4) - 1);
    code.op(I32.and).set(passing);
    code.loop((again) => {
      this.emitClash(span, () => code.get(passing).op(I32.ctz).i32(2).op(I32.shl), 4);
      code.get(passing).get(passing).i32(1).op(I32.sub).op(I32.and).tee(passing).brIf(again);
    });
  }

  /** The callback may throw, so it runs under no lock. */
  private emitClash(
    { host, offset }: Pick<SolidSpan, "host" | "offset">,
    pushMore: () => WaveCode,
    bytes: number,
  ): void {
    const { code, module, services, region } = this;
    const pushAll = [
      () => code.i32(region ? services.clashInRegion : services.clashInLds),
      () => code.get(WAVE),
      () => (region ? code.get(region.entry) : code.i32(0)),
      () => pushMore().get(host).op(I32.add).i32(offset).op(I32.add),
      () => code.i32(bytes),
    ];
    pushIsHeard(code).if(() => {
      this.emitRelease();
      services.view.callbacks.emitCall(code, module, ...pushAll).op(Op.drop);
    });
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
}
