import { constant, type Expr, OPS, type Pair, type Value } from "../expr.js";
import { and64, not64, or64, pair, select64, shl64, shrS64, shrU64, signExtend64, xor64 } from "../int64.js";
import {
  extractS,
  extractU,
  fieldU,
  firstNonSignBit,
  firstOneFromHigh,
  firstOneFromLow,
  lowMask,
  not,
  packHalves,
  reverseBits,
  signFlag,
} from "../logic.js";
import { type Definition, salu, tested } from "./meaning.js";

const { add, and, countOnes, eq, ltU, minU, mul, or, select, shl, shrS, shrU, sub } = OPS;

const highHalf = (a: Expr): Expr => shrU(a, 16);
const lowMask64 = (width: Value): Pair => not64(shl64(pair(-1, -1), width));
const bit64 = (index: Expr): Pair => shl64(pair(1, 0), index);
const countOnes64 = ({ low, high }: Pair): Expr => add(countOnes(low), countOnes(high));

/** Joins the searches of two words, each of which gives -1 if it finds nothing. */
const search64 = (first: Expr, second: Expr): Expr => minU(first, or(second, 32));
const firstOneFromLow64 = ({ low, high }: Pair): Expr => search64(firstOneFromLow(low), firstOneFromLow(high));
const firstOneFromHigh64 = ({ low, high }: Pair): Expr => search64(firstOneFromHigh(high), firstOneFromHigh(low));
const firstNonSignBit64 = (a: Pair): Expr => firstOneFromHigh64(xor64(a, signExtend64(signFlag(a.high))));

// The second source of s_bfe has the offset in its low bits, and a width that may exceed the operand's.
const widthOf = (field: Expr): Expr => fieldU(field, 16, 7);

function extract(a: Expr, field: Expr, narrow: typeof extractU, shift: typeof shrU): Expr {
  return select(ltU(widthOf(field), 32), narrow(a, field, widthOf(field)), shift(a, field));
}

function extract64(a: Pair, field: Expr, shift: typeof shrU64): Pair {
  const spare = sub(64, minU(widthOf(field), 64));
  return select64(eq(widthOf(field), 0), pair(0, 0), shift(shl64(shift(a, field), spare), spare));
}

const FIRST_OF_EACH_QUAD = 0x11111111;

/** Sets the first bit of each group of four in which any bit is set, and no other. */
function anyInQuad(mask: Expr): Expr {
  const pairs = or(mask, shrU(mask, 1));
  return and(or(pairs, shrU(pairs, 2)), FIRST_OF_EACH_QUAD);
}

const wholeQuads = (mask: Expr): Expr => mul(anyInQuad(mask), 0xf);

/** Moves bit `from` × i of a word to bit `to` × i, for each i below `count`. */
function respace(a: Expr, count: number, from: number, to: number): Expr {
  const bits = Array.from({ length: count }, (_, index) => shl(fieldU(a, from * index, 1), to * index));
  return bits.reduce((word, bit) => or(word, bit), constant(0));
}

const quadMask = (mask: Expr): Expr => respace(anyInQuad(mask), 8, 4, 1);
const doubleEachBit = (half: Expr): Expr => mul(respace(half, 16, 1, 2), 0b11);

export const BITS: readonly Definition[] = [
  salu("s_lshl_b32", ({ a, b }) => tested(shl(a, b))),
  salu("s_lshr_b32", ({ a, b }) => tested(shrU(a, b))),
  salu("s_ashr_i32", ({ a, b }) => tested(shrS(a, b))),
  salu("s_lshl_b64", ({ a64, b }) => tested(shl64(a64, b))),
  salu("s_lshr_b64", ({ a64, b }) => tested(shrU64(a64, b))),
  salu("s_ashr_i64", (inputs) => tested(shrS64(inputs.pair("src0", "i64"), inputs.b))),

  salu("s_bfm_b32", ({ a, b }) => ({ dst: shl(lowMask(a), b) })),
  salu("s_bfm_b64", ({ a, b }) => ({ dst: shl64(lowMask64(a), b) })),
  salu("s_bfe_u32", ({ a, b }) => tested(extract(a, b, extractU, shrU))),
  salu("s_bfe_i32", ({ a, b }) => tested(extract(a, b, extractS, shrS))),
  salu("s_bfe_u64", ({ a64, b }) => tested(extract64(a64, b, shrU64))),
  salu("s_bfe_i64", (inputs) => tested(extract64(inputs.pair("src0", "i64"), inputs.b, shrS64))),

  salu("s_bitset0_b32", (inputs) => ({ dst: and(inputs.word("dst"), not(shl(1, inputs.a))) })),
  salu("s_bitset1_b32", (inputs) => ({ dst: or(inputs.word("dst"), shl(1, inputs.a)) })),
  salu("s_bitset0_b64", (inputs) => ({ dst: and64(inputs.pair("dst"), not64(bit64(inputs.a))) })),
  salu("s_bitset1_b64", (inputs) => ({ dst: or64(inputs.pair("dst"), bit64(inputs.a)) })),

  salu("s_bcnt0_i32_b32", ({ a }) => tested(countOnes(not(a)))),
  salu("s_bcnt1_i32_b32", ({ a }) => tested(countOnes(a))),
  salu("s_bcnt0_i32_b64", ({ a64 }) => tested(countOnes64(not64(a64)))),
  salu("s_bcnt1_i32_b64", ({ a64 }) => tested(countOnes64(a64))),

  salu("s_ff0_i32_b32", ({ a }) => ({ dst: firstOneFromLow(not(a)) })),
  salu("s_ff0_i32_b64", ({ a64 }) => ({ dst: firstOneFromLow64(not64(a64)) })),
  salu(["s_ctz_i32_b32", "s_ff1_i32_b32"], ({ a }) => ({ dst: firstOneFromLow(a) })),
  salu(["s_ctz_i32_b64", "s_ff1_i32_b64"], ({ a64 }) => ({ dst: firstOneFromLow64(a64) })),
  salu(["s_clz_i32_u32", "s_flbit_i32_b32"], ({ a }) => ({ dst: firstOneFromHigh(a) })),
  salu(["s_clz_i32_u64", "s_flbit_i32_b64"], ({ a64 }) => ({ dst: firstOneFromHigh64(a64) })),
  salu(["s_cls_i32", "s_flbit_i32"], ({ a }) => ({ dst: firstNonSignBit(a) })),
  salu(["s_cls_i32_i64", "s_flbit_i32_i64"], (inputs) => ({ dst: firstNonSignBit64(inputs.pair("src0", "i64")) })),

  salu("s_brev_b32", ({ a }) => ({ dst: reverseBits(a) })),
  salu("s_brev_b64", ({ a64 }) => ({ dst: pair(reverseBits(a64.high), reverseBits(a64.low)) })),
  salu("s_bitreplicate_b64_b32", ({ a }) => ({ dst: pair(doubleEachBit(a), doubleEachBit(highHalf(a))) })),
  salu("s_wqm_b32", ({ a }) => tested(wholeQuads(a))),
  salu("s_wqm_b64", ({ a64 }) => tested(pair(wholeQuads(a64.low), wholeQuads(a64.high)))),
  salu("s_quadmask_b32", ({ a }) => tested(quadMask(a))),
  salu("s_quadmask_b64", ({ a64 }) => tested(pair(or(quadMask(a64.low), shl(quadMask(a64.high), 8)), 0))),

  salu("s_pack_ll_b32_b16", ({ a, b }) => ({ dst: packHalves(a, b) })),
  salu("s_pack_lh_b32_b16", ({ a, b }) => ({ dst: packHalves(a, highHalf(b)) })),
  salu("s_pack_hl_b32_b16", ({ a, b }) => ({ dst: packHalves(highHalf(a), b) })),
  salu("s_pack_hh_b32_b16", ({ a, b }) => ({ dst: packHalves(highHalf(a), highHalf(b)) })),
];
