import type { Application, Expr } from "../../isa/semantics/expr.js";
import { readsOf, type Use } from "../../isa/semantics/footprint.js";
import type { Write } from "../../isa/semantics/operation.js";
import type { WaveSize } from "../../isa/targets.js";

// Tells copying from computing. Compilers copy a struct with moves, masks, selects and shifts by whole bytes.

const isShift = (expr: Expr): expr is Application => expr.kind === "apply" && expr.primitive.unset === "shift";

/** Splits what an application reads into the parts whose bits it only moves, and those that it computes with. */
function partsOf({ primitive, args }: Application): [moved: readonly Expr[], computed: readonly Expr[]] {
  switch (primitive.unset) {
    case "and":
    case "or":
      return [args, []];
    case "select":
      return [args.slice(1), [args[0]]];
    case "shift": {
      const [value, amount] = args;
      if (amount.kind === "constant") return amount.value % 8 === 0 ? [[value], []] : [[], args];
      // A funnel shift by a register is written as two shifts, of which the inner is by one bit.
      return isShift(value) ? [[value.args[0]], [value.args[1], amount]] : [[value], [amount]];
    }
    default:
      return [[], args];
  }
}

function computedParts(expr: Expr, seen = new Set<Expr>()): Expr[] {
  if (seen.has(expr)) return [];
  seen.add(expr);
  if (expr.kind === "vectorAt") return [expr.lane];
  if (expr.kind !== "apply") return [];
  const [moved, computed] = partsOf(expr);
  return [...computed, ...moved.flatMap((part) => computedParts(part, seen))];
}

/** The registers from which a write computes its value, as opposed to those whose bits it only moves. */
export function computedFrom(write: Write, waveSize: WaveSize): Use[] {
  return readsOf(
    computedParts(write.value).map((value) => ({ ...write, value })),
    waveSize,
  );
}
