import { type Expr, OPS, type Pair, type Value } from "../../expr.js";
import { add64, pair, select64, signExtend64 } from "../../int64.js";
import { bitOfFlag, ne, testBit } from "../../logic.js";
import type { LoweringContext } from "../../operation.js";
import { floatFromHalf, halfFromFloat } from "../half.js";
import { flushesInputs, flushesOutputs, type ModeGroup, saturatesOverflow } from "./mode.js";
import { oddFmaOfHalves } from "./odd.js";

const { add, and, eq, ltS, or, select, shl, shrU, xor } = OPS;

type Operator = (...args: Value[]) => Expr;
type OperatorName =
  "add" | "sub" | "mul" | "div" | "fma" | "sqrt" | "floor" | "ceil" | "trunc" | "nearest" | "eq" | "lt" | "le";

/** The primitives of the type in which a format is computed: f32 or double. */
export type Operators = Readonly<Record<OperatorName, Operator>>;

const operators = (suffix: "F" | "D"): Operators => ({
  add: OPS[`add${suffix}`],
  sub: OPS[`sub${suffix}`],
  mul: OPS[`mul${suffix}`],
  div: OPS[`div${suffix}`],
  fma: OPS[`fma${suffix}`],
  sqrt: OPS[`sqrt${suffix}`],
  floor: OPS[`floor${suffix}`],
  ceil: OPS[`ceil${suffix}`],
  trunc: OPS[`trunc${suffix}`],
  nearest: OPS[`nearest${suffix}`],
  eq: OPS[`eq${suffix}`],
  lt: OPS[`lt${suffix}`],
  le: OPS[`le${suffix}`],
});

/**
 * An IEEE format, whose values are bits of type T. The "top" word holds the sign, the exponent and the first bits of
 * the fraction; only an f64 has more, and for the others the low word is a zero that folds away.
 */
export abstract class FloatFormat<T> {
  readonly signBit: number;
  readonly bias: number;
  /** Top words. */
  readonly infinity: number;
  readonly smallestNormal: number;
  readonly quietBit: number;

  constructor(
    readonly name: "f16" | "f32" | "f64",
    readonly group: ModeGroup,
    readonly exponentBits: number,
    readonly topFractionBits: number,
    readonly operators: Operators,
  ) {
    this.signBit = 1 << (exponentBits + topFractionBits);
    this.bias = 2 ** (exponentBits - 1) - 1;
    this.infinity = (2 ** exponentBits - 1) << topFractionBits;
    this.smallestNormal = 1 << topFractionBits;
    this.quietBit = this.smallestNormal >> 1;
  }

  abstract split(a: T): Pair;
  abstract join(words: Pair): T;
  /** The exact value, in the type that `operators` take. */
  abstract widen(a: T): Expr;
  /** Rounds what `operators` give to nearest even. */
  abstract narrow(wide: Expr, context: LoweringContext): T;
  /** Adds a small integer to the bits, which moves the magnitude by that many units in the last place. */
  abstract step(a: T, units: Value): T;
  /** See `nans.ts`. */
  abstract passNan(result: T, a: T, b: T, c: T, quietBit: number): T;

  /** The NaN that an invalid operation gives. */
  get invalid(): T {
    return this.fromTop(this.signBit | this.infinity | this.quietBit);
  }

  toDouble(a: T): Expr {
    const wide = this.widen(a);
    return wide.type === "double" ? wide : OPS.doubleFromFloat(wide);
  }

  /** Applies one of `operators`, rounding to nearest even. */
  compute(operator: OperatorName, args: readonly T[], context: LoweringContext): T {
    return this.narrow(this.operators[operator](...args.map((arg) => this.widen(arg))), context);
  }

  compare(operator: "eq" | "lt" | "le", a: T, b: T): Expr {
    return this.operators[operator](this.widen(a), this.widen(b));
  }

  top(a: T): Expr {
    return this.split(a).high;
  }

  withTop(a: T, top: Value): T {
    return this.join(pair(this.split(a).low, top));
  }

  fromTop(top: Value): T {
    return this.join(pair(0, top));
  }

  /** For an exponent in the normal range. */
  powerOfTwo(exponent: Value): T {
    return this.fromTop(shl(add(exponent, this.bias), this.topFractionBits));
  }

  select(flag: Value, a: T, b: T): T {
    return this.join(select64(flag, this.split(a), this.split(b)));
  }

  /** A word that compares with the top word of a positive constant as |a| does with the constant. */
  magnitude(a: T): Expr {
    const { low, high } = this.split(a);
    return or(and(high, ~this.signBit), bitOfFlag(ne(low, 0)));
  }

  biasedExponent(a: T): Expr {
    return shrU(and(this.top(a), this.infinity), this.topFractionBits);
  }

  isNegative(a: T): Expr {
    return testBit(this.top(a), this.exponentBits + this.topFractionBits);
  }

  isZero(a: T): Expr {
    return eq(this.magnitude(a), 0);
  }

  /** Zero or denormal. */
  isTiny(a: T): Expr {
    return eq(and(this.top(a), this.infinity), 0);
  }

  isInfinite(a: T): Expr {
    return eq(this.magnitude(a), this.infinity);
  }

  isFinite(a: T): Expr {
    return ltS(and(this.top(a), this.infinity), this.infinity);
  }

  isNan(a: T): Expr {
    return ltS(this.infinity, this.magnitude(a));
  }

  isSignalling(a: T): Expr {
    return ltS(this.infinity | this.quietBit, xor(this.magnitude(a), this.quietBit));
  }

  /** For a NaN. */
  quiet(a: T): T {
    return this.withTop(a, or(this.top(a), this.quietBit));
  }

  quietIfNan(a: T): T {
    return this.withTop(a, or(this.top(a), and(this.isNan(a), this.quietBit)));
  }

  negate(a: T): T {
    return this.withTop(a, xor(this.top(a), this.signBit));
  }

  abs(a: T): T {
    return this.withTop(a, and(this.top(a), ~this.signBit));
  }

  /** `a`, with the sign bit of the top word `sign`. */
  withSign(a: T, sign: Value): T {
    return this.withTop(a, select(this.signBit, sign, this.top(a)));
  }

  zeroOfSign(a: T): T {
    return this.fromTop(and(this.top(a), this.signBit));
  }

  /** A denormal becomes a zero of its sign. */
  flush(a: T): T {
    return this.select(this.isTiny(a), this.zeroOfSign(a), a);
  }

  flushInput(a: T, context: LoweringContext): T {
    return flushesInputs(this.group, context) ? this.flush(a) : a;
  }

  flushOutput(a: T, context: LoweringContext): T {
    return flushesOutputs(this.group, context) ? this.flush(a) : a;
  }
}

/** A format whose values are one word. */
abstract class OneWord extends FloatFormat<Expr> {
  split(a: Expr): Pair {
    return pair(0, a);
  }

  join(words: Pair): Expr {
    return words.high;
  }

  step(a: Expr, units: Value): Expr {
    return add(a, units);
  }
}

class Single extends OneWord {
  widen(a: Expr): Expr {
    return a;
  }

  narrow(wide: Expr): Expr {
    return wide;
  }

  /** As a primitive, so that the JIT does not flush again what the last instruction flushed. */
  override flush(a: Expr): Expr {
    return OPS.flushF(a);
  }

  passNan(result: Expr, a: Expr, b: Expr, c: Expr, quietBit: number): Expr {
    return OPS.passNanF(result, a, b, c, quietBit);
  }
}

/** Values have zeros above their 16 bits. An f32 is so much wider that rounding to it first changes no result. */
class Half extends OneWord {
  widen(a: Expr): Expr {
    return floatFromHalf(a);
  }

  narrow(wide: Expr, context: LoweringContext): Expr {
    return halfFromFloat(wide, saturatesOverflow(context));
  }

  passNan(result: Expr, a: Expr, b: Expr, c: Expr, quietBit: number): Expr {
    return OPS.passNanH(result, a, b, c, quietBit);
  }
}

class Double extends FloatFormat<Pair> {
  split(a: Pair): Pair {
    return a;
  }

  join(words: Pair): Pair {
    return words;
  }

  widen(a: Pair): Expr {
    return OPS.makeDouble(a.low, a.high);
  }

  narrow(wide: Expr): Pair {
    return pair(OPS.lowWord(wide), OPS.highWord(wide));
  }

  step(a: Pair, units: Value): Pair {
    return add64(a, signExtend64(units));
  }

  passNan(result: Pair, a: Pair, b: Pair, c: Pair, quietBit: number): Pair {
    const args = [this.widen(result), a.low, a.high, b.low, b.high, c.low, c.high, quietBit];
    return pair(OPS.passNanLow(...args), OPS.passNanHigh(...args));
  }
}

export const HALF: FloatFormat<Expr> = new Half("f16", "other", 5, 10, { ...operators("F"), fma: oddFmaOfHalves });
export const SINGLE: FloatFormat<Expr> = new Single("f32", "single", 8, 23, operators("F"));
export const DOUBLE = new Double("f64", "other", 11, 20, operators("D"));
