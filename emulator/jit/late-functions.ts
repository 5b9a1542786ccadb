import type { Machine } from "../machine.js";
import { Code, signature } from "../wasm/code.js";
import { type Callable, ModuleBuilder } from "../wasm/module.js";
import { Op, Type } from "../wasm/opcodes.js";

/** A function's number, and its argument. */
const GATE_SIGNATURE = signature([Type.i32, Type.i32]);

/**
 * Functions of one argument that are compiled when translated code first calls them, which is seldom. All calls go
 * through one gate, because V8 compiles a wrapper for each module that imports JavaScript.
 */
export class LateFunctions {
  private static readonly ofMachine = new WeakMap<Machine, LateFunctions>();
  private readonly functions: Callable[] = [];
  private readonly gate: Callable;

  static of(machine: Machine): LateFunctions {
    const functions = LateFunctions.ofMachine.get(machine) ?? new LateFunctions();
    LateFunctions.ofMachine.set(machine, functions);
    return functions;
  }

  private constructor() {
    const module = new ModuleBuilder();
    const dispatch = module.import((index, argument) => this.functions[index](argument), GATE_SIGNATURE);
    this.gate = module.build(new Code(GATE_SIGNATURE).get(0).get(1).call(dispatch), "late functions");
  }

  emitCall(code: Code, module: ModuleBuilder, pushArgument: () => void, compile: () => Callable): void {
    const index = this.functions.length;
    this.functions.push((argument) => {
      this.functions[index] = compile();
      return this.functions[index](argument);
    });
    code.i32(index);
    pushArgument();
    code.call(module.import(this.gate, GATE_SIGNATURE)).op(Op.drop);
  }
}
