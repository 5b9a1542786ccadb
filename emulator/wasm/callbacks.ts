import { Code, signature } from "./code.js";
import { type Callable, ModuleBuilder } from "./module.js";
import { Type } from "./opcodes.js";

/** A function's number, and its arguments. */
const ARGUMENTS = 4;
const GATE_SIGNATURE = signature([Type.i32, Type.i32, Type.i32, Type.i32, Type.i32]);

/** Generated code takes anything but a true result as 0. */
type Callback = (a: number, b: number, c: number, d: number) => unknown;

/** JavaScript that generated code calls. All calls go through one gate, because V8 compiles a wrapper for each module that imports JavaScript. */
export class Callbacks {
  private readonly functions: Callback[] = [];
  private gate: Callable | undefined;

  /** Gives its number. */
  add(callback: Callback): number {
    return this.functions.push(callback) - 1;
  }

  /** `pushAll` push the function's number, and then its arguments. The call leaves its result. */
  emitCall(code: Code, module: ModuleBuilder, ...pushAll: (() => void)[]): Code {
    this.gate ??= this.buildGate();
    for (const push of pushAll) push();
    for (let missing = pushAll.length; missing <= ARGUMENTS; missing++) code.i32(0);
    return code.call(module.import(this.gate, GATE_SIGNATURE));
  }

  /** The same for a function whose number is known, with arguments that are in locals. */
  emitCallWith(code: Code, module: ModuleBuilder, callback: number, ...locals: number[]): Code {
    return this.emitCall(code, module, () => code.i32(callback), ...locals.map((local) => () => code.get(local)));
  }

  private buildGate(): Callable {
    const module = new ModuleBuilder();
    const dispatch = (number: number, a: number, b: number, c: number, d: number): number =>
      this.functions[number](a, b, c, d) === true ? 1 : 0;
    const code = new Code(GATE_SIGNATURE);
    for (const parameter of GATE_SIGNATURE.params.keys()) code.get(parameter);
    return module.build(code.call(module.import(dispatch, GATE_SIGNATURE)), "callbacks");
  }
}
