import { type Application, apply, constant, type Expr, OPS } from "../../../isa/semantics/expr.js";
import { pair } from "../../../isa/semantics/int64.js";
import { not } from "../../../isa/semantics/logic.js";
import { PRIMITIVES, type Primitive } from "../../../isa/semantics/primitives.js";
import { DOUBLE, type FloatFormat, HALF, SINGLE } from "../../../isa/semantics/vector/float/format.js";
import { nanOf } from "../../../isa/semantics/vector/float/nans.js";

// A few primitives nearly always give one of their arguments, as `passNanF` does unless that is a NaN. Translated code
// computes only the usual value, and notes in which lanes it was right to. `exact-lanes.ts` does the others again.

const { and, eqD, eqF, ltS, select } = OPS;

interface Shortcut {
  /** The usual value, and the flag for the lanes in which it is right. */
  readonly quick: (args: readonly Expr[]) => readonly [usual: Expr, isRight: Expr];
  readonly exact: (args: readonly Expr[]) => Expr;
}

/** The words of a double, with whatever NaN the host made. */
const RAW_WORDS = {
  low: { ...PRIMITIVES.lowWord, name: "rawLowWord" },
  high: { ...PRIMITIVES.highWord, name: "rawHighWord" },
};

const passingNan = (format: FloatFormat<Expr>, isNumber: (result: Expr) => Expr): Shortcut => ({
  quick: ([result]) => [result, isNumber(result)],
  exact: ([result, a, b, c, quietBit]) => select(isNumber(result), result, nanOf(format, [a, b, c], quietBit)),
});

const passingDoubleNan = (word: "low" | "high"): Shortcut => ({
  quick: ([result]) => [apply(RAW_WORDS[word], [result]), eqD(result, result)],
  exact([result, a0, a1, b0, b1, c0, c1, quietBit]) {
    const nan = nanOf(DOUBLE, [pair(a0, a1), pair(b0, b1), pair(c0, c1)], quietBit);
    return select(eqD(result, result), apply(RAW_WORDS[word], [result]), nan[word]);
  },
});

const SHORTCUTS: ReadonlyMap<Primitive, Shortcut> = new Map([
  [PRIMITIVES.passNanH, passingNan(HALF, (half) => ltS(and(half, ~HALF.signBit), constant(HALF.infinity + 1)))],
  [PRIMITIVES.passNanF, passingNan(SINGLE, (float) => eqF(float, float))],
  [PRIMITIVES.passNanLow, passingDoubleNan("low")],
  [PRIMITIVES.passNanHigh, passingDoubleNan("high")],
  [
    PRIMITIVES.rarely,
    { quick: ([flag, , usual]) => [usual, not(flag)], exact: ([flag, rare, usual]) => select(flag, rare, usual) },
  ],
]);

/** Its arguments are the usual value and the flag. */
interface Guess extends Application {
  readonly original: Application;
}

const GUESS: Primitive = { name: "guess", result: "word", unset: "any", lane: (usual) => usual };

export const isGuess = (expr: Expr): expr is Guess => expr.kind === "apply" && expr.primitive === GUESS;

/** What to translate in place of an application. A uniform value is computed once, so it is worth no guess. */
export function withShortcut(original: Application): Expr {
  const shortcut = SHORTCUTS.get(original.primitive);
  const quick = shortcut?.quick ?? original.primitive.usual;
  if (!quick) return original;
  if (original.uniform) return shortcut?.exact(original.args) ?? original;
  const args = quick(original.args);
  const guess: Guess = { kind: "apply", type: "word", uniform: false, primitive: GUESS, args, original };
  return guess;
}

/** Gives a function that rewrites expressions so that they guess nothing. Uniform nodes stay the same objects. */
export function withoutGuesses(): (expr: Expr) => Expr {
  const known = new Map<Expr, Expr>();

  function rewritten(expr: Expr): Expr {
    if (expr.kind === "vectorAt") return { ...expr, lane: rewrite(expr.lane) };
    if (expr.kind !== "apply" || expr.args.length === 0) return expr;
    const { primitive, args } = isGuess(expr) ? expr.original : expr;
    const exactArgs = args.map(rewrite);
    return SHORTCUTS.get(primitive)?.exact(exactArgs) ?? apply(primitive, exactArgs);
  }

  function rewrite(expr: Expr): Expr {
    if (expr.uniform) return expr;
    const exact = known.get(expr) ?? rewritten(expr);
    known.set(expr, exact);
    return exact;
  }

  return rewrite;
}
