import type { Expr } from "../../isa/semantics/expr.js";
import type { Code } from "../wasm/code.js";
import { F32x4, I32x4, V128 } from "../wasm/opcodes.js";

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
  const emit = (expr: Expr): unknown => {
    if (expr.kind === "vector") return push(expr.register);
    if (expr.kind === "constant") return code.i32(expr.value).op(I32x4.splat);
    if (expr.kind !== "apply") throw new Error(`a matrix element cannot depend on a ${expr.kind}`);
    const { name } = expr.primitive;
    const [first, second, third] = expr.args;
    if (name in SHIFTS && second.kind === "constant") {
      emit(first);
      return code.i32(second.value).op(SHIFTS[name]);
    }
    if (name !== "select" && !(name in BINARY)) throw new Error(`a matrix element cannot use ${name}`);
    for (const arg of name === "select" ? [second, third, first] : expr.args) emit(arg);
    return code.op(BINARY[name] ?? V128.bitselect);
  };
  emit(root);
}
