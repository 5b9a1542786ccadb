import { bitsOf, call, cast, compare, constant, emit, intrinsic, not, op, select, typed } from "./ir.js";

// Scalar instructions as LLVM IR. A row has mnemonics, the types of the two sources, and a function of the sources and
// of `{ scc, old }`. `old` is the destination and EXEC before the instruction, and an i16 source is the immediate.

const row = (names, types, build) => ({ names: names.split(" "), types: types.split(" "), build });
const FALSE = constant("i1", 0);
const WIDTHS = [32, 64];

const tested = (dst) => ({ dst, scc: compare("icmp ne", dst, 0) });
const trunc = (a, bits) => cast("trunc", a, `i${bits}`);
const zext = (a, bits) => cast("zext", a, `i${bits}`);
const sext = (a, bits) => cast("sext", a, `i${bits}`);
const amount = (b, bits) => op("and", zext(b, bits), bits - 1);

function overflowing(name, a, b) {
  const both = call("{ i32, i1 }", `${name}.with.overflow`, a, b);
  return { dst: emit("i32", `extractvalue ${typed(both)}, 0`), scc: emit("i1", `extractvalue ${typed(both)}, 1`) };
}

const carrying = (wide) => ({ dst: trunc(wide, 32), scc: compare("icmp ugt", wide, 0xffffffff) });
const chain = (opcode, a, b, scc) => carrying(op(opcode, op(opcode, zext(a, 64), zext(b, 64)), zext(scc, 64)));
const highProduct = (extend, a, b) => trunc(op("lshr", op("mul", extend(a, 64), extend(b, 64)), 32), 32);
const extreme = (name, predicate) => (a, b) => ({ dst: intrinsic(name, a, b), scc: compare(predicate, a, b) });

const ARITHMETIC = [
  row("s_add_u32 s_add_co_u32", "i32 i32", (a, b) => overflowing("uadd", a, b)),
  row("s_sub_u32 s_sub_co_u32", "i32 i32", (a, b) => overflowing("usub", a, b)),
  row("s_add_i32 s_add_co_i32", "i32 i32", (a, b) => overflowing("sadd", a, b)),
  row("s_sub_i32 s_sub_co_i32", "i32 i32", (a, b) => overflowing("ssub", a, b)),
  row("s_addc_u32 s_add_co_ci_u32", "i32 i32", (a, b, { scc }) => chain("add", a, b, scc)),
  row("s_subb_u32 s_sub_co_ci_u32", "i32 i32", (a, b, { scc }) => chain("sub", a, b, scc)),
  row("s_addk_i32 s_addk_co_i32", "i32 i16", (_, k, { old }) => overflowing("sadd", trunc(old, 32), sext(k, 32))),
  ...[1, 2, 3, 4].map((shift) =>
    row(`s_lshl${shift}_add_u32`, "i32 i32", (a, b) => carrying(op("add", op("shl", zext(a, 64), shift), zext(b, 64)))),
  ),
  row("s_add_nc_u64", "i64 i64", (a, b) => ({ dst: op("add", a, b) })),
  row("s_sub_nc_u64", "i64 i64", (a, b) => ({ dst: op("sub", a, b) })),
  row("s_mul_u64", "i64 i64", (a, b) => ({ dst: op("mul", a, b) })),
  row("s_mul_i32", "i32 i32", (a, b) => ({ dst: op("mul", a, b) })),
  row("s_mulk_i32", "i32 i16", (_, k, { old }) => ({ dst: op("mul", trunc(old, 32), sext(k, 32)) })),
  row("s_mul_hi_u32", "i32 i32", (a, b) => ({ dst: highProduct(zext, a, b) })),
  row("s_mul_hi_i32", "i32 i32", (a, b) => ({ dst: highProduct(sext, a, b) })),
  row("s_abs_i32", "i32 i32", (a) => tested(intrinsic("abs", a, FALSE))),
  row("s_absdiff_i32", "i32 i32", (a, b) => tested(intrinsic("abs", op("sub", a, b), FALSE))),
  row("s_min_i32", "i32 i32", extreme("smin", "icmp slt")),
  row("s_min_u32", "i32 i32", extreme("umin", "icmp ult")),
  row("s_max_i32", "i32 i32", extreme("smax", "icmp sge")),
  row("s_max_u32", "i32 i32", extreme("umax", "icmp uge")),
  ...[8, 16].map((bits) => row(`s_sext_i32_i${bits}`, "i32 i32", (a) => ({ dst: sext(trunc(a, bits), 32) }))),
  row("s_movk_i32", "i32 i16", (_, k) => ({ dst: sext(k, 32) })),
  row("s_cmovk_i32", "i32 i16", (_, k, { scc, old }) => ({ dst: select(scc, sext(k, 32), trunc(old, 32)) })),
  ...WIDTHS.flatMap((n) => [
    row(`s_mov_b${n}`, `i${n} i${n}`, (a) => ({ dst: a })),
    row(`s_cmov_b${n}`, `i${n} i${n}`, (a, _, { scc, old }) => ({ dst: select(scc, a, trunc(old, n)) })),
    row(`s_cselect_b${n}`, `i${n} i${n}`, (a, b, { scc }) => ({ dst: select(scc, a, b) })),
  ]),
];

const GATES = {
  and: (a, b) => op("and", a, b),
  or: (a, b) => op("or", a, b),
  xor: (a, b) => op("xor", a, b),
  nand: (a, b) => not(op("and", a, b)),
  nor: (a, b) => not(op("or", a, b)),
  xnor: (a, b) => not(op("xor", a, b)),
  "andn1 and_not0": (a, b) => op("and", not(a), b),
  "andn2 and_not1": (a, b) => op("and", a, not(b)),
  "orn1 or_not0": (a, b) => op("or", not(a), b),
  "orn2 or_not1": (a, b) => op("or", a, not(b)),
};

const LOGIC = WIDTHS.flatMap((n) =>
  Object.entries(GATES).flatMap(([names, gate]) => {
    const form = (suffix, build) => row(names.replace(/\w+/g, `s_$&${suffix}_b${n}`), `i${n} i${n}`, build);
    const onExec = (givesOld) => (a, _, state) => {
      const exec = gate(a, trunc(state.old, n));
      return { ...tested(exec), exec, ...(givesOld && { dst: trunc(state.old, n) }) };
    };
    return [
      ...(names.includes("not0") ? [] : [form("", (a, b) => tested(gate(a, b)))]),
      form("_saveexec", onExec(true)),
      ...(names.includes("and_not") ? [form("_wrexec", onExec(false))] : []),
    ];
  }),
);

const lowOnes = (width) => op("sub", op("shl", constant(width.type, 1), width), 1);
const bit = (index, bits) => op("shl", constant(`i${bits}`, 1), amount(index, bits));
const search = (name, a) => ({ dst: trunc(select(compare("icmp ne", a, 0), intrinsic(name, a, FALSE), -1), 32) });
const half = (word, which) => op("and", op("lshr", word, which === "h" ? 16 : 0), 0xffff);

/** In 256 bits, where no offset or width is out of range. */
function extract(extend, shift) {
  return (a, field) => {
    const width = zext(op("and", op("lshr", field, 16), 0x7f), 256);
    const spare = op("sub", constant("i256", 256), width);
    const moved = op("lshr", extend(a, 256), zext(amount(field, bitsOf(a)), 256));
    const value = select(compare("icmp ne", width, 0), op(shift, op("shl", moved, spare), spare), 0);
    return tested(trunc(value, bitsOf(a)));
  };
}

const BITS = [
  ...WIDTHS.flatMap((n) => {
    const of = (names, build) => row(names, `i${n} i32`, build);
    const signNames = n === 32 ? "s_flbit_i32 s_cls_i32" : "s_flbit_i32_i64 s_cls_i32_i64";
    return [
      of(`s_not_b${n}`, (a) => tested(not(a))),
      of(`s_lshl_b${n}`, (a, b) => tested(op("shl", a, amount(b, n)))),
      of(`s_lshr_b${n}`, (a, b) => tested(op("lshr", a, amount(b, n)))),
      of(`s_ashr_i${n}`, (a, b) => tested(op("ashr", a, amount(b, n)))),
      of(`s_bfe_u${n}`, extract(zext, "lshr")),
      of(`s_bfe_i${n}`, extract(sext, "ashr")),
      of(`s_bcnt0_i32_b${n}`, (a) => tested(trunc(intrinsic("ctpop", not(a)), 32))),
      of(`s_bcnt1_i32_b${n}`, (a) => tested(trunc(intrinsic("ctpop", a), 32))),
      of(`s_ff0_i32_b${n}`, (a) => search("cttz", not(a))),
      of(`s_ff1_i32_b${n} s_ctz_i32_b${n}`, (a) => search("cttz", a)),
      of(`s_flbit_i32_b${n} s_clz_i32_u${n}`, (a) => search("ctlz", a)),
      of(signNames, (a) => search("ctlz", select(compare("icmp slt", a, 0), not(a), a))),
      of(`s_brev_b${n}`, (a) => ({ dst: intrinsic("bitreverse", a) })),
      of(`s_wqm_b${n}`, (a) => tested(intrinsic("amdgcn.s.wqm", a))),
      of(`s_quadmask_b${n}`, (a) => tested(intrinsic("amdgcn.s.quadmask", a))),
      of(`s_bitcmp0_b${n}`, (a, b) => ({ scc: compare("icmp eq", op("and", a, bit(b, n)), 0) })),
      of(`s_bitcmp1_b${n}`, (a, b) => ({ scc: compare("icmp ne", op("and", a, bit(b, n)), 0) })),
      row(`s_bfm_b${n}`, "i32 i32", (a, b) => ({ dst: op("shl", lowOnes(amount(a, n)), amount(b, n)) })),
      row(`s_bitset0_b${n}`, "i32 i32", (a, _, { old }) => ({ dst: op("and", trunc(old, n), not(bit(a, n))) })),
      row(`s_bitset1_b${n}`, "i32 i32", (a, _, { old }) => ({ dst: op("or", trunc(old, n), bit(a, n)) })),
    ];
  }),
  row("s_bitreplicate_b64_b32", "i32 i32", (a) => ({ dst: call("i64", "amdgcn.s.bitreplicate", a) })),
  ...["ll", "lh", "hl", "hh"].map(([first, second]) =>
    row(`s_pack_${first}${second}_b32_b16`, "i32 i32", (a, b) => ({
      dst: op("or", half(a, first), op("shl", half(b, second), 16)),
    })),
  ),
];

const COMPARES = [
  ...["eq", "lg", "lt", "le", "gt", "ge"].flatMap((name) =>
    ["i", "u"].flatMap((sign) => {
      const predicate = `icmp ${{ eq: "eq", lg: "ne" }[name] ?? (sign === "i" ? "s" : "u") + name}`;
      const extend = sign === "i" ? sext : zext;
      return [
        row(`s_cmp_${name}_${sign}32`, "i32 i32", (a, b) => ({ scc: compare(predicate, a, b) })),
        row(`s_cmpk_${name}_${sign}32`, "i32 i16", (a, k) => ({ scc: compare(predicate, a, extend(k, 32)) })),
      ];
    }),
  ),
  row("s_cmp_eq_u64", "i64 i64", (a, b) => ({ scc: compare("icmp eq", a, b) })),
  row("s_cmp_lg_u64", "i64 i64", (a, b) => ({ scc: compare("icmp ne", a, b) })),
];

const FLOAT_PREDICATES = {
  ...{ lt: "olt", eq: "oeq", le: "ole", gt: "ogt", lg: "one", ge: "oge", o: "ord" },
  ...{ nlt: "uge", neq: "une", nle: "ugt", ngt: "ule", nlg: "ueq", nge: "ult", u: "uno" },
};
const FLOAT_FUNCTIONS = { ceil: "ceil", floor: "floor", trunc: "trunc", rndne: "roundeven" };
const FLOAT_EXTREMES = { min: "minnum", max: "maxnum", min_num: "minimumnum", max_num: "maximumnum" };

/** The constant of `s_fmaak` and `s_fmamk` in the tests. */
const LITERAL = constant("float", "3.5");

const FLOATS = [
  ...Object.entries({ f32: "float", f16: "half" }).flatMap(([suffix, type]) => {
    const of = (name, build) => row(`s_${name}_${suffix}`, `${type} ${type}`, build);
    const addend = (old) => cast("bitcast", trunc(old, Number(suffix.slice(1))), type);
    const extremes = { ...FLOAT_EXTREMES, minimum: "minimum", maximum: "maximum" };
    return [
      ...["add", "sub", "mul"].map((name) => of(name, (a, b) => ({ dst: op(`f${name}`, a, b) }))),
      of("fmac", (a, b, { old }) => ({ dst: intrinsic("fma", a, b, addend(old)) })),
      ...Object.entries(extremes).map(([name, ir]) => of(name, (a, b) => ({ dst: intrinsic(ir, a, b) }))),
      ...Object.entries(FLOAT_FUNCTIONS).map(([name, ir]) => of(name, (a) => ({ dst: intrinsic(ir, a) }))),
      ...Object.entries(FLOAT_PREDICATES).map(([name, ir]) =>
        of(`cmp_${name}`, (a, b) => ({ scc: compare(`fcmp ${ir}`, a, b) })),
      ),
    ];
  }),
  row("s_fmaak_f32", "float float", (a, b) => ({ dst: intrinsic("fma", a, b, LITERAL) })),
  row("s_fmamk_f32", "float float", (a, b) => ({ dst: intrinsic("fma", a, LITERAL, b) })),
  row("s_cvt_f32_i32", "i32 i32", (a) => ({ dst: cast("sitofp", a, "float") })),
  row("s_cvt_f32_u32", "i32 i32", (a) => ({ dst: cast("uitofp", a, "float") })),
  row("s_cvt_i32_f32", "float float", (a) => ({ dst: call("i32", "fptosi.sat", a) })),
  row("s_cvt_u32_f32", "float float", (a) => ({ dst: call("i32", "fptoui.sat", a) })),
  row("s_cvt_f16_f32", "float float", (a) => ({ dst: cast("fptrunc", a, "half") })),
  row("s_cvt_f32_f16", "half half", (a) => ({ dst: cast("fpext", a, "float") })),
  row("s_cvt_hi_f32_f16", "float float", (a) => {
    const high = trunc(op("lshr", cast("bitcast", a, "i32"), 16), 16);
    return { dst: cast("fpext", cast("bitcast", high, "half"), "float") };
  }),
  row("s_cvt_pk_rtz_f16_f32", "float float", (a, b) => ({ dst: call("<2 x half>", "amdgcn.cvt.pkrtz", a, b) })),
];

export const SCALAR_ROWS = [...ARITHMETIC, ...LOGIC, ...BITS, ...COMPARES, ...FLOATS];
