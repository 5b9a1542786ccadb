import { EXEC } from "../../../isa/registers.js";
import { type Expr, OPS } from "../../../isa/semantics/expr.js";
import { CHUNK_BYTES, CHUNK_LANES, WAVE, type WaveCode } from "../../state/wave-code.js";
import type { Local } from "../../wasm/code.js";
import { I32, I64, Type, V128 } from "../../wasm/opcodes.js";
import { ActiveChunks } from "./active-chunks.js";
import { AllChunks, type Chunks } from "./chunks.js";
import type { TraceContext } from "./emission.js";
import { ExactLanes, type Loop } from "./exact-lanes.js";
import { LaneStores, type LaneWrites, type OldRow, valuesOf } from "./lane-writes.js";
import type { LaneValue, Run, WordStore } from "./run.js";
import { ValueEmitter } from "./value-emitter.js";
import { addUse, planValues, type ValuePlan } from "./value-plan.js";

/** In results. A longer run gets no version for a full EXEC. */
const LONGEST_DOUBLED_RUN = 96;
/** A shorter run gains too little from picking out the active lanes. */
const SHORTEST_PICKING_RUN = 16;
/** What picking adds to a chunk, in operations: for its lanes, for each row that it moves, and for each lane mask. */
const PICKING_COST = { lanes: 24, row: 4, mask: 14 };

/** Which value of each lane is computed. Under a partial EXEC, `inActiveLanes` is right only for those. */
type View = keyof LaneValue;
type LeaveIf = (pushCondition: () => void) => void;

interface Version {
  readonly run: Run;
  readonly writes: LaneWrites;
  readonly guard: Expr | undefined;
  readonly scalars: readonly (readonly [number, Expr])[];
  readonly plan: ValuePlan;
  /** The rows whose old values `exact-lanes.ts` would need. */
  readonly backedUp: readonly number[];
}

/** Emits a run: its guards, its uniform values, one loop over the lanes, and then its scalar stores. */
export class RunEmitter {
  private readonly code: WaveCode;

  constructor(private readonly context: TraceContext) {
    this.code = context.code;
  }

  /** `leaveIf` emits the exit for the guard value that its argument pushes. */
  emit(run: Run, leaveIf: LeaveIf): void {
    const { code } = this;
    const onlyActiveLanesMatter = !run.touchesInactiveLanes && !run.constants.has(EXEC);
    const blended = versionOf(run, "inAllLanes");
    const emitBlended = (): void => this.emitVersion(blended, new AllChunks(code, onlyActiveLanesMatter), leaveIf);
    if (!onlyActiveLanesMatter || run.rows.size === 0) {
      emitBlended();
      return;
    }
    const emitPartial = (): void => {
      if (run.results < SHORTEST_PICKING_RUN) emitBlended();
      else this.emitCheaper(blended, emitBlended, leaveIf);
    };
    if (run.results > LONGEST_DOUBLED_RUN) {
      emitPartial();
      return;
    }
    // Code that is sometimes divergent mostly is not, and then needs no blending.
    code.scalar(EXEC);
    if (code.waveSize === 64) code.scalar(EXEC + 1).op(I32.and);
    code.i32(-1).op(I32.eq);
    code.if(() => this.emitVersion(versionOf(run, "inActiveLanes"), new AllChunks(code, false), leaveIf), emitPartial);
  }

  /** Picks out the active lanes if they are few enough for that to cost less than blending. */
  private emitCheaper(blended: Version, emitBlended: () => void, leaveIf: LeaveIf): void {
    const { code } = this;
    const picked = versionOf(blended.run, "inActiveLanes");
    const pushCost = (lanes: () => void, perChunk: number): void => {
      lanes();
      code
        .op(I32.wrap)
        .i32(CHUNK_LANES - 1)
        .op(I32.add)
        .i32(Math.log2(CHUNK_LANES))
        .op(I32.shrU)
        .i32(perChunk)
        .op(I32.mul);
    };
    pushCost(() => code.mask(EXEC).op(I64.popcnt), costOf(picked) + pickingCostOf(picked));
    pushCost(() => code.i64(64).mask(EXEC).op(I64.clz).op(I64.sub), costOf(blended));
    code.op(I32.ltU).if(() => this.emitVersion(picked, new ActiveChunks(code), leaveIf), emitBlended);
  }

  private emitVersion(version: Version, chunks: Chunks, leaveIf: LeaveIf): void {
    const { code } = this;
    const { run, guard, scalars, plan } = version;
    const values = new ValueEmitter(code, this.context.module, plan, this.context.tables);
    const copies = new Map<number, number>();
    values.emitUniform((register) => this.pushRowForOtherLanes(run, register, copies));
    if (guard) leaveIf(() => values.pushWord(guard));
    if (run.rows.size + run.masks.size > 0) this.emitLoop(version, { values, chunks, copies });

    for (const [register, value] of scalars) code.setScalar(register, () => values.pushWord(value));
    for (const store of run.stores) this.emitStore(store, values);
    values.finish();
  }

  private emitStore(store: WordStore, values: ValueEmitter): void {
    const { code } = this;
    values.pushWord(store.index);
    const address = code.i32(2).op(I32.shl).get(WAVE).op(I32.add).keep(Type.i32);
    store.values.forEach((value, word) => {
      code.get(address);
      values.pushWord(value);
      code.memory(I32.store, 4 * word);
    });
    code.release(address);
  }

  /** A row that the run also writes is copied first, so that later chunks do not see its new values. */
  private pushRowForOtherLanes(run: Run, register: number, copies: Map<number, number>): void {
    const { code } = this;
    if (!run.rows.has(register)) {
      code.rowAddress(register);
      return;
    }
    const copy = copies.get(register) ?? this.context.tables.rowCopy(copies.size, code.rowBytes);
    for (let offset = 0; !copies.has(register) && offset < code.rowBytes; offset += CHUNK_BYTES) {
      code
        .base()
        .get(WAVE)
        .memory(V128.load, code.rowOffset(register) + offset)
        .memory(V128.store, copy + offset);
    }
    copies.set(register, copy);
    code.base().i32(copy).op(I32.add);
  }

  private emitLoop({ run, writes, backedUp }: Version, parts: Pick<Loop, "values" | "chunks" | "copies">): void {
    const { code } = this;
    const { values, chunks, copies } = parts;
    const backupOf = (register: number, index: number) =>
      [register, this.context.tables.rowCopy(copies.size + index, code.rowBytes)] as const;
    const backups = new Map(backedUp.map(backupOf));
    const oldRowOf = (register: number): OldRow | undefined => {
      const value = run.oldValueOf(register);
      return value && values.plan.slots.has(value) ? { value, backup: backups.get(register) } : undefined;
    };
    const stores = new LaneStores(code, values, chunks, writes, oldRowOf);
    const { gathered } = stores;
    const right = values.plan.hasGuesses ? [code.i64(0).keep(Type.i64)] : [];
    chunks.forEach([...gathered, ...right], () => {
      const areRight = stores.emitChunk();
      if (areRight === undefined) return;
      code.get(areRight).release(areRight);
      chunks.addToMask(right[0]);
    });
    for (const lanes of right)
      this.checkGuesses(run, lanes, { ...parts, writes, gathered, backups, milestones: run.milestones });
    for (const [index, mask] of gathered.entries()) code.setMask(writes.masks[index][0], mask).release(mask);
  }

  /** `lanes` has those in which all guesses were right. Inactive lanes may hold anything, and mostly do not count. */
  private checkGuesses(run: Run, lanes: Local, loop: Loop): void {
    const { code } = this;
    if (run.touchesInactiveLanes || run.startsWithFullExec) code.allLanes();
    else code.mask(EXEC);
    code.get(lanes).i64(-1).op(I64.xor).op(I64.and).tee(lanes).i64(0).op(I64.ne);
    code.if(() => new ExactLanes(this.context, loop).emitCall(lanes)).release(lanes);
  }
}

/** Emitting a version uses up its plan. */
function versionOf(run: Run, view: View): Version {
  const guard = run.guards.length > 0 ? run.guards.reduce((all, one) => OPS.or(all, one)) : undefined;
  const scalars = [...run.scalars].filter(([register, value]) => !isUnchanged(run, register, value));
  const inView = (values: ReadonlyMap<number, LaneValue>) =>
    [...values].map(([register, value]) => [register, value[view]] as const);
  const writes = { rows: inView(run.rows), masks: inView(run.masks) };
  const wanted = [
    ...(guard ? [guard] : []),
    ...scalars.map(([, value]) => value),
    ...run.stores.flatMap(({ index, values }) => [index, ...values]),
    ...valuesOf(writes),
  ];
  const plan = planValues(wanted, run.milestones);
  const isRead = (row: number): boolean =>
    run.rowsRead.has(row) || (run.touchesInactiveLanes && run.oldValueOf(row) !== undefined);
  const backedUp = plan.hasGuesses ? [...run.rows.keys()].filter(isRead) : [];
  for (const register of backedUp) addUse(plan, run.oldValueOf(register) as Expr);
  return { run, writes, guard, scalars, plan, backedUp };
}

/** Roughly the operations for one chunk. */
const costOf = ({ run, plan }: Version): number =>
  plan.inOrder.filter(({ uniform }) => !uniform).length + run.rows.size + run.masks.size;

function pickingCostOf({ run, plan }: Version): number {
  const count = (wanted: Expr["kind"]): number => plan.inOrder.filter(({ kind }) => kind === wanted).length;
  const { lanes, row, mask } = PICKING_COST;
  return lanes + row * (count("vector") + run.rows.size) + mask * (count("maskBit") + run.masks.size);
}

function isUnchanged(run: Run, register: number, value: Expr): boolean {
  if (value.kind === "constant") return run.constants.get(register) === value.value;
  return value.kind === "scalar" && value.register === register;
}
