import type { Code, Signature } from "../../wasm/code.js";
import type { Callable, ModuleBuilder } from "../../wasm/module.js";
import { I32, Op } from "../../wasm/opcodes.js";
import type { LastingMachine } from "../machine.js";
import type { Tables } from "./tables.js";

const BUILT = -1;

/** Calls of functions that are built when the first call comes. For many, it never does. */
export class LateCalls {
  constructor(
    private readonly machine: LastingMachine,
    private readonly code: Code,
    private readonly module: ModuleBuilder,
    private readonly tables: Tables,
  ) {}

  /** The arguments must be on the stack. */
  emit(build: () => Callable, signature: Signature): void {
    const { code, module, tables } = this;
    const { callbacks, heap } = this.machine;
    const functions = module.ownTable();
    const slot = functions.grow(1);
    const builder = callbacks.add(() => {
      functions.set(slot, build());
      heap.words[tables.addressOf(cell) >>> 2] = BUILT;
    });
    const cell = tables.add([builder]);
    const pushCell = (): Code => code.base().memory(I32.load, cell);
    pushCell().i32(BUILT).op(I32.ne);
    code.if(() => callbacks.emitCall(code, module, pushCell).op(Op.drop));
    code.i32(slot).callIndirect(module.typeIndex(signature));
  }
}
