import type { Application, Expr } from "../../../isa/semantics/expr.js";
import type { Code, Local } from "../../wasm/code.js";
import { I32x4, Type } from "../../wasm/opcodes.js";
import { vectorFormOf } from "../../wasm/primitive-code.js";

/** Pushes an expression's value in four lanes. `push` supplies its VGPRs, whose numbers mean what the caller likes. */
export function emitFourLanes(code: Code, root: Expr, push: (register: number) => void): void {
  const locals = new Map<Expr, Local>();

  function emitOnce(expr: Expr): void {
    if (!locals.has(expr)) {
      emit(expr);
      locals.set(expr, code.keep(Type.v128));
    }
    code.get(locals.get(expr) as Local);
  }

  function emit(expr: Expr): void {
    if (expr.kind === "vector") push(expr.register);
    else if (expr.kind === "constant") code.i32(expr.value).op(I32x4.splat);
    else if (expr.kind === "apply") emitApplication(expr);
    else throw new Error(`a matrix element cannot depend on a ${expr.kind}`);
  }

  function emitApplication(expr: Application): void {
    const form = vectorFormOf(expr);
    if (!form) throw new Error(`a matrix element cannot use ${expr.primitive.name}`);
    const pushUniform = (index: number): void => {
      const arg = expr.args[index];
      if (arg.kind !== "constant") throw new Error(`a matrix element cannot shift by a ${arg.kind}`);
      code.i32(arg.value);
    };
    form(code, { push: (index) => emitOnce(expr.args[index]), pushUniform }, 0);
  }

  emit(root);
  for (const local of locals.values()) code.release(local);
}
