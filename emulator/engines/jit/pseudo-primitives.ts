import { apply, type Expr } from "../../../isa/semantics/expr.js";
import { PRIMITIVES, type Primitive } from "../../../isa/semantics/primitives.js";
import { SINGLE } from "../../../isa/semantics/vector/float/format.js";
import { isGuess, withShortcut } from "./shortcuts.js";

// Primitives that exist only inside the JIT.

/** This lane's flag from a lane mask that is not in a register yet. Arguments: low word, high word, lane. */
export const LANE_FLAG: Primitive = {
  name: "laneFlag",
  result: "word",
  unset: "any",
  lane: (low, high, lane) => ((lane < 32 ? low : high) << ~lane) >> 31,
};

/**
 * A chunk's values from the heap. Arguments: a row, of which the chunk's first word counts, a base, and as constants an
 * offset and the bytes of a value.
 */
export const LOAD_NEIGHBOURS: Primitive = { name: "loadNeighbours", result: "word", unset: "any", lane: () => 0 };
export const LOAD_ONE_ADDRESS: Primitive = { ...LOAD_NEIGHBOURS, name: "loadOneAddress" };
export const isFusedLoad = (primitive: Primitive): boolean =>
  primitive === LOAD_NEIGHBOURS || primitive === LOAD_ONE_ADDRESS;

/** Turns whatever NaN the host made into the one that the interpreter gives. */
const CANONICAL_FLOAT: Primitive = { name: "canonicalF", result: "word", unset: "any", lane: (bits) => bits };

const { addF, subF, mulF, divF, fmaF, sqrtF, floorF, ceilF, truncF, nearestF, eqF, ltF, leF } = PRIMITIVES;
const ARITHMETIC = [addF, subF, mulF, divF, fmaF, sqrtF, floorF, ceilF, truncF, nearestF];
const MAKES_NAN: ReadonlySet<Primitive> = new Set([...ARITHMETIC, PRIMITIVES.doubleToFloat]);
const TAKES_ANY_NAN: ReadonlySet<Primitive> = new Set([
  ...ARITHMETIC,
  ...[eqF, ltF, leF, PRIMITIVES.floatToS, PRIMITIVES.floatToU, PRIMITIVES.doubleFromFloat],
]);
const SIGN = 1 << 31;

/** The same float, except that a NaN may be any NaN. It sees through negation and absolute value. */
function withAnyNan(expr: Expr): Expr {
  if (expr.kind !== "apply") return expr;
  const [value, mask] = expr.args;
  if (expr.primitive === CANONICAL_FLOAT) return value;
  if (isGuess(expr)) return expr.original.primitive === PRIMITIVES.passNanF ? value : expr;
  if (mask?.kind !== "constant") return expr;
  const changesSign = expr.primitive === PRIMITIVES.and ? mask.value === ~SIGN : mask.value === SIGN;
  const isBitwise = expr.primitive === PRIMITIVES.and || expr.primitive === PRIMITIVES.xor;
  const inner = changesSign && isBitwise ? withAnyNan(value) : value;
  return inner === value ? expr : apply(expr.primitive, [inner, mask]);
}

/** The result whose word this is, if it is one's with its NaN passed on. */
function doubleOfWord(word: Expr, pass: Primitive): Expr | undefined {
  return isGuess(word) && word.original.primitive === pass ? word.original.args[0] : undefined;
}

/** A constant or a masked word whose exponent cannot be all ones, as where an f16 is widened. */
function isPlainlyFinite(expr: Expr): boolean {
  const bits = expr.kind === "apply" && expr.primitive === PRIMITIVES.and ? expr.args[1] : expr;
  return bits.kind === "constant" && (bits.value & SINGLE.infinity) !== SINGLE.infinity;
}

/** Applies a primitive so that a NaN's bits are worked out only where they can show. */
export function applyFused(primitive: Primitive, args: readonly Expr[]): Expr {
  if (primitive === PRIMITIVES.makeDouble) {
    const double = doubleOfWord(args[0], PRIMITIVES.passNanLow);
    if (double && double === doubleOfWord(args[1], PRIMITIVES.passNanHigh)) return double;
  }
  const result = apply(primitive, withAnyNansFor(primitive, args));
  if (result.kind !== "apply" || result.primitive !== primitive) return result;
  if (primitive === mulF && result.args.every(isPlainlyFinite)) return result;
  return MAKES_NAN.has(primitive) ? apply(CANONICAL_FLOAT, [result]) : withShortcut(result);
}

function withAnyNansFor(primitive: Primitive, args: readonly Expr[]): readonly Expr[] {
  if (primitive === PRIMITIVES.passNanF) return args.with(0, withAnyNan(args[0]));
  return TAKES_ANY_NAN.has(primitive) ? args.map(withAnyNan) : args;
}
