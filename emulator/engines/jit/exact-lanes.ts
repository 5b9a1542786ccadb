import type { Expr } from "../../../isa/semantics/expr.js";
import { WAVE, WaveCode } from "../../state/wave-code.js";
import { type Local, signature } from "../../wasm/code.js";
import { type Callable, ModuleBuilder } from "../../wasm/module.js";
import { I32, I64, Op, Type } from "../../wasm/opcodes.js";
import type { Chunks } from "./chunks.js";
import type { TraceContext } from "./emission.js";
import { LaneStores, type LaneWrites, type OldRow, valuesOf } from "./lane-writes.js";
import { withoutGuesses } from "./shortcuts.js";
import { Tables } from "./tables.js";
import { ValueEmitter } from "./value-emitter.js";
import { planValues } from "./value-plan.js";

// A run that makes guesses (`shortcuts.ts`) keeps a backup of each row that it both reads and writes. If a guess was
// wrong in some lanes, a second function, which guesses nothing, does those again before any scalar register changes.

/** A run's loop over the lanes, once it is over. */
export interface Loop {
  readonly writes: LaneWrites;
  /** See `planValues`. */
  readonly milestones: readonly Expr[];
  readonly values: ValueEmitter;
  readonly chunks: Chunks;
  readonly gathered: readonly Local[];
  /** Where in the tables the old rows are: whole if other lanes read them, and otherwise as far as the loop went. */
  readonly copies: ReadonlyMap<number, number>;
  readonly backups: ReadonlyMap<number, number>;
}

/** Takes the wave and the lanes. */
const SIGNATURE = signature([Type.i32, Type.i64]);
const LANES = 1;
const SLOT_BYTES = 8;

export class ExactLanes {
  /** The two functions share slots in the tables: for the masks, and for words from single lanes. */
  private readonly slots: number;
  /** The loop may have overwritten these since they were read. */
  private readonly laneWords: readonly Expr[];

  constructor(
    private readonly context: TraceContext,
    private readonly loop: Loop,
  ) {
    this.laneWords = loop.values.plan.inOrder.filter((expr) => expr.kind === "vectorAt" && expr.uniform);
    this.slots = context.tables.take(SLOT_BYTES * (loop.gathered.length + this.laneWords.length));
  }

  /** `wrong` is an i64 with the lanes. */
  emitCall(wrong: Local): void {
    const { code, late } = this.context;
    const { values, gathered } = this.loop;
    for (const [index, word] of this.laneWords.entries()) {
      code.base();
      values.pushWord(word);
      code.memory(I32.store, this.slotOfWord(index));
    }
    code.get(WAVE).get(wrong);
    late.emit(() => this.compile(), SIGNATURE);
    code.op(Op.drop);
    for (const [index, mask] of gathered.entries()) {
      code.base().memory(I64.load, this.slotOfMask(index)).get(mask).op(I64.xor);
      code.get(wrong).op(I64.and).get(mask).op(I64.xor).set(mask);
    }
  }

  private compile(): Callable {
    const { loop } = this;
    const { machine, tables: ofTrace } = this.context;
    const tables = new Tables(machine.memory);
    const module = new ModuleBuilder(machine.heap.memory);
    const code = new WaveCode(SIGNATURE, machine.waveSize);
    const shared = (offset: number): WaveCode => code.i32(ofTrace.addressOf(offset));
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
    const chunks = loop.chunks.narrowedIn(code, () => code.get(LANES));
    const oldRows = new Map<number, OldRow>();
    for (const value of values.plan.inOrder) if (value.kind === "vector") oldRows.set(value.register, { value });
    const stores = new LaneStores(code, values, chunks, writes, (register) => oldRows.get(register));
    chunks.forEach(stores.gathered, () => {
      for (const [register, backup] of loop.backups) chunks.restoreRegister(register, ofTrace.addressOf(backup));
      stores.emitChunk();
    });
    for (const [index, mask] of stores.gathered.entries()) shared(this.slotOfMask(index)).get(mask).memory(I64.store);
    return tables.build(module, code.i32(0), "exact lanes");
  }

  private slotOfMask(index: number): number {
    return this.slots + SLOT_BYTES * index;
  }

  private slotOfWord(index: number): number {
    return this.slotOfMask(this.loop.gathered.length + index);
  }
}
