import type { Application, Expr } from "../../isa/semantics/expr.js";
import { readsOf, type Use } from "../../isa/semantics/footprint.js";
import type { Write } from "../../isa/semantics/operation.js";
import type { WaveSize } from "../../isa/targets.js";

// Tells copying from computing. Compilers copy a struct with moves, masks, selects and shifts by whole bytes.

/** The arguments whose bits an application only moves. */
function movedArguments({ primitive, args }: Application): readonly Expr[] {
  switch (primitive.unset) {
    case "and":
    case "or":
      return args;
    case "select":
      return args.slice(1);
    case "shift":
      return args[1].kind === "constant" && args[1].value % 8 !== 0 ? [] : [args[0]];
    default:
      return [];
  }
}

function computedParts(expr: Expr, seen = new Set<Expr>()): Expr[] {
  if (seen.has(expr)) return [];
  seen.add(expr);
  if (expr.kind === "vectorAt") return [expr.lane];
  if (expr.kind !== "apply") return [];
  const moved = movedArguments(expr);
  return expr.args.flatMap((arg) => (moved.includes(arg) ? computedParts(arg, seen) : [arg]));
}

/** The registers from which a write computes its value, as opposed to those whose bits it only moves. */
export function computedFrom(write: Write, waveSize: WaveSize): Use[] {
  return readsOf(
    computedParts(write.value).map((value) => ({ ...write, value })),
    waveSize,
  );
}
