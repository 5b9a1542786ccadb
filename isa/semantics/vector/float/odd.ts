import { doubleConstant, type Expr, OPS, type Value } from "../../expr.js";
import { bitOfFlag, SIGN_BIT, signFlag } from "../../logic.js";

// An f32 that is rounded "to odd" is truncated, and has its last bit set if that lost anything. Rounding it again to
// an f16, in any direction, is as good as rounding the exact value once.

const { add, addD, addF, and, doubleFromFloat, doubleToFloat, ltD, ltF, mulD, mulF, or, select, subD, subF, xor } = OPS;

type Operator = (a: Value, b: Value) => Expr;

/** What `sum`, the rounded a + b, lost (Knuth's two-sum). */
export function errorOfSum(a: Value, b: Value, sum: Expr, plus: Operator, minus: Operator): Expr {
  const partOfB = minus(sum, a);
  return plus(minus(a, minus(sum, partOfB)), minus(b, partOfB));
}

const toOdd = (nearest: Expr, isInexact: Expr, isTooLarge: Expr): Expr =>
  or(add(nearest, and(isInexact, isTooLarge)), bitOfFlag(isInexact));

/** For f32 values whose product is exact, as that of two f16 values is. */
export function oddFmaOfHalves(a: Value, b: Value, c: Value): Expr {
  const product = mulF(a, b);
  const sum = addF(product, c);
  const error = errorOfSum(product, c, sum, addF, subF);
  return toOdd(sum, ltF(0, and(error, ~SIGN_BIT)), signFlag(xor(error, sum)));
}

/** Of a double, and what that double has already lost. */
export function oddFloatOf(double: Expr, lost?: Expr): Expr {
  const nearest = doubleToFloat(double);
  const rest = subD(double, doubleFromFloat(nearest));
  const error = lost ? addD(rest, lost) : rest;
  const [isBelow, isAbove] = [ltD(error, doubleConstant(0)), ltD(doubleConstant(0), error)];
  return toOdd(nearest, or(isBelow, isAbove), select(signFlag(nearest), isAbove, isBelow));
}

/** For any three f32 values. Their product is exact in a double. */
export function oddFma(a: Value, b: Value, c: Value): Expr {
  const [product, addend] = [mulD(doubleFromFloat(a), doubleFromFloat(b)), doubleFromFloat(c)];
  const sum = addD(product, addend);
  return oddFloatOf(sum, errorOfSum(product, addend, sum, addD, subD));
}
