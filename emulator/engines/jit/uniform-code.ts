import type { Expr } from "../../../isa/semantics/expr.js";
import type { ScalarWrite } from "../../../isa/semantics/operation.js";
import type { WaveCode } from "../../state/wave-code.js";
import type { Label } from "../../wasm/code.js";
import type { ModuleBuilder } from "../../wasm/module.js";
import { ValueEmitter } from "./value-emitter.js";
import { planValues } from "./value-plan.js";

/** Emits the uniform expressions that checks give, outside any run. */
export class UniformCode {
  constructor(
    private readonly code: WaveCode,
    private readonly module: ModuleBuilder,
  ) {}

  push(value: Expr): WaveCode {
    const values = this.computed([value]);
    values.pushWord(value);
    values.finish();
    return this.code;
  }

  /** Branches unless all the values are zero. */
  leaveIfAny(values: readonly Expr[], label: Label): void {
    for (const value of values) this.push(value).brIf(label);
  }

  /** The writes take effect together. */
  write(writes: readonly ScalarWrite[]): void {
    const values = this.computed(writes.map(({ value }) => value));
    for (const { register, value } of writes) this.code.setScalar(register, () => values.pushWord(value));
    values.finish();
  }

  private computed(wanted: readonly Expr[]): ValueEmitter {
    const values = new ValueEmitter(this.code, this.module, planValues(wanted));
    values.emitUniform(() => {});
    return values;
  }
}
