import { Code, signature } from "../../wasm/code.js";
import { type Callable, ModuleBuilder } from "../../wasm/module.js";
import { Op, Type } from "../../wasm/opcodes.js";

/** A function's number, and its arguments. */
const ARGUMENTS = 3;
const GATE_SIGNATURE = signature([Type.i32, Type.i32, Type.i32, Type.i32]);

type Callback = (...args: number[]) => void;

/**
 * JavaScript that translated code calls, which it does seldom. All calls go through one gate, because V8 compiles a
 * wrapper for each module that imports JavaScript.
 */
export class Callbacks {
  private readonly functions: Callback[] = [];
  private gate: Callable | undefined;

  /** Gives its number. */
  add(callback: Callback): number {
    return this.functions.push(callback) - 1;
  }

  /** `pushAll` push the function's number, and then its arguments. */
  emitCall(code: Code, module: ModuleBuilder, ...pushAll: (() => void)[]): void {
    this.gate ??= this.buildGate();
    for (const push of pushAll) push();
    for (let missing = pushAll.length; missing <= ARGUMENTS; missing++) code.i32(0);
    code.call(module.import(this.gate, GATE_SIGNATURE)).op(Op.drop);
  }

  private buildGate(): Callable {
    const module = new ModuleBuilder();
    const dispatch = (number: number, a: number, b: number, c: number): number => {
      this.functions[number](a, b, c);
      return 0;
    };
    const code = new Code(GATE_SIGNATURE).get(0).get(1).get(2).get(3).call(module.import(dispatch, GATE_SIGNATURE));
    return module.build(code, "callbacks");
  }
}
