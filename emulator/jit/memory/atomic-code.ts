import { apply, type Expr, scalar, vectorAt } from "../../../isa/semantics/expr.js";
import { LOADED_SCALAR } from "../../../isa/semantics/operation.js";
import type { AccessStep } from "../../program/steps.js";
import type { ModuleBuilder } from "../../wasm/module.js";
import { I32, I64, Type } from "../../wasm/opcodes.js";
import { ValueEmitter } from "../value-emitter.js";
import { planValues } from "../value-plan.js";
import { WAVE, type WaveCode } from "../wave-code.js";

/** Holds the lane whose turn it is. No run writes this register, so none takes it for a constant. */
const CURRENT_LANE = LOADED_SCALAR;

/** An expression for one lane, as a uniform one. */
function inCurrentLane(expr: Expr): Expr {
  if (expr.kind === "vector") return vectorAt(expr.register, scalar(CURRENT_LANE));
  if (expr.kind === "laneId") return scalar(CURRENT_LANE);
  return expr.kind === "apply" ? apply(expr.primitive, expr.args.map(inCurrentLane)) : expr;
}

/** Updates memory lane by lane, at the heap addresses that an access function has left at `hosts`. */
export function emitAtomic(code: WaveCode, module: ModuleBuilder, step: AccessStep, hosts: number): void {
  const { bytes, into = 0, space } = step;
  const words = (step.source.data ?? []).map(inCurrentLane);
  const isWide = bytes === 8;
  const [type, ops] = isWide ? [Type.i64, I64] : [Type.i32, I32];
  const lanesLeft = code.mask(step.lanes).keep(Type.i64);
  const [column, host, found] = [code.local(Type.i32), code.local(Type.i32), code.local(type)];

  const pushNewValue = (values: ValueEmitter): void => {
    values.pushWord(words[0]);
    if (!isWide) return;
    code.op(I64.extendU);
    values.pushWord(words[1]);
    code.op(I64.extendU).i64(32).op(I64.shl).op(I64.or);
  };

  code.block((done) =>
    code.loop((again) => {
      code.get(lanesLeft).op(I64.eqz).brIf(done);
      code.setScalar(CURRENT_LANE, () => code.get(lanesLeft).op(I64.ctz).op(I32.wrap).tee(column));
      code.get(column).i32(2).op(I32.shl).tee(column).memory(I32.load, hosts).set(host);
      code.get(host).memory(ops.load).set(found);
      for (let dword = 0; dword < bytes / 4; dword++) {
        code.get(WAVE).get(column).op(I32.add).get(found);
        if (isWide)
          code
            .i64(32 * dword)
            .op(I64.shrU)
            .op(I32.wrap);
        code.memory(I32.store, code.rowOffset(into + dword));
      }
      const values = new ValueEmitter(code, module, planValues(words));
      values.emitUniform(() => {});
      code.get(host);
      if (space === "lds") {
        pushNewValue(values);
        code.memory(ops.store);
      } else {
        // If another thread got there first, the lane tries again.
        code.get(found);
        pushNewValue(values);
        code.memory(ops.compareExchange, 0, Math.log2(bytes)).get(found).op(ops.ne).brIf(again);
      }
      values.finish();
      code.get(lanesLeft).get(lanesLeft).i64(1).op(I64.sub).op(I64.and).set(lanesLeft).br(again);
    }),
  );
  for (const local of [lanesLeft, column, host, found]) code.release(local);
}
