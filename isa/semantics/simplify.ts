import type { Application, Expr, Value } from "./expr.js";
import type { Primitive } from "./primitives.js";

const is = (expr: Expr, value: number): boolean => expr.kind === "constant" && expr.value === value;

const isShiftedOnes = (expr: Expr): boolean =>
  expr.kind === "apply" && expr.primitive.name === "shl" && is(expr.args[0], -1);

const isInverted = (expr: Expr): expr is Application =>
  expr.kind === "apply" && expr.primitive.name === "xor" && is(expr.args[1], -1);

function isSame(a: Expr, b: Expr): boolean {
  if (a === b || (a.kind === "constant" && a.type === "word" && is(b, a.value))) return true;
  const isRegister = a.kind === "scalar" || a.kind === "vector" || a.kind === "maskBit";
  return isRegister && b.kind === a.kind && a.register === b.register;
}

/** The other argument, if one is the operation's identity. */
function without(identity: number, a: Expr, b: Expr): Expr | undefined {
  if (is(a, identity)) return b;
  return is(b, identity) ? a : undefined;
}

/** The double whose two words these are, if they are one's. */
function doubleOfWords(low: Expr, high: Expr): Expr | undefined {
  if (low.kind !== "apply" || high.kind !== "apply" || low.args[0] !== high.args[0]) return undefined;
  return low.primitive.name === "lowWord" && high.primitive.name === "highWord" ? low.args[0] : undefined;
}

/** A simpler equal of an application, if there is an obvious one. It lets a meaning be general at no cost. */
export function simplify(primitive: Primitive, args: readonly Expr[]): Value | undefined {
  // Destructuring an array is slow until V8 has optimized the function, and this one runs cold.
  const a = args[0];
  const b = args[1];
  const c = args[2];
  switch (primitive.name) {
    case "add":
      return without(0, a, b);
    case "sub":
      if (isSame(a, b)) return 0;
      return is(b, 0) ? a : undefined;
    case "mul":
      return is(a, 0) || is(b, 0) ? 0 : without(1, a, b);
    case "mulHighU":
    case "mulHighS":
      return is(a, 0) || is(b, 0) ? 0 : undefined;
    case "and":
      return is(a, 0) || is(b, 0) ? 0 : without(-1, a, b);
    case "or":
      return is(a, -1) || is(b, -1) ? -1 : without(0, a, b);
    case "xor":
      if (is(b, -1) && isInverted(a)) return a.args[0];
      return isSame(a, b) ? 0 : without(0, a, b);
    case "shl":
    case "shrU":
    case "shrS":
      // Any bit of an EXEC that is known to be full.
      if (primitive.name === "shrS" && is(b, 31) && isShiftedOnes(a)) return -1;
      return is(a, 0) || (b.kind === "constant" && (b.value & 31) === 0) ? a : undefined;
    case "eq":
      return isSame(a, b) ? -1 : undefined;
    case "ltU":
      return is(b, 0) || isSame(a, b) ? 0 : undefined;
    case "flushF":
      return a.kind === "apply" && a.primitive === primitive ? a : undefined;
    case "makeDouble":
      return doubleOfWords(a, b);
    case "select":
    case "rarely":
      if (is(a, -1) || isSame(b, c)) return b;
      if (is(b, -1) && is(c, 0)) return a;
      return is(a, 0) ? c : undefined;
    default:
      return undefined;
  }
}
