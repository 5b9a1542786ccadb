import type { Instruction } from "../../instruction.js";
import { type Expr, OPS, type Pair } from "../expr.js";
import { add64, and64, eq64, isZero64, ltS64, ltU64, not64, or64, pair, select64, sub64, xor64 } from "../int64.js";
import { fieldU, not, packHalves, SIGN_BIT, signFlag } from "../logic.js";
import { wordsOf } from "../operands.js";
import type { Access, LoweringContext, Operation } from "../operation.js";
import { type Extreme, orderedExtreme, preferSignalling } from "../vector/float/extremes.js";
import { DOUBLE, type FloatFormat, SINGLE } from "../vector/float/format.js";
import { nanOf } from "../vector/float/nans.js";
import { bfloatFromFloat, floatFromBfloat, floatFromHalf, halfFromFloat } from "../vector/half.js";
import { type Addressing, DWORD } from "./addressing.js";
import { type DataFile, dataFileOf, readData, writeResult } from "./registers.js";

const { add, addF, and, eq, ltU, maxS, maxU, minS, minU, or, select, sub, xor } = OPS;

/** What an atomic does with an f32 or f64 that may be denormal, on its way in and on its way out. */
export interface Denormals {
  input<T>(format: FloatFormat<T>, value: T): T;
  output<T>(format: FloatFormat<T>, value: T): T;
}

/** The new value in memory. A comparison's `data` is the value to store, and `other` the value to compare with. */
type Update<T> = (old: T, data: T, other: T, denormals: Denormals) => T;

export interface Atomic {
  readonly dwords: 1 | 2;
  readonly takesTwoValues: boolean;
  readonly update: Update<readonly Expr[]>;
}

const toPair = ([low, high]: readonly Expr[]): Pair => ({ low, high });

const word = (update: Update<Expr>, takesTwoValues = false): Atomic => ({
  dwords: 1,
  takesTwoValues,
  update: ([old], [data], [other], denormals) => [update(old, data, other, denormals)],
});

const wide = (update: Update<Pair>, takesTwoValues = false): Atomic => ({
  dwords: 2,
  takesTwoValues,
  update: (old, data, other, denormals) => wordsOf(update(toPair(old), toPair(data), toPair(other), denormals)),
});

const TWO_VALUES = true;
const ZERO = pair(0, 0);
const ONE = pair(1, 0);

/** A sum that is a NaN is the one in memory, or else the one that was added, made quiet. */
function withNanOfTerms<T>(format: FloatFormat<T>, sum: T, old: T, data: T): T {
  return format.select(format.isNan(sum), nanOf(format, [old, data, format.fromTop(0)], format.quietBit), sum);
}

/** Atomics round to nearest even, whatever the wave's mode. */
function addFloat<T>(format: FloatFormat<T>, toBits: (sum: Expr) => T): Update<T> {
  return (old, data, _, denormals) => {
    const [a, b] = [old, data].map((value) => format.widen(denormals.input(format, value)));
    return denormals.output(format, withNanOfTerms(format, toBits(format.operators.add(a, b)), old, data));
  };
}

/** The `_num` forms. A number beats a NaN, and of two NaNs the new one is made quiet. */
function extremeNumber<T>(format: FloatFormat<T>, extreme: Extreme): Update<T> {
  return (old, data, _, denormals) => {
    const [a, b] = [old, data].map((value) => denormals.input(format, value));
    const besideNan = format.select(format.isNan(a), format.quiet(b), a);
    return format.select(format.isNan(b), besideNan, orderedExtreme(format, extreme, a, b));
  };
}

/** In the older forms, a signalling NaN beats everything. */
function extremeFloat<T>(format: FloatFormat<T>, extreme: Extreme): Update<T> {
  return (old, data, other, denormals) =>
    preferSignalling(format, data, old, extremeNumber(format, extreme)(old, data, other, denormals));
}

/** It flushes only to compare. */
function compareAndSwapFloat<T>(format: FloatFormat<T>): Update<T> {
  return (old, data, other, denormals) =>
    format.select(format.compare("eq", denormals.input(format, old), denormals.input(format, other)), data, old);
}

function addPacked(widen: (half: Expr) => Expr, narrow: (float: Expr) => Expr): Update<Expr> {
  return (old, data) => {
    const sumAt = (bit: number) => {
      const [a, b] = [old, data].map((halves) => widen(fieldU(halves, bit, 16)));
      return narrow(withNanOfTerms(SINGLE, addF(a, b), a, b));
    };
    return packHalves(sumAt(0), sumAt(16));
  };
}

/** The sign bit of `data` asks for the rest to be stored. */
const exchangeIfMarked = (old: Expr, data: Expr): Expr => select(signFlag(data), and(data, ~SIGN_BIT), old);

const DEFINITIONS: readonly (readonly [names: readonly string[], atomic: Atomic])[] = [
  [["swap_b32", "swap"], word((_, data) => data)],
  [["cmpswap_b32", "cmpswap"], word((old, data, other) => select(eq(old, other), data, old), TWO_VALUES)],
  [["add_u32", "add"], word((old, data) => add(old, data))],
  [["sub_u32", "sub"], word((old, data) => sub(old, data))],
  [["rsub_u32"], word((old, data) => sub(data, old))],
  [["min_i32", "smin"], word((old, data) => minS(old, data))],
  [["min_u32", "umin"], word((old, data) => minU(old, data))],
  [["max_i32", "smax"], word((old, data) => maxS(old, data))],
  [["max_u32", "umax"], word((old, data) => maxU(old, data))],
  [["and_b32", "and"], word((old, data) => and(old, data))],
  [["or_b32", "or"], word((old, data) => or(old, data))],
  [["xor_b32", "xor"], word((old, data) => xor(old, data))],
  [["mskor_b32"], word((old, mask, bits) => or(and(old, not(mask)), bits), TWO_VALUES)],
  [["inc_u32", "inc"], word((old, limit) => select(ltU(old, limit), add(old, 1), 0))],
  [["dec_u32", "dec"], word((old, limit) => minU(sub(old, 1), limit))],
  [["sub_clamp_u32", "csub_u32", "csub"], word((old, data) => sub(old, minU(old, data)))],
  [["cond_sub_u32"], word((old, data) => select(ltU(old, data), old, sub(old, data)))],
  [["wrap_b32"], word((old, data, other) => select(ltU(old, data), add(old, other), sub(old, data)), TWO_VALUES)],

  [["swap_b64", "swap_x2"], wide((_, data) => data)],
  [["cmpswap_b64", "cmpswap_x2"], wide((old, data, other) => select64(eq64(old, other), data, old), TWO_VALUES)],
  [["add_u64", "add_x2"], wide(add64)],
  [["sub_u64", "sub_x2"], wide(sub64)],
  [["rsub_u64"], wide((old, data) => sub64(data, old))],
  [["min_i64", "smin_x2"], wide((old, data) => select64(ltS64(data, old), data, old))],
  [["min_u64", "umin_x2"], wide((old, data) => select64(ltU64(data, old), data, old))],
  [["max_i64", "smax_x2"], wide((old, data) => select64(ltS64(old, data), data, old))],
  [["max_u64", "umax_x2"], wide((old, data) => select64(ltU64(old, data), data, old))],
  [["and_b64", "and_x2"], wide(and64)],
  [["or_b64", "or_x2"], wide(or64)],
  [["xor_b64", "xor_x2"], wide(xor64)],
  [["mskor_b64"], wide((old, mask, bits) => or64(and64(old, not64(mask)), bits), TWO_VALUES)],
  [["inc_u64", "inc_x2"], wide((old, limit) => select64(ltU64(old, limit), add64(old, ONE), ZERO))],
  [["dec_u64", "dec_x2"], wide((old, limit) => select64(or(isZero64(old), ltU64(limit, old)), limit, sub64(old, ONE)))],
  [
    ["condxchg32_b64"],
    wide((old, data) => pair(exchangeIfMarked(old.low, data.low), exchangeIfMarked(old.high, data.high))),
  ],

  [["add_f32"], word(addFloat(SINGLE, (sum) => sum))],
  [["min_num_f32"], word(extremeNumber(SINGLE, "min"))],
  [["min_f32", "fmin"], word(extremeFloat(SINGLE, "min"))],
  [["max_num_f32"], word(extremeNumber(SINGLE, "max"))],
  [["max_f32", "fmax"], word(extremeFloat(SINGLE, "max"))],
  [["cmpswap_f32", "fcmpswap"], word(compareAndSwapFloat(SINGLE), TWO_VALUES)],
  [["add_f64"], wide(addFloat(DOUBLE, (sum) => DOUBLE.narrow(sum)))],
  [["min_num_f64"], wide(extremeNumber(DOUBLE, "min"))],
  [["min_f64", "fmin_x2"], wide(extremeFloat(DOUBLE, "min"))],
  [["max_num_f64"], wide(extremeNumber(DOUBLE, "max"))],
  [["max_f64", "fmax_x2"], wide(extremeFloat(DOUBLE, "max"))],
  [["cmpswap_f64", "fcmpswap_x2"], wide(compareAndSwapFloat(DOUBLE), TWO_VALUES)],
  [["pk_add_f16"], word(addPacked(floatFromHalf, halfFromFloat))],
  [["pk_add_bf16"], word(addPacked(floatFromBfloat, bfloatFromFloat))],
];

/** By what follows `atomic_` in a mnemonic. */
export const ATOMICS: ReadonlyMap<string, Atomic> = new Map(
  DEFINITIONS.flatMap(([names, atomic]) => names.map((name) => [name, atomic])),
);

/** `values` are the atomic's one or two values, and `into` takes what it finds. */
export function atomicAccess(
  atomic: Atomic,
  addressing: Addressing,
  values: readonly (readonly Expr[])[],
  denormals: Denormals,
  file: DataFile,
  into = file.loaded,
): Access {
  const bytes = DWORD * atomic.dwords;
  const [data, other = data] = values;
  const updated = atomic.update(file.read(into, atomic.dwords), data, other, denormals);
  const { place, when, parts } = addressing.locate(0, bytes);
  return { kind: "atomic", place, when, parts, bytes, into, data: updated };
}

/** Returns what the accesses found, if the instruction has a destination. */
export function atomicOperation(instruction: Instruction, accesses: readonly Access[], dwords: number): Operation {
  const file = dataFileOf(instruction);
  return { accesses, writes: instruction.operands.dst ? writeResult(instruction, file.read(file.loaded, dwords)) : [] };
}

function denormalsInMemory({ target }: LoweringContext): Denormals {
  const treat = <T>(format: FloatFormat<T>, value: T): T =>
    target.flushesInMemoryAtomics && format.name === SINGLE.name ? format.flush(value) : value;
  return { input: treat, output: treat };
}

/** A scalar, flat, global or buffer atomic, whose values lie side by side in one operand. */
export function lowerAtomic(
  atomic: Atomic,
  addressing: Addressing,
  instruction: Instruction,
  context: LoweringContext,
): Operation {
  const { dwords, takesTwoValues } = atomic;
  const words = readData(instruction, "data0", takesTwoValues ? 2 * dwords : dwords);
  const values = takesTwoValues ? [words.slice(0, dwords), words.slice(dwords)] : [words];
  const access = atomicAccess(atomic, addressing, values, denormalsInMemory(context), dataFileOf(instruction));
  return atomicOperation(instruction, [access], dwords);
}
