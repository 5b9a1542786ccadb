import { constant, type Expr, OPS, type Value } from "../expr.js";
import { add64, mul64, select64, sub64 } from "../int64.js";
import {
  addOverflows,
  addWithCarry,
  geS,
  geU,
  ne,
  negate,
  type Sum,
  signExtend,
  subOverflows,
  subWithBorrow,
} from "../logic.js";
import { type Definition, type Outcome, salu, tested } from "./meaning.js";

const { add, ltS, ltU, maxS, maxU, minS, minU, mul, mulHighS, mulHighU, or, select, shl, shrU, sub } = OPS;

const withCarry = ({ value, carry }: Sum): Outcome => ({ dst: value, scc: carry });
const absolute = (a: Expr): Expr => maxS(a, negate(a));

function addSigned(a: Expr, b: Value): Outcome {
  const dst = add(a, b);
  return { dst, scc: addOverflows(a, b, dst) };
}

function subSigned(a: Expr, b: Expr): Outcome {
  const dst = sub(a, b);
  return { dst, scc: subOverflows(a, b, dst) };
}

/** Bits that the shift loses count as a carry. */
function shiftAndAdd(a: Expr, shift: number, b: Expr): Outcome {
  const { value, carry } = addWithCarry(shl(a, shift), b);
  return { dst: value, scc: or(carry, ne(shrU(a, 32 - shift), 0)) };
}

export const ARITHMETIC: readonly Definition[] = [
  salu(["s_add_u32", "s_add_co_u32"], ({ a, b }) => withCarry(addWithCarry(a, b))),
  salu(["s_sub_u32", "s_sub_co_u32"], ({ a, b }) => withCarry(subWithBorrow(a, b))),
  salu(["s_addc_u32", "s_add_co_ci_u32"], ({ a, b, scc }) => withCarry(addWithCarry(a, b, scc))),
  salu(["s_subb_u32", "s_sub_co_ci_u32"], ({ a, b, scc }) => withCarry(subWithBorrow(a, b, scc))),
  salu(["s_add_i32", "s_add_co_i32"], ({ a, b }) => addSigned(a, b)),
  salu(["s_sub_i32", "s_sub_co_i32"], ({ a, b }) => subSigned(a, b)),
  salu(["s_addk_i32", "s_addk_co_i32"], (inputs) => addSigned(inputs.word("dst"), inputs.signedImmediate)),
  ...[1, 2, 3, 4].map((shift) => salu(`s_lshl${shift}_add_u32`, ({ a, b }) => shiftAndAdd(a, shift, b))),
  salu("s_add_nc_u64", ({ a64, b64 }) => ({ dst: add64(a64, b64) })),
  salu("s_sub_nc_u64", ({ a64, b64 }) => ({ dst: sub64(a64, b64) })),

  salu("s_mul_i32", ({ a, b }) => ({ dst: mul(a, b) })),
  salu("s_mulk_i32", (inputs) => ({ dst: mul(inputs.word("dst"), inputs.signedImmediate) })),
  salu("s_mul_hi_u32", ({ a, b }) => ({ dst: mulHighU(a, b) })),
  salu("s_mul_hi_i32", ({ a, b }) => ({ dst: mulHighS(a, b) })),
  salu("s_mul_u64", ({ a64, b64 }) => ({ dst: mul64(a64, b64) })),

  salu("s_abs_i32", ({ a }) => tested(absolute(a))),
  salu("s_absdiff_i32", ({ a, b }) => tested(absolute(sub(a, b)))),
  salu("s_min_i32", ({ a, b }) => ({ dst: minS(a, b), scc: ltS(a, b) })),
  salu("s_min_u32", ({ a, b }) => ({ dst: minU(a, b), scc: ltU(a, b) })),
  salu("s_max_i32", ({ a, b }) => ({ dst: maxS(a, b), scc: geS(a, b) })),
  salu("s_max_u32", ({ a, b }) => ({ dst: maxU(a, b), scc: geU(a, b) })),
  salu("s_sext_i32_i8", ({ a }) => ({ dst: signExtend(a, 8) })),
  salu("s_sext_i32_i16", ({ a }) => ({ dst: signExtend(a, 16) })),

  salu("s_mov_b32", ({ a }) => ({ dst: a })),
  salu("s_mov_b64", ({ a64 }) => ({ dst: a64 })),
  salu("s_movk_i32", ({ signedImmediate }) => ({ dst: constant(signedImmediate) })),
  salu("s_cmov_b32", ({ a, scc }) => ({ dst: a, when: scc })),
  salu("s_cmov_b64", ({ a64, scc }) => ({ dst: a64, when: scc })),
  salu("s_cmovk_i32", ({ signedImmediate, scc }) => ({ dst: constant(signedImmediate), when: scc })),
  salu("s_cselect_b32", ({ a, b, scc }) => ({ dst: select(scc, a, b) })),
  salu("s_cselect_b64", ({ a64, b64, scc }) => ({ dst: select64(scc, a64, b64) })),
];
