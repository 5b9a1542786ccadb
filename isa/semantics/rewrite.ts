import { apply, type Expr } from "./expr.js";

/** Puts other expressions in the place of some parts, and simplifies the rest. Shared parts stay shared. */
export function rewrite(root: Expr, replacement: (part: Expr) => Expr | undefined): Expr {
  const known = new Map<Expr, Expr>();
  function visit(expr: Expr): Expr {
    const result =
      known.get(expr) ??
      replacement(expr) ??
      (expr.kind === "apply" ? apply(expr.primitive, expr.args.map(visit)) : expr);
    known.set(expr, result);
    return result;
  }
  return visit(root);
}
