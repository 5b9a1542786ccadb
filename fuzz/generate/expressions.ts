// Which ways to compute a value suit which types. To add one, copy a row of `PRODUCERS`.
import { BSWAP, UNARY } from "../operations/bits.js";
import { FLOAT_BINARY, FLOAT_UNARY } from "../operations/float.js";
import { ADD, AND, MIN_MAX, OR, SATURATING, SUB, XOR } from "../operations/integer.js";
import { FREEZE, OPAQUE } from "../operations/moves.js";
import type { Operand } from "../program/program.js";
import { I1, I32, I64, isFlag, isFloat, isVector, type Type } from "../program/types.js";
import type { Body } from "./body.js";
import { convert } from "./convert.js";
import * as Make from "./producers.js";
import type { Style } from "./style.js";

interface Producer {
  readonly weight: number;
  readonly produce: Make.Produce;
  suits(type: Type, style: Style): boolean;
}

const isInteger = ({ kind }: Type): boolean => kind === "integer";
const isNumber = (type: Type): boolean => isInteger(type) && !isFlag(type);
const takesIntrinsics = (type: Type, style: Style): boolean => isNumber(type) && style.has("intrinsics");
const canBeElement = ({ bits, length }: Type, { types }: Style): boolean =>
  length === 1 && types.some((type) => isVector(type) && type.bits === bits);

// biome-ignore format: a table
const PRODUCERS: readonly Producer[] = [
  { weight: 10,  produce: Make.binary([ADD, ADD, SUB, XOR]),         suits: isNumber },
  { weight: 5,   produce: Make.binary([AND, OR, XOR]),               suits: isInteger },
  { weight: 5,   produce: Make.shift,                                suits: isNumber },
  { weight: 3,   produce: Make.multiply,                             suits: isNumber },
  { weight: 1,   produce: Make.multiplyHigh,                         suits: (type) => isNumber(type) && type.bits <= 64 },
  { weight: 3,   produce: Make.divide,                               suits: (type, style) => isNumber(type) && style.has("division") && type.length <= 2 },
  { weight: 3,   produce: Make.binary([...MIN_MAX, ...SATURATING]),  suits: takesIntrinsics },
  { weight: 1,   produce: Make.clamp,                                suits: takesIntrinsics },
  { weight: 3,   produce: Make.unary(UNARY),                         suits: takesIntrinsics },
  { weight: 1,   produce: Make.unary([BSWAP]),                       suits: (type, style) => takesIntrinsics(type, style) && type.bits % 16 === 0 },
  { weight: 1,   produce: Make.funnelShift,                          suits: takesIntrinsics },
  { weight: 14,  produce: Make.binary(FLOAT_BINARY),                 suits: isFloat },
  { weight: 5,   produce: Make.unary(FLOAT_UNARY),                   suits: isFloat },
  { weight: 10,  produce: Make.compare,                              suits: isFlag },
  { weight: 6,   produce: Make.testBit,                              suits: (type) => type === I1 },
  { weight: 2,   produce: Make.testOverflow,                         suits: (type, style) => type === I1 && style.has("intrinsics") },
  { weight: 4,   produce: Make.select,                               suits: () => true },
  { weight: 6,   produce: Make.fromOtherType,                        suits: () => true },
  { weight: 4,   produce: Make.extract,                              suits: canBeElement },
  { weight: 1,   produce: Make.reduce,                               suits: (type, style) => takesIntrinsics(type, style) && canBeElement(type, style) },
  { weight: 4,   produce: Make.insert,                               suits: isVector },
  { weight: 4,   produce: Make.mix,                                  suits: isVector },
  { weight: 0.5, produce: Make.unary([FREEZE]),                      suits: () => true },
  { weight: 0.5, produce: Make.unary([OPAQUE]),                      suits: (type) => type === I32 || type === I64 },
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
export function simpleSource(body: Body): Make.Source {
  const isUniform = body.random.chance(body.style.uniformShare);
  return (type) => expression(body, type, isUniform, body.random.chance(0.6) ? 1 : 0);
}
