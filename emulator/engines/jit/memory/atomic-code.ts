import { apply, type Expr, scalar } from "../../../../isa/semantics/expr.js";
import type { AccessStep } from "../../../code/steps.js";
import { HOSTS } from "../../../state/layout.js";
import { WAVE, type WaveCode } from "../../../state/wave-code.js";
import type { Local } from "../../../wasm/code.js";
import type { ModuleBuilder } from "../../../wasm/module.js";
import { I32, I64, Type } from "../../../wasm/opcodes.js";
import { ValueEmitter } from "../value-emitter.js";
import { planValues } from "../value-plan.js";

/** Turns expressions for every lane into uniform ones for the lane at `column`, whose registers it puts in locals. */
class OneLane {
  readonly locals = new Map<Expr, Local>();
  private readonly registers = new Map<number, Expr>();

  constructor(
    private readonly code: WaveCode,
    private readonly column: Local,
  ) {}

  /** Takes a VGPR's value from the stack. */
  setRegister(register: number): Local {
    const node = this.takeWord();
    this.registers.set(register, node);
    return this.locals.get(node) as Local;
  }

  readonly of = (expr: Expr): Expr => {
    const { code, column } = this;
    if (expr.kind === "apply") return apply(expr.primitive, expr.args.map(this.of));
    if (expr.kind === "laneId") {
      code.get(column).i32(2).op(I32.shrU);
      return this.takeWord();
    }
    if (expr.kind !== "vector") return expr;
    if (!this.registers.has(expr.register)) {
      code.get(WAVE).get(column).op(I32.add).memory(I32.load, code.rowOffset(expr.register));
      this.setRegister(expr.register);
    }
    return this.registers.get(expr.register) as Expr;
  };

  /** A node that stands for the word on the stack. Its register is never read, and only keeps it apart from others. */
  private takeWord(): Expr {
    const node = scalar(-1 - this.locals.size);
    this.locals.set(node, this.code.keep(Type.i32));
    return node;
  }
}

/** Updates memory lane by lane, at the heap addresses that an access function has left in the `HOSTS` row. */
export function emitAtomic(code: WaveCode, module: ModuleBuilder, step: AccessStep): void {
  const { bytes, into = 0, space } = step;
  const isWide = bytes === 8;
  const [type, ops] = isWide ? [Type.i64, I64] : [Type.i32, I32];
  const lanesLeft = code.mask(step.lanes).keep(Type.i64);
  const [column, host, found] = [code.local(Type.i32), code.local(Type.i32), code.local(type)];
  const lane = new OneLane(code, column);

  const emitLoad = (): void => {
    code.get(host).memory(ops.load).set(found);
    for (let dword = 0; dword < bytes / 4; dword++) {
      code.get(found);
      if (isWide)
        code
          .i64(32 * dword)
          .op(I64.shrU)
          .op(I32.wrap);
      const word = lane.setRegister(into + dword);
      code
        .get(WAVE)
        .get(column)
        .op(I32.add)
        .get(word)
        .memory(I32.store, code.rowOffset(into + dword));
    }
  };
  const pushNewValue = (): void => {
    const words = (step.source.data ?? []).map(lane.of);
    const values = new ValueEmitter(code, module, planValues(words));
    values.emitUniform(() => {}, lane.locals);
    values.pushWord(words[0]);
    if (isWide) {
      code.op(I64.extendU);
      values.pushWord(words[1]);
      code.op(I64.extendU).i64(32).op(I64.shl).op(I64.or);
    }
    values.finish();
  };

  code.get(lanesLeft).i64(0).op(I64.ne);
  code.if(() =>
    code.loop((again) => {
      code.get(lanesLeft).op(I64.ctz).op(I32.wrap).i32(2).op(I32.shl).tee(column);
      code.get(WAVE).op(I32.add).memory(I32.load, code.rowOffset(HOSTS)).set(host);
      emitLoad();
      code.get(host);
      if (space === "lds") {
        pushNewValue();
        code.memory(ops.store);
      } else {
        // If another thread got there first, the lane tries again.
        code.get(found);
        pushNewValue();
        code.memory(ops.compareExchange, 0, Math.log2(bytes)).get(found).op(ops.ne).brIf(again);
      }
      code.withoutLowestLane(lanesLeft).tee(lanesLeft).i64(0).op(I64.ne).brIf(again);
    }),
  );
  for (const local of [lanesLeft, column, host, found, ...lane.locals.values()]) code.release(local);
}
