import { cast, compare, emit, not, op, select, statement, typed } from "./ir.js";

// Atomics as LLVM IR, by their names after `atomic_` or `ds_`. A row's function takes the value in memory, the data,
// and the second value of those that have one, and gives what is in memory afterwards.

const row = (names, type, build) => ({ names: names.split(" "), type, build });

function inMemory(old, update) {
  const pointer = emit("ptr addrspace(5)", `alloca ${old.type}, addrspace(5)`);
  statement(`store ${typed(old)}, ${typed(pointer)}`);
  statement(update(typed(pointer)));
  return emit(old.type, `load ${old.type}, ${typed(pointer)}`);
}

const modify = (operation) => (old, data) =>
  inMemory(old, (pointer) => `%old = atomicrmw ${operation} ${pointer}, ${typed(data)} monotonic`);
const exchange = (old, data, expected) =>
  inMemory(old, (pointer) => `%old = cmpxchg ${pointer}, ${typed(expected)}, ${typed(data)} monotonic monotonic`);

/** LLVM's name, then AMD's since gfx11 without the width, and the one before. */
const INTEGER_OPERATIONS = [
  ["xchg", "swap_b", "swap"],
  ["add", "add_u", "add"],
  ["sub", "sub_u", "sub"],
  ["min", "min_i", "smin"],
  ["umin", "min_u", "umin"],
  ["max", "max_i", "smax"],
  ["umax", "max_u", "umax"],
  ["and", "and_b", "and"],
  ["or", "or_b", "or"],
  ["xor", "xor_b", "xor"],
  ["uinc_wrap", "inc_u", "inc"],
  ["udec_wrap", "dec_u", "dec"],
];

function exchangeMarkedWords(old, data) {
  const [olds, words] = [old, data].map((value) => cast("bitcast", value, "<2 x i32>"));
  const isMarked = emit("<2 x i1>", `icmp slt ${typed(words)}, zeroinitializer`);
  return select(isMarked, op("and", words, "splat (i32 2147483647)"), olds);
}

export const ATOMIC_ROWS = [
  ...[32, 64].flatMap((n) => {
    const [integer, float, x2] = n === 32 ? ["i32", "float", ""] : ["i64", "double", "_x2"];
    return [
      ...INTEGER_OPERATIONS.map(([ir, name, older]) => row(`${name}${n} ${older}${x2}`, integer, modify(ir))),
      row(`cmpswap_b${n} cmpswap${x2}`, integer, exchange),
      row(`rsub_u${n}`, integer, (old, data) => op("sub", data, old)),
      row(`mskor_b${n}`, integer, (old, mask, bits) => op("or", op("and", old, not(mask)), bits)),
      row(`add_f${n}`, float, modify("fadd")),
      row(`min_f${n} min_num_f${n} fmin${x2}`, float, modify("fmin")),
      row(`max_f${n} max_num_f${n} fmax${x2}`, float, modify("fmax")),
      row(`cmpswap_f${n} fcmpswap${x2}`, float, (old, data, other) =>
        select(compare("fcmp oeq", old, other), data, old),
      ),
    ];
  }),
  row("sub_clamp_u32 csub_u32 csub", "i32", modify("usub_sat")),
  row("cond_sub_u32", "i32", modify("usub_cond")),
  row("wrap_b32", "i32", (old, data, other) =>
    select(compare("icmp uge", old, data), op("sub", old, data), op("add", old, other)),
  ),
  row("condxchg32_b64", "i64", exchangeMarkedWords),
  row("pk_add_f16", "<2 x half>", modify("fadd")),
  row("pk_add_bf16", "<2 x bfloat>", modify("fadd")),
];
