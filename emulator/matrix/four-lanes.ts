import type { Application, Expr } from "../../isa/semantics/expr.js";
import type { Code, Local } from "../wasm/code.js";
import { F32x4, I32x4, Type, V128 } from "../wasm/opcodes.js";

/** The primitives from which matrix elements are decoded and encoded. */
const BINARY: Readonly<Record<string, number>> = {
  add: I32x4.add,
  sub: I32x4.sub,
  and: V128.and,
  or: V128.or,
  xor: V128.xor,
  eq: I32x4.eq,
  ltS: I32x4.ltS,
  minS: I32x4.minS,
  maxS: I32x4.maxS,
  addF: F32x4.add,
  mulF: F32x4.mul,
  eqF: F32x4.eq,
};
const SHIFTS: Readonly<Record<string, number>> = { shl: I32x4.shl, shrS: I32x4.shrS, shrU: I32x4.shrU };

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

  function emitApplication({ primitive: { name }, args }: Application): void {
    const [first, second, third] = args;
    if (name in SHIFTS && second.kind === "constant") {
      emitOnce(first);
      code.i32(second.value).op(SHIFTS[name]);
    } else if (name === "select" || name in BINARY) {
      for (const arg of name === "select" ? [second, third, first] : args) emitOnce(arg);
      code.op(BINARY[name] ?? V128.bitselect);
    } else throw new Error(`a matrix element cannot use ${name}`);
  }

  emit(root);
  for (const local of locals.values()) code.release(local);
}
