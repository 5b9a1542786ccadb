import { EXEC } from "../../isa/registers.js";
import { type Expr, OPS } from "../../isa/semantics/expr.js";
import type { Local } from "../wasm/code.js";
import type { ModuleBuilder } from "../wasm/module.js";
import { I32, I32x4, I64, Type, V128 } from "../wasm/opcodes.js";
import type { Run } from "./run.js";
import { type Chunk, ValueEmitter } from "./value-emitter.js";
import { CHUNK_BYTES, CHUNK_LANES, WAVE, type WaveCode } from "./wave-code.js";
import { ROW_BYTES_AT_MOST } from "./work-area.js";

/** Emits a run: its guards, its uniform values, one loop over the lanes, and then its scalar stores. */
export class RunEmitter {
  constructor(
    private readonly code: WaveCode,
    private readonly module: ModuleBuilder,
    /** Where rows can be copied to. */
    private readonly rowCopies: number,
  ) {}

  /** `leaveIf` emits the exit for the guard value that its argument pushes. */
  emit(run: Run, leaveIf: (pushCondition: () => void) => void): void {
    const { code } = this;
    const guard = run.guards.length > 0 ? run.guards.reduce((all, one) => OPS.or(all, one)) : undefined;
    const scalars = [...run.scalars].filter(([register, value]) => !isUnchanged(run, register, value));
    const laneValues = [...run.rows.values(), ...run.masks.values()].map(({ inAllLanes }) => inAllLanes);
    const uniformValues = [
      ...scalars.map(([, value]) => value),
      ...run.stores.flatMap(({ index, value }) => [index, value]),
    ];

    const values = new ValueEmitter(code, this.module);
    values.plan([...(guard ? [guard] : []), ...uniformValues, ...laneValues], run.results);
    const copies = new Map<number, number>();
    values.emitUniform((register) => this.pushRowForOtherLanes(run, register, copies));
    if (guard) leaveIf(() => values.pushWord(guard));
    if (laneValues.length > 0) this.emitLoop(run, values);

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

  private emitLoop(run: Run, values: ValueEmitter): void {
    const { code } = this;
    const chunk: Chunk = { pointer: code.get(WAVE).keep(Type.i32), firstLane: code.i64(0).keep(Type.i64) };
    const gathered = [...run.masks].map(([register, { inAllLanes }]) => ({
      register,
      flag: inAllLanes,
      mask: code.i64(0).keep(Type.i64),
    }));
    // The loop ends with the last chunk that has an active lane.
    const mayEndEarly = !run.touchesInactiveLanes && !run.constants.has(EXEC);
    const lanesLeft = mayEndEarly ? code.mask(EXEC).keep(Type.i64) : undefined;
    values.chunk = chunk;
    code.loop((again) => {
      values.emitChunk();
      for (const [register, { inAllLanes }] of run.rows) {
        code.get(chunk.pointer);
        values.pushVector(inAllLanes);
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
