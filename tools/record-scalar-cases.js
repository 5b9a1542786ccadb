// Records what LLVM's constant folder makes of each scalar instruction and each atomic, written as IR, in
// test/isa/semantics/scalar-and-memory/fixtures/scalar-cases.generated.json. Usage: node tools/record-scalar-cases.js
import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { ATOMIC_ROWS } from "./scalar-cases/atomics.js";
import { capture, cast, constant, statement, typed } from "./scalar-cases/ir.js";
import { SCALAR_ROWS } from "./scalar-cases/scalar.js";

const FIXTURE = new URL(
  "../test/isa/semantics/scalar-and-memory/fixtures/scalar-cases.generated.json",
  import.meta.url,
);

/** Edge values of each type, in hexadecimal. Those with a width in bits 22:16 suit `s_bfe`. */
const EDGES = {
  i16: "0 1 ffff 8000 7fff 1234 fedc",
  i32: "0 1 ffffffff 80000000 7fffffff 80004 9a1c0023 ffff8000 20001f 4030a5c6 dead0feb",
  i64: "0 1 ffffffffffffffff 8000000000000000 ffffffff 100000000 7fffffff80000001 fedcba9876543210 10203400c0ffee0",
  half: "0 8000 3c00 c100 7bff 1 7c00 7e00 3e00 b555 4d21",
  float: "0 80000000 3f800000 c0200000 7f7fffff 800001 7f800000 7fc00000 3fc00000 beaaaaab 4f32d05e",
  double: "0 3ff0000000000000 c004000000000000 7fefffffffffffff 1 7ff8000000000000 3fd5555555555555",
  "<2 x half>": "0 3c00c100 7bff7bff 10001 3555b555 68003c01 fc004d21",
  "<2 x bfloat>": "0 3f80c020 7f7f7f7f 10001 3eabbeab 43803f81 ff804f32",
};
const BITS = { i1: 1, i16: 16, half: 16, i64: 64, double: 64, "<2 x i32>": 64 };
const CASES_PER_ROW = 22;

const integerType = (type) => `i${BITS[type] ?? 32}`;
const fromHex = (type, hex) => cast("bitcast", constant(integerType(type), BigInt(`0x${hex}`)), type);

/** Walks the edge values at a different pace for each operand. Every fourth case has equal operands. */
function inputsFor(types) {
  return Array.from({ length: CASES_PER_ROW }, (_, index) =>
    types.map((type, operand) => {
      const edges = EDGES[type].split(" ");
      const skew = index % 4 === operand % 2 ? 0 : operand * (2 + index);
      return edges[(index + skew + (index >> 3)) % edges.length];
    }),
  );
}

/** Passes each result to a function that is only declared, so that it survives folding as an argument. */
function report(id, results) {
  for (const [name, value] of Object.entries(results)) {
    const bits = cast("zext", cast("bitcast", value, integerType(value.type)), "i65");
    statement(`call void @${name}(i32 ${id}, ${typed(bits)})`);
  }
}

const cases = [];
const functions = [];

/** Returns the case, which gains its results once they are folded. */
function addCase(build) {
  const id = cases.push({}) - 1;
  const { lines } = capture(() => report(id, build()));
  functions.push(`define void @case${id}() {\n${lines.join("\n")}\nret void\n}`);
  return cases[id];
}

const scalar = SCALAR_ROWS.map(({ names, types, build }) => ({
  names,
  types,
  results: inputsFor([...types, "i64"]).map(([a, b, old], index) =>
    addCase(() =>
      build(fromHex(types[0], a), fromHex(types[1], b), { scc: constant("i1", index % 2), old: fromHex("i64", old) }),
    ),
  ),
}));

const atomics = ATOMIC_ROWS.map(({ names, type, build }) => ({
  names,
  types: [type, type, type],
  results: inputsFor([type, type, type]).map((inputs) =>
    addCase(() => ({ dst: build(...inputs.map((hex) => fromHex(type, hex))) })),
  ),
}));

const RESULTS = ["dst", "scc", "exec"];
const input = [...RESULTS.map((name) => `declare void @${name}(i32, i65)`), ...functions].join("\n");
const passes = "lower-atomic,sroa,instcombine<no-verify-fixpoint>";
const folded = execFileSync("opt-22", ["-S", "-mtriple=amdgcn", `-passes=${passes}`], { input, maxBuffer: 2 ** 26 });
for (const [line, name, id, value] of String(folded).matchAll(/call void @(\w+)\(i32 (\d+), i65 (.*)\)/g)) {
  if (!/^\d+$/.test(value)) throw new Error(`not folded: ${line}`);
  cases[id][name] = BigInt(value).toString(16);
}

const column = (results, name) => (name in results[0] ? results.map((result) => result[name]).join(" ") : undefined);
const compact = ({ names, types, results }) =>
  JSON.stringify({ names, types, ...Object.fromEntries(RESULTS.map((name) => [name, column(results, name)])) });
const signatures = new Map([
  ...scalar.map(({ types }) => [String(types), [...types, "i64"]]),
  ...atomics.map(({ types }) => [String(types), types]),
]);
const inputs = [...signatures].map(([key, types]) => `"${key}": ${JSON.stringify(inputsFor(types).map(String))}`);

writeFileSync(
  FIXTURE,
  `{
"generator": "tools/record-scalar-cases.js",
"inputs": {\n${inputs.join(",\n")}\n},
"scalar": [\n${scalar.map(compact).join(",\n")}\n],
"atomics": [\n${atomics.map(compact).join(",\n")}\n]
}\n`,
);
