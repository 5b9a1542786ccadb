import type { Expr } from "../../../isa/semantics/expr.js";
import type { Local } from "../../wasm/code.js";
import { isGuess } from "./shortcuts.js";

/** What is known of a node that is needed. */
export interface Slot {
  usesLeft: number;
  isListed: boolean;
  /** A word is one local, and four doubles are two. */
  locals: Local[] | undefined;
  /** For a flag from a lane mask: the mask. For a cross-lane read: the address of the row. */
  source: Local | undefined;
}

export interface ValuePlan {
  readonly slots: Map<Expr, Slot>;
  /** Every node that is needed, each after its arguments. */
  readonly inOrder: readonly Expr[];
  readonly hasGuesses: boolean;
}

const NO_ARGUMENTS: readonly Expr[] = [];

export function argumentsOf(expr: Expr): readonly Expr[] {
  if (expr.kind === "apply") return expr.args;
  return expr.kind === "vectorAt" ? [expr.lane] : NO_ARGUMENTS;
}

const newSlot = (): Slot => ({ usesLeft: 1, isListed: false, locals: undefined, source: undefined });

/** For a row that is loaded out of order, and may have had no use yet. */
export function addUse({ slots }: ValuePlan, row: Expr): void {
  const slot = slots.get(row);
  if (slot) slot.usesLeft++;
  else slots.set(row, newSlot());
}

function countUses(wanted: readonly Expr[]): Map<Expr, Slot> {
  const slots = new Map<Expr, Slot>();
  const work = [...wanted];
  for (let expr = work.pop(); expr; expr = work.pop()) {
    if (expr.kind === "constant") continue;
    const slot = slots.get(expr);
    if (slot) {
      slot.usesLeft++;
      continue;
    }
    slots.set(expr, newSlot());
    work.push(...argumentsOf(expr));
  }
  return slots;
}

/**
 * Finds the nodes that `wanted` need. Those among `milestones` are computed in that order, which keeps few values alive
 * and the recursion shallow.
 */
export function planValues(wanted: readonly Expr[], milestones: readonly Expr[] = []): ValuePlan {
  const slots = countUses(wanted);
  const inOrder: Expr[] = [];
  const list = (expr: Expr): void => {
    const slot = slots.get(expr);
    if (!slot || slot.isListed) return;
    slot.isListed = true;
    argumentsOf(expr).forEach(list);
    inOrder.push(expr);
  };
  // A float that feeds only other arithmetic is needed without the node that settles its NaN.
  for (const expr of milestones)
    (slots.has(expr) ? [expr] : argumentsOf(isGuess(expr) ? expr.original : expr)).forEach(list);
  wanted.forEach(list);
  return { slots, inOrder, hasGuesses: inOrder.some(isGuess) };
}
