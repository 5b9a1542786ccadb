import type { Application, Expr } from "../../isa/semantics/expr.js";
import { DOUBLE_NAN_HIGH_WORD, FLOAT_NAN } from "../../isa/semantics/float-bits.js";
import { SIGN_BIT } from "../../isa/semantics/logic.js";
import type { PrimitiveName } from "../../isa/semantics/primitives.js";
import { SINGLE } from "../../isa/semantics/vector/float/format.js";
import { permuteBytes } from "./byte-permutes.js";
import type { Code } from "./code.js";
import { hasFusedMultiplyAdd } from "./fma.js";
import { LANE_SHIFTS } from "./lane-shifts.js";
import { F32x4, F64x2, I8x16, I16x8, I32, I32x4, I64, I64x2, Op, V128 } from "./opcodes.js";

// The WebAssembly for each primitive. One that has no entry is computed lane by lane.

/** Pushes an argument. A vector of four doubles is two values: `half` picks lanes 0 and 1, or lanes 2 and 3. */
export interface Arguments {
  push(index: number, half?: number): void;
  /** Pushes a uniform argument as a single word. */
  pushUniform(index: number): void;
}

/** For a double result, it is called once for each half. */
export type Form = (code: Code, args: Arguments, half: number) => void;
export type Forms = Partial<Record<PrimitiveName | "canonicalF" | "guess" | "rawLowWord" | "rawHighWord", Form>>;

const unary =
  (opcode: number): Form =>
  (code, args, half) => {
    args.push(0, half);
    code.op(opcode);
  };
const binary =
  (opcode: number): Form =>
  (code, args, half) => {
    args.push(0, half);
    args.push(1, half);
    code.op(opcode);
  };
const ternary =
  (opcode: number): Form =>
  (code, args, half) => {
    for (let index = 0; index < 3; index++) args.push(index, half);
    code.op(opcode);
  };

const scalarFlag =
  (opcode: number): Form =>
  (code, args) => {
    code.i32(0);
    binary(opcode)(code, args, 0);
    code.op(I32.sub);
  };
const scalarChoice =
  (takesFirst: number): Form =>
  (code, args) => {
    args.push(0);
    args.push(1);
    binary(takesFirst)(code, args, 0);
    code.op(Op.select);
  };
const scalarHighProduct =
  (extend: number): Form =>
  (code, args) => {
    for (const index of [0, 1]) {
      args.push(index);
      code.op(extend);
    }
    code.op(I64.mul).i64(32).op(I64.shrU).op(I32.wrap);
  };

/** For one word. Floats go through the vector forms. */
export const SCALAR_FORMS: Forms = {
  add: binary(I32.add),
  sub: binary(I32.sub),
  mul: binary(I32.mul),
  mulHighU: scalarHighProduct(I64.extendU),
  mulHighS: scalarHighProduct(I64.extendS),
  and: binary(I32.and),
  or: binary(I32.or),
  xor: binary(I32.xor),
  shl: binary(I32.shl),
  shrU: binary(I32.shrU),
  shrS: binary(I32.shrS),
  minS: scalarChoice(I32.ltS),
  maxS: scalarChoice(I32.gtS),
  minU: scalarChoice(I32.ltU),
  maxU: scalarChoice(I32.gtU),
  eq: scalarFlag(I32.eq),
  ltS: scalarFlag(I32.ltS),
  ltU: scalarFlag(I32.ltU),
  select: (code, args) => {
    args.push(1);
    args.push(2);
    code.op(I32.xor);
    args.push(0);
    code.op(I32.and);
    args.push(2);
    code.op(I32.xor);
  },
  leadingZeros: unary(I32.clz),
  trailingZeros: unary(I32.ctz),
  countOnes: unary(I32.popcnt),
};

/** Applies a form to both halves of doubles, and packs one word of each lane's result into a vector. */
const packed =
  (form: Form, ...words: [number, number, number, number]): Form =>
  (code, args) => {
    form(code, args, 0);
    form(code, args, 1);
    code.shuffle(...words);
  };
const compareDoubles = (opcode: number): Form => packed(binary(opcode), 0, 2, 4, 6);
const narrow = (opcode: number): Form => packed(unary(opcode), 0, 1, 4, 5);
const widen =
  (opcode: number): Form =>
  (code, args, half) => {
    args.push(0);
    if (half === 1) {
      args.push(0);
      code.shuffle(2, 3, 2, 3);
    }
    code.op(opcode);
  };
const highProduct = (low: number, high: number): Form =>
  packed((code, args, half) => binary(half === 0 ? low : high)(code, args, 0), 1, 3, 5, 7);

/** `form`'s value, or `bits` in the lanes where the first argument is a NaN. */
const unlessNan =
  (form: Form, bits: number, isNumber: Form): Form =>
  (code, args) => {
    form(code, args, 0);
    code.i32(bits).op(I32x4.splat);
    isNumber(code, { ...args, push: (_, half) => args.push(0, half) }, 0);
    code.op(I32x4.relaxedLaneSelect);
  };
const asIs: Form = (_, args, half) => args.push(0, half);

const choose =
  (opcode: number): Form =>
  (code, args) => {
    for (const index of [1, 2, 0]) args.push(index);
    code.op(opcode);
  };
/** One instruction where `bitselect` takes three, but right only for a mask of whole words. */
const CHOOSE_LANES = choose(I32x4.relaxedLaneSelect);

const VECTOR_FORMS: Forms = {
  add: binary(I32x4.add),
  sub: binary(I32x4.sub),
  mul: binary(I32x4.mul),
  mulHighU: highProduct(I64x2.mulLowU, I64x2.mulHighU),
  mulHighS: highProduct(I64x2.mulLowS, I64x2.mulHighS),
  and: binary(V128.and),
  or: binary(V128.or),
  xor: binary(V128.xor),
  minS: binary(I32x4.minS),
  maxS: binary(I32x4.maxS),
  minU: binary(I32x4.minU),
  maxU: binary(I32x4.maxU),
  eq: binary(I32x4.eq),
  ltS: binary(I32x4.ltS),
  // x86 compares only signed words, and this way a uniform argument is turned once.
  ltU: (code, args) => {
    for (const index of [0, 1]) {
      args.push(index);
      code.i32(SIGN_BIT).op(I32x4.splat).op(V128.xor);
    }
    code.op(I32x4.ltS);
  },
  permuteBytes,
  select: choose(V128.bitselect),
  countOnes: (code, args) => {
    args.push(0);
    code.op(I8x16.popcnt).op(I16x8.addPairsU).op(I32x4.addPairsU);
  },
  addF: binary(F32x4.add),
  subF: binary(F32x4.sub),
  mulF: binary(F32x4.mul),
  divF: binary(F32x4.div),
  sqrtF: unary(F32x4.sqrt),
  floorF: unary(F32x4.floor),
  ceilF: unary(F32x4.ceil),
  truncF: unary(F32x4.trunc),
  nearestF: unary(F32x4.nearest),
  flushF: (code, args) => {
    args.push(0);
    args.push(0);
    code.i32(SINGLE.infinity).op(I32x4.splat).op(V128.and).i32(0).op(I32x4.splat).op(I32x4.eq);
    code.i32(1).op(I32x4.shrU).op(V128.andNot);
  },
  eqF: binary(F32x4.eq),
  ltF: binary(F32x4.lt),
  leF: binary(F32x4.le),
  floatFromS: unary(F32x4.fromI32x4S),
  floatFromU: unary(F32x4.fromI32x4U),
  floatToS: unary(I32x4.fromF32x4S),
  floatToU: unary(I32x4.fromF32x4U),
  canonicalF: unlessNan(asIs, FLOAT_NAN, binary(F32x4.eq)),
  guess: asIs,
  rawLowWord: packed(asIs, 0, 2, 4, 6),
  rawHighWord: packed(asIs, 1, 3, 5, 7),
  makeDouble: (code, args, half) => {
    args.push(0);
    args.push(1);
    code.shuffle(2 * half, 2 * half + 4, 2 * half + 1, 2 * half + 5);
  },
  lowWord: unlessNan(packed(asIs, 0, 2, 4, 6), 0, compareDoubles(F64x2.eq)),
  highWord: unlessNan(packed(asIs, 1, 3, 5, 7), DOUBLE_NAN_HIGH_WORD, compareDoubles(F64x2.eq)),
  addD: binary(F64x2.add),
  subD: binary(F64x2.sub),
  mulD: binary(F64x2.mul),
  divD: binary(F64x2.div),
  sqrtD: unary(F64x2.sqrt),
  floorD: unary(F64x2.floor),
  ceilD: unary(F64x2.ceil),
  truncD: unary(F64x2.trunc),
  nearestD: unary(F64x2.nearest),
  eqD: compareDoubles(F64x2.eq),
  ltD: compareDoubles(F64x2.lt),
  leD: compareDoubles(F64x2.le),
  doubleFromFloat: widen(F64x2.fromF32x4),
  doubleFromS: widen(F64x2.fromI32x4S),
  doubleFromU: widen(F64x2.fromI32x4U),
  doubleToFloat: narrow(F32x4.fromF64x2),
  doubleToS: narrow(I32x4.fromF64x2S),
  doubleToU: narrow(I32x4.fromF64x2U),
};

const FUSED_FORMS: Forms = { fmaF: ternary(F32x4.relaxedMadd), fmaD: ternary(F64x2.relaxedMadd) };

const shiftAllLanes =
  (opcode: number): Form =>
  (code, args) => {
    args.push(0);
    args.pushUniform(1);
    code.op(opcode);
  };
/** SIMD shifts take one amount for all lanes. */
const SHIFT_FORMS: Forms = {
  shl: shiftAllLanes(I32x4.shl),
  shrU: shiftAllLanes(I32x4.shrU),
  shrS: shiftAllLanes(I32x4.shrS),
};

const COMPARISONS: ReadonlySet<string> = new Set([
  "eq",
  "ltS",
  "ltU",
  "eqF",
  "ltF",
  "leF",
  "eqD",
  "ltD",
  "leD",
  "laneFlag",
]);
const BITWISE: ReadonlySet<string> = new Set(["and", "or", "xor"]);

/** Whether a word is plainly all ones or all zeros. */
function isFlag(expr: Expr, depth = 3): boolean {
  if (expr.kind === "constant") return expr.value === 0 || expr.value === -1;
  if (expr.kind !== "apply") return expr.kind === "maskBit";
  if (COMPARISONS.has(expr.primitive.name)) return true;
  return depth > 0 && BITWISE.has(expr.primitive.name) && expr.args.every((arg) => isFlag(arg, depth - 1));
}

export function vectorFormOf({ primitive, args }: Application): Form | undefined {
  const name = primitive.name as PrimitiveName;
  if (SHIFT_FORMS[name]) return args[1].uniform ? SHIFT_FORMS[name] : LANE_SHIFTS[name];
  if (FUSED_FORMS[name]) return hasFusedMultiplyAdd() ? FUSED_FORMS[name] : undefined;
  return name === "select" && isFlag(args[0]) ? CHOOSE_LANES : VECTOR_FORMS[name];
}
