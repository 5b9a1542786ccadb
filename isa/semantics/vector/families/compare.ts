import { constant, type Expr, OPS } from "../../expr.js";
import { eq64, ltS64, ltU64 } from "../../int64.js";
import { not, testBit } from "../../logic.js";
import { B16, B32, FLAG, type FloatType, forEachFloat, I16, I64, type SourceType, U16, U64 } from "../data-types.js";
import { type Definition, valu } from "../definition.js";
import type { FloatFormat } from "../float/format.js";

// Each `v_cmp_` is also the meaning of its `v_cmpx_`.

const { eq, ltS, ltU, or, select } = OPS;

type Relation<T> = (a: T, b: T) => Expr;
/** A relation, with the names of the compare for it and of those for its opposite. */
type Row<T> = readonly [name: string, opposites: readonly string[], relation: Relation<T>];

function compares<T>(suffix: string, type: SourceType<T>, rows: readonly Row<T>[]): Definition[] {
  const mnemonic = (name: string) => `v_cmp_${name}_${suffix}`;
  return rows.flatMap(([name, opposites, relation]) => [
    valu(mnemonic(name), FLAG, [type, type], (a, b) => relation(a, b)),
    valu(opposites.map(mnemonic), FLAG, [type, type], (a, b) => not(relation(a, b))),
  ]);
}

const never = (): Expr => constant(0);

function integerCompares<T>(suffix: string, type: SourceType<T>, equal: Relation<T>, less: Relation<T>): Definition[] {
  return compares(suffix, type, [
    ["f", ["t"], never],
    ["eq", ["ne"], equal],
    ["lt", ["ge"], less],
    ["gt", ["le"], (a, b) => less(b, a)],
  ]);
}

/** The bits of a class mask. Each kind of number has one for negative values and one for positive ones. */
const SIGNALLING_NAN = 0;
const QUIET_NAN = 1;
const INFINITE = [2, 9];
const NORMAL = [3, 8];
const DENORMAL = [4, 7];
const ZERO = [5, 6];

function isInClass<T>(format: FloatFormat<T>, a: T, mask: Expr): Expr {
  const magnitude = format.magnitude(a);
  const isNegative = format.isNegative(a);
  const bySign = ([negative, positive]: readonly number[]) =>
    select(isNegative, testBit(mask, negative), testBit(mask, positive));
  const rangesBelow: readonly (readonly [limit: number, result: Expr])[] = [
    [format.infinity | format.quietBit, testBit(mask, SIGNALLING_NAN)],
    [format.infinity + 1, bySign(INFINITE)],
    [format.infinity, bySign(NORMAL)],
    [format.smallestNormal, bySign(DENORMAL)],
    [1, bySign(ZERO)],
  ];
  return rangesBelow.reduce(
    (above, [limit, result]) => select(ltS(magnitude, limit), result, above),
    testBit(mask, QUIET_NAN),
  );
}

function floatCompares<T>(type: FloatType<T>): Definition[] {
  const { format } = type;
  return [
    ...compares(format.name, type, [
      ["f", ["t", "tru"], never],
      ["eq", ["neq"], (a, b) => format.compare("eq", a, b)],
      ["lt", ["nlt"], (a, b) => format.compare("lt", a, b)],
      ["le", ["nle"], (a, b) => format.compare("le", a, b)],
      ["gt", ["ngt"], (a, b) => format.compare("lt", b, a)],
      ["ge", ["nge"], (a, b) => format.compare("le", b, a)],
      ["lg", ["nlg"], (a, b) => or(format.compare("lt", a, b), format.compare("lt", b, a))],
      ["u", ["o"], (a, b) => or(format.isNan(a), format.isNan(b))],
    ]),
    valu(`v_cmp_class_${format.name}`, FLAG, [type.raw, type.bits === 16 ? B16 : B32], (a, mask) =>
      isInClass(format, a, mask),
    ),
  ];
}

export const COMPARE = [
  ...integerCompares("u16", U16, eq, ltS),
  ...integerCompares("i16", I16, eq, ltS),
  ...integerCompares("u32", B32, eq, ltU),
  ...integerCompares("i32", B32, eq, ltS),
  ...integerCompares("u64", U64, eq64, ltU64),
  ...integerCompares("i64", I64, eq64, ltS64),
  ...forEachFloat(floatCompares),
];
