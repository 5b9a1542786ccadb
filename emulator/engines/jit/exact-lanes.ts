import type { Expr } from "../../../isa/semantics/expr.js";
import { WAVE, WaveCode } from "../../state/wave-code.js";
import { type Local, signature } from "../../wasm/code.js";
import { type Callable, ModuleBuilder } from "../../wasm/module.js";
import { I32, I64, Op, Type } from "../../wasm/opcodes.js";
import type { Chunks } from "./chunks.js";
import type { TraceContext } from "./emission.js";
import { type LaneWrites, storeChunk, valuesOf } from "./lane-writes.js";
import { withoutGuesses } from "./shortcuts.js";
import { Tables } from "./tables.js";
import { ValueEmitter } from "./value-emitter.js";
import { planValues } from "./value-plan.js";

// When a guess of `shortcuts.ts` fails in a chunk, nothing of that chunk has been stored, and no scalar register has
// changed. A second function, which guesses nothing, then does that chunk and the rest.

/** A run's loop over the lanes, at the chunk where it gives up. */
export interface Loop {
  readonly writes: LaneWrites;
  /** See `planValues`. */
  readonly milestones: readonly Expr[];
  readonly values: ValueEmitter;
  readonly chunks: Chunks;
  readonly gathered: readonly Local[];
  /** Where in the tables rows were copied, since other lanes read them. */
  readonly copies: ReadonlyMap<number, number>;
}

const SLOT_BYTES = 8;

export class ExactLanes {
  /** The two functions share slots in the tables: for the loop's position, its masks, and words from single lanes. */
  private readonly position: number;
  /** Earlier chunks may have overwritten these since they were read. */
  private readonly laneWords: readonly Expr[];

  constructor(
    private readonly context: TraceContext,
    private readonly loop: Loop,
  ) {
    this.laneWords = loop.values.plan.inOrder.filter((expr) => expr.kind === "vectorAt" && expr.uniform);
    this.position = context.tables.take(SLOT_BYTES * (1 + loop.gathered.length + this.laneWords.length));
  }

  emitCall(): void {
    const { code, module, tables, machine } = this.context;
    const { callbacks } = machine;
    const { values, chunks, gathered } = this.loop;
    code.base();
    chunks.pushPosition();
    code.memory(I64.store, this.position);
    for (const [index, word] of this.laneWords.entries()) {
      code.base();
      values.pushWord(word);
      code.memory(I32.store, this.slotOfWord(index));
    }
    let finish: Callable | undefined;
    const number = callbacks.add((wave) => {
      finish ??= this.compile();
      finish(wave);
    });
    // The number differs between threads, so it is data.
    const numberAt = tables.add([number]);
    callbacks
      .emitCall(
        code,
        module,
        () => code.base().memory(I32.load, numberAt),
        () => code.get(WAVE),
      )
      .op(Op.drop);
    for (const [index, mask] of gathered.entries())
      code.base().memory(I64.load, this.slotOfMask(index)).get(mask).op(I64.or).set(mask);
  }

  private compile(): Callable {
    const { loop } = this;
    const { machine } = this.context;
    const tables = new Tables(machine.memory);
    const module = new ModuleBuilder(machine.heap.memory);
    const code = new WaveCode(signature([Type.i32]), machine.waveSize);
    const shared = (offset: number): WaveCode => code.i32(this.context.tables.addressOf(offset));
    const exact = withoutGuesses();
    // In this order the recursion stays shallow.
    const milestones = loop.milestones.map(exact);
    const exactly = ([register, value]: readonly [number, Expr]) => [register, exact(value)] as const;
    const writes = { rows: loop.writes.rows.map(exactly), masks: loop.writes.masks.map(exactly) };

    const values = new ValueEmitter(code, module, planValues(valuesOf(writes), milestones), tables);
    const load = (index: number): Local => shared(this.slotOfWord(index)).memory(I32.load).keep(Type.i32);
    values.emitUniform(
      (register) => (loop.copies.has(register) ? shared(loop.copies.get(register) ?? 0) : code.rowAddress(register)),
      new Map(this.laneWords.map((word, index) => [word, load(index)])),
    );
    const gathered = writes.masks.map(() => code.i64(0).keep(Type.i64));
    const chunks = loop.chunks.resumedIn(code, () => shared(this.position).memory(I64.load));
    chunks.forEach(() => {
      values.emitChunk(chunks);
      storeChunk(writes, gathered, values, chunks);
    });
    for (const [index, mask] of gathered.entries()) shared(this.slotOfMask(index)).get(mask).memory(I64.store);
    return tables.build(module, code.i32(0), "exact lanes");
  }

  private slotOfMask(index: number): number {
    return this.position + SLOT_BYTES * (1 + index);
  }

  private slotOfWord(index: number): number {
    return this.slotOfMask(this.loop.gathered.length + index);
  }
}
