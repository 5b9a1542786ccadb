import { EXEC } from "../../isa/registers.js";
import { type Expr, OPS } from "../../isa/semantics/expr.js";
import type { Local } from "../wasm/code.js";
import type { ModuleBuilder } from "../wasm/module.js";
import { I32, I32x4, I64, Type, V128 } from "../wasm/opcodes.js";
import type { LaneValue, Run } from "./run.js";
import type { TableSpace } from "./table-space.js";
import { type Chunk, ValueEmitter } from "./value-emitter.js";
import { planValues } from "./value-plan.js";
import { CHUNK_BYTES, CHUNK_LANES, WAVE, type WaveCode } from "./wave-code.js";
import { ROW_BYTES_AT_MOST } from "./work-area.js";

const LONGEST_DOUBLED_RUN = 96;

type View = keyof LaneValue;
type LeaveIf = (pushCondition: () => void) => void;

/** Emits a run: its guards, its uniform values, one loop over the lanes, and then its scalar stores. */
export class RunEmitter {
  constructor(
    private readonly code: WaveCode,
    private readonly module: ModuleBuilder,
    /** Where rows can be copied to. */
    private readonly rowCopies: number,
    private readonly tables: TableSpace,
  ) {}

  /** `leaveIf` emits the exit for the guard value that its argument pushes. */
  emit(run: Run, leaveIf: LeaveIf): void {
    const { code } = this;
    const mayHaveAllLanes = run.rows.size > 0 && !run.touchesInactiveLanes && !run.constants.has(EXEC);
    if (!mayHaveAllLanes || run.results.length > LONGEST_DOUBLED_RUN) {
      this.emitVersion(run, "inAllLanes", leaveIf);
      return;
    }
    // Code that is sometimes divergent mostly is not, and then needs no blending.
    code.scalar(EXEC);
    if (code.waveSize === 64) code.scalar(EXEC + 1).op(I32.and);
    code
      .i32(-1)
      .op(I32.eq)
      .if(
        () => this.emitVersion(run, "inActiveLanes", leaveIf),
        () => this.emitVersion(run, "inAllLanes", leaveIf),
      );
  }

  private emitVersion(run: Run, view: View, leaveIf: LeaveIf): void {
    const { code } = this;
    const guard = run.guards.length > 0 ? run.guards.reduce((all, one) => OPS.or(all, one)) : undefined;
    const scalars = [...run.scalars].filter(([register, value]) => !isUnchanged(run, register, value));
    const laneValues = [...run.rows.values(), ...run.masks.values()].map((value) => value[view]);
    const uniformValues = [
      ...scalars.map(([, value]) => value),
      ...run.stores.flatMap(({ index, value }) => [index, value]),
    ];

    const plan = planValues([...(guard ? [guard] : []), ...uniformValues, ...laneValues], run.results);
    const values = new ValueEmitter(code, this.module, plan, this.tables);
    const copies = new Map<number, number>();
    values.emitUniform((register) => this.pushRowForOtherLanes(run, register, copies));
    if (guard) leaveIf(() => values.pushWord(guard));
    if (laneValues.length > 0) this.emitLoop(run, view, values);

    for (const [register, value] of scalars) code.setScalar(register, () => values.pushWord(value));
    for (const { index, value } of run.stores) {
      values.pushWord(index);
      code.i32(2).op(I32.shl).get(WAVE).op(I32.add);
      values.pushWord(value);
      code.memory(I32.store);
    }
    values.finish();
  }

  /** A row that the run also writes is copied first, so that later chunks do not see its new values. */
  private pushRowForOtherLanes(run: Run, register: number, copies: Map<number, number>): void {
    const { code } = this;
    if (!run.rows.has(register)) {
      code.rowAddress(register);
      return;
    }
    const copy = copies.get(register) ?? this.rowCopies + copies.size * ROW_BYTES_AT_MOST;
    for (let offset = 0; !copies.has(register) && offset < code.rowBytes; offset += CHUNK_BYTES) {
      code
        .i32(copy)
        .get(WAVE)
        .memory(V128.load, code.rowOffset(register) + offset)
        .memory(V128.store, offset);
    }
    copies.set(register, copy);
    code.i32(copy);
  }

  private emitLoop(run: Run, view: View, values: ValueEmitter): void {
    const { code } = this;
    const chunk: Chunk = { pointer: code.get(WAVE).keep(Type.i32), firstLane: code.i64(0).keep(Type.i64) };
    const gathered = [...run.masks].map(([register, value]) => ({
      register,
      flag: value[view],
      mask: code.i64(0).keep(Type.i64),
    }));
    // The loop ends with the last chunk that has an active lane.
    const mayEndEarly = view === "inAllLanes" && !run.touchesInactiveLanes && !run.constants.has(EXEC);
    const lanesLeft = mayEndEarly ? code.mask(EXEC).keep(Type.i64) : undefined;
    values.chunk = chunk;
    code.loop((again) => {
      values.emitChunk();
      for (const [register, value] of run.rows) {
        code.get(chunk.pointer);
        values.pushVector(value[view]);
        code.memory(V128.store, code.rowOffset(register));
      }
      for (const { flag, mask } of gathered) {
        values.pushVector(flag);
        code.op(I32x4.bitmask).op(I64.extendU).get(chunk.firstLane).op(I64.shl).get(mask).op(I64.or).set(mask);
      }
      code.increase(chunk.pointer, CHUNK_BYTES).get(chunk.firstLane).i64(CHUNK_LANES).op(I64.add).set(chunk.firstLane);
      this.pushWhetherMore(chunk, lanesLeft).brIf(again);
    });
    for (const { register, mask } of gathered) code.setMask(register, mask).release(mask);
    for (const local of [chunk.pointer, chunk.firstLane, lanesLeft]) if (local !== undefined) code.release(local);
  }

  private pushWhetherMore({ firstLane }: Chunk, lanesLeft: Local | undefined): WaveCode {
    const { code } = this;
    if (lanesLeft === undefined) return code.get(firstLane).i64(code.waveSize).op(I64.ne);
    return code.get(lanesLeft).i64(CHUNK_LANES).op(I64.shrU).tee(lanesLeft).i64(0).op(I64.ne);
  }
}

function isUnchanged(run: Run, register: number, value: Expr): boolean {
  if (value.kind === "constant") return run.constants.get(register) === value.value;
  return value.kind === "scalar" && value.register === register;
}
