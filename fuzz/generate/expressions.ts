// Ways to compute a value. To add one, copy a row of `PRODUCERS`.
import { BSWAP, FUNNEL_SHIFTS, UNARY } from "../operations/bits.js";
import { SEXT, TRUNC, ZEXT } from "../operations/conversions.js";
import { FLOAT_BINARY, FLOAT_COMPARISONS, FLOAT_UNARY } from "../operations/float.js";
import * as Integer from "../operations/integer.js";
import { EXTRACT_ELEMENT, FREEZE, INSERT_ELEMENT, OPAQUE, REDUCTIONS, SELECT, shuffle } from "../operations/moves.js";
import { constant, type Operand, word } from "../program/program.js";
import { I1, I32, I64, integer, type Type, withLength } from "../program/types.js";
import type { Body } from "./body.js";
import { someConstant } from "./constants.js";
import { convert } from "./convert.js";
import type { Style } from "./style.js";

const {
  ADD,
  AND,
  ASHR,
  COMPARISONS,
  DIVISIONS,
  LSHR,
  MIN_MAX,
  MUL,
  OR,
  OVERFLOW_TESTS,
  SATURATING,
  SHL,
  SUB,
  UREM,
  XOR,
} = Integer;

/** Gives an operand of a type, with whatever statements that takes. */
type Source = (type: Type) => Operand;

interface Producer {
  readonly weight: number;
  suits(type: Type, style: Style): boolean;
  produce(body: Body, type: Type, operand: Source): Operand;
}

const isInteger = ({ kind }: Type): boolean => kind === "integer";
const isNumber = (type: Type): boolean => isInteger(type) && type.bits > 1;
const isFlag = ({ bits }: Type): boolean => bits === 1;
const isFloat = ({ kind }: Type): boolean => kind === "float";
const isVector = ({ length }: Type): boolean => length > 1;
const takesIntrinsics = (type: Type, style: Style): boolean => isNumber(type) && style.has("intrinsics");
const isPowerOfTwo = (count: number): boolean => (count & (count - 1)) === 0;

/** A number below `limit`: a constant, or what is left of an operand. */
export function below(body: Body, limit: number, type: Type, operand: Source): Operand {
  if (body.random.chance(0.5)) return constant(type, body.random.below(limit));
  if (isPowerOfTwo(limit)) return body.apply(AND, operand(type), constant(type, limit - 1));
  return body.apply(UREM, operand(type), constant(type, limit));
}

/** Often with its high bits known, so that narrower instructions can serve. */
function narrowed(body: Body, value: Operand): Operand {
  const { type } = value;
  const kept = body.random.pick([8, 16, 23, 24, 32, type.bits, type.bits]);
  if (kept >= type.bits) return value;
  if (body.random.chance(0.5)) return body.apply(AND, value, constant(type, (1n << BigInt(kept)) - 1n));
  return body.apply(body.random.pick([ASHR, LSHR]), value, constant(type, type.bits - kept));
}

const secondOperand = (body: Body, type: Type, operand: Source): Operand =>
  body.random.chance(0.35) ? someConstant(body.random, type) : operand(type);

const binary: (operations: typeof UNARY) => Producer["produce"] = (operations) => (body, type, operand) =>
  body.apply(body.random.pick(operations), operand(type), secondOperand(body, type, operand));

const unary: (operations: typeof UNARY) => Producer["produce"] = (operations) => (body, type, operand) =>
  body.apply(body.random.pick(operations), operand(type));

/** One of the program's types, with this many elements. */
const numberType = ({ random, style }: Body, length: number): Type =>
  withLength(
    random.pick(style.types.filter((type) => !isFlag(type) && (length === 1 || isPowerOfTwo(type.bits)))),
    length,
  );

function compare(body: Body, type: Type, operand: Source): Operand {
  const compared = numberType(body, type.length);
  const comparison = body.random.pick(isFloat(compared) ? FLOAT_COMPARISONS : COMPARISONS);
  return body.compute(comparison, type, operand(compared), secondOperand(body, compared, operand));
}

function testBit(body: Body, type: Type, operand: Source): Operand {
  const bit = body.apply(AND, operand(I32), word(1 << body.random.below(8)));
  return body.compute(body.random.pick(COMPARISONS.slice(0, 2)), type, bit, word(0));
}

function testOverflow(body: Body, type: Type, operand: Source): Operand {
  const tested = integer(body.random.pick([8, 16, 32, 32, 64]));
  return body.compute(body.random.pick(OVERFLOW_TESTS), type, operand(tested), operand(tested));
}

function select(body: Body, type: Type, operand: Source): Operand {
  const condition =
    isVector(type) && body.random.chance(0.5) ? compare(body, integer(1, type.length), operand) : operand(I1);
  return body.compute(SELECT, type, condition, operand(type), secondOperand(body, type, operand));
}

function shift(body: Body, type: Type, operand: Source): Operand {
  const isWholeBytes = type.bits >= 16 && body.random.chance(0.3);
  const amount = isWholeBytes
    ? constant(type, 8 * body.random.between(1, type.bits / 8 - 1))
    : below(body, 2 ** Math.floor(Math.log2(type.bits)), type, operand);
  return body.apply(body.random.pick([SHL, LSHR, ASHR]), operand(type), amount);
}

function divide(body: Body, type: Type, operand: Source): Operand {
  const divisor = body.apply(OR, narrowed(body, secondOperand(body, type, operand)), constant(type, 1));
  return body.apply(body.random.pick(DIVISIONS), narrowed(body, operand(type)), divisor);
}

const multiply = (body: Body, type: Type, operand: Source): Operand =>
  body.apply(MUL, narrowed(body, operand(type)), narrowed(body, secondOperand(body, type, operand)));

function multiplyHigh(body: Body, type: Type, operand: Source): Operand {
  const [wide, extend] = [integer(2 * type.bits, type.length), body.random.pick([ZEXT, SEXT])];
  const product = body.apply(MUL, body.compute(extend, wide, operand(type)), body.compute(extend, wide, operand(type)));
  return body.compute(TRUNC, type, body.apply(LSHR, product, constant(wide, type.bits)));
}

function clamp(body: Body, type: Type, operand: Source): Operand {
  const bound = (value: Operand): Operand =>
    body.apply(body.random.pick(MIN_MAX), value, someConstant(body.random, type));
  return bound(bound(operand(type)));
}

const vectorOf = ({ random }: Body, element: Type): Type => withLength(element, random.pick([2, 3, 4, 8]));
const canBeElement = ({ bits, length }: Type, { types }: Style): boolean =>
  length === 1 && types.some((type) => isVector(type) && type.bits === bits);

function extract(body: Body, type: Type, operand: Source): Operand {
  const vector = body.style.types.find((one) => isVector(one) && withLength(one, 1) === type) ?? vectorOf(body, type);
  return body.compute(EXTRACT_ELEMENT, type, operand(vector), below(body, vector.length, I32, operand));
}

const insert = (body: Body, type: Type, operand: Source): Operand =>
  body.apply(INSERT_ELEMENT, operand(type), operand(withLength(type, 1)), below(body, type.length, I32, operand));

function mix(body: Body, type: Type, operand: Source): Operand {
  const from = body.random.chance(0.7) ? type : vectorOf(body, type);
  const mask = Array.from({ length: type.length }, () => body.random.below(2 * from.length));
  return body.compute(shuffle(mask), type, operand(from), operand(from));
}

const reduce = (body: Body, type: Type, operand: Source): Operand =>
  body.compute(body.random.pick(REDUCTIONS), type, operand(vectorOf(body, type)));

const funnelShift = (body: Body, type: Type, operand: Source): Operand =>
  body.apply(body.random.pick(FUNNEL_SHIFTS), operand(type), operand(type), secondOperand(body, type, operand));

function fromOtherType(body: Body, type: Type, operand: Source): Operand {
  const other = body.random.chance(0.5) ? numberType(body, type.length) : body.random.pick(body.style.types);
  return convert(body, operand(other), type);
}

// biome-ignore format: a table
const PRODUCERS: readonly Producer[] = [
  { weight: 10, produce: binary([ADD, ADD, SUB, XOR]), suits: isNumber },
  { weight: 5,  produce: binary([AND, OR, XOR]),       suits: isInteger },
  { weight: 5,  produce: shift,                        suits: isNumber },
  { weight: 3,  produce: multiply,                     suits: isNumber },
  { weight: 1,  produce: multiplyHigh,                 suits: (type) => isNumber(type) && type.bits <= 64 },
  { weight: 3,  produce: divide,                       suits: (type, style) => isNumber(type) && style.has("division") && type.length <= 2 },
  { weight: 3,  produce: binary([...MIN_MAX, ...SATURATING]), suits: takesIntrinsics },
  { weight: 1,  produce: clamp,                        suits: takesIntrinsics },
  { weight: 3,  produce: unary(UNARY),                 suits: takesIntrinsics },
  { weight: 1,  produce: unary([BSWAP]),               suits: (type, style) => takesIntrinsics(type, style) && type.bits % 16 === 0 },
  { weight: 1,  produce: funnelShift,                  suits: takesIntrinsics },
  { weight: 14, produce: binary(FLOAT_BINARY),         suits: isFloat },
  { weight: 5,  produce: unary(FLOAT_UNARY),           suits: isFloat },
  { weight: 10, produce: compare,                      suits: isFlag },
  { weight: 6,  produce: testBit,                      suits: (type) => type === I1 },
  { weight: 2,  produce: testOverflow,                 suits: (type, style) => type === I1 && style.has("intrinsics") },
  { weight: 4,  produce: select,                       suits: () => true },
  { weight: 6,  produce: fromOtherType,                suits: () => true },
  { weight: 4,  produce: extract,                      suits: canBeElement },
  { weight: 1,  produce: reduce,                       suits: (type, style) => takesIntrinsics(type, style) && canBeElement(type, style) },
  { weight: 4,  produce: insert,                       suits: isVector },
  { weight: 4,  produce: mix,                          suits: isVector },
  { weight: 0.5, produce: unary([FREEZE]),             suits: () => true },
  { weight: 0.5, produce: unary([OPAQUE]),             suits: (type) => type === I32 || type === I64 },
];

function leaf(body: Body, type: Type, isUniform: boolean): Operand {
  const { random } = body;
  const pool = isUniform || random.chance(body.style.uniformShare) ? body.uniform : body.varying;
  const fitting = pool.filter((one) => one.type === type);
  return fitting.length > 0 && random.chance(0.85) ? random.pick(fitting) : convert(body, random.pick(pool), type);
}

export function expression(body: Body, type: Type, isUniform = false, depth = body.style.depth): Operand {
  if (depth === 0) return leaf(body, type, isUniform);
  const producers = PRODUCERS.filter(({ suits }) => suits(type, body.style));
  const { produce } = body.random.weighted(producers.map((producer) => [producer.weight, producer]));
  return produce(body, type, (wanted) => expression(body, wanted, isUniform, body.random.below(depth)));
}

/** For conditions and indices, which are uniform as often as the style says. */
export function simpleSource(body: Body): Source {
  const isUniform = body.random.chance(body.style.uniformShare);
  return (type) => expression(body, type, isUniform, body.random.chance(0.6) ? 1 : 0);
}
