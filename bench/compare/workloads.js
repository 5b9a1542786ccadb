// A workload has `code(target)` and `launch(size, target)` for wavesan, and `peer`, the same work in OpenCL.
// Its `kind` is "shared" or "other", which have different goals, or "calls", which has no peer.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { saved } from "./scratch.js";

/** The first is the one that the goals are set for. */
export const TARGETS = ["gfx1100", "gfx90a", "gfx1200"];

export const fromRoot = (...parts) => join(fileURLToPath(new URL("../..", import.meta.url)), ...parts);
const readJson = (...parts) => JSON.parse(readFileSync(fromRoot(...parts), "utf8"));

function workloadsIn(parent, kind) {
  const folders = readdirSync(fromRoot(parent), { withFileTypes: true }).filter((entry) => entry.isDirectory());
  return folders.map(({ name }) => {
    const code = (target) => fromRoot(parent, name, `${target}.hsaco`);
    const launch = (size) => readJson(parent, name, size === "small" ? "launch-small.json" : "launch.json");
    if (name === "calls") return { name, kind: "calls", code, launch };
    return { name, kind, code, launch, peer: { source: fromRoot(parent, name, "kernel.cl"), launch } };
  });
}

const TRITON = "../shared/triton/matmul_f16";
const TRITON_TILE = 64;
const OPENCL_TILE = 16;
const MATRIX_ORDER = { small: 128, large: 768 };
/** The bits of -2 to 2 as f16. Such small integers make every product exact, in any order of summation. */
const HALF_BITS = [0xc000, 0xbc00, 0, 0x3c00, 0x4000];

function matrices(size) {
  const n = MATRIX_ORDER[size];
  const matrix = (seed) =>
    Float32Array.from({ length: n * n }, (_, i) => ((Math.imul(i * i + i, seed) >>> 16) % 5) - 2);
  const [a, b] = [matrix(0x9e3779b1), matrix(0x85ebca6b)];
  const firstRow = Array.from({ length: n }, (_, column) =>
    a.subarray(0, n).reduce((sum, element, k) => sum + element * b[k * n + column], 0),
  );
  return { n, a, b, product: (dtype) => ({ buffer: { dtype, count: n * n }, expect: firstRow }) };
}

/** Triton's f16 product on the matrix cores, against the shared f32 OpenCL product of the same matrices. */
const TRITON_PRODUCT = {
  name: "triton-matmul",
  kind: "other",
  code: (target) => fromRoot(TRITON, `${target}.hsaco`),
  launch(size, target) {
    const { n, a, b, product } = matrices(size);
    const halves = (name, values) => {
      const bits = Uint16Array.from(values, (value) => HALF_BITS[value + 2]);
      return { buffer: { dtype: "f16", file: saved(`${name}-${size}.bin`, bits) } };
    };
    const sizes = [{ i32: n }, { i32: n }, { i32: n }];
    return {
      ...readJson(TRITON, `launch-${target}.json`),
      groups: [n / TRITON_TILE, n / TRITON_TILE],
      args: [halves("a", a), halves("b", b), product("f16"), ...sizes, { buffer: null }, { buffer: null }],
    };
  },
  peer: {
    source: fromRoot("../shared/workloads/sgemm/kernel.cl"),
    launch(size) {
      const { n, a, b, product } = matrices(size);
      const args = [product("f32"), ...[a, b].map((values) => ({ buffer: { dtype: "f32", values } })), { u32: n }];
      return { kernel: "sgemm", groups: [(n / OPENCL_TILE) ** 2], groupSize: [OPENCL_TILE ** 2], args };
    },
  },
};

/** These have only a name, since the script behind real-sizes.js makes their launches. */
export const REAL_SIZES = [
  "matmul_f16/gfx942",
  "matmul_f16/gfx1200",
  "matmul_async/gfx950",
  "matmul_pingpong/gfx942",
  "flash_attention/gfx942",
  "softmax/gfx1100",
].map((name) => ({ name }));

export const WORKLOADS = [
  ...workloadsIn("../shared/workloads", "shared"),
  ...workloadsIn("bench/workloads", "other"),
  TRITON_PRODUCT,
];

export const ofKinds = (...kinds) => WORKLOADS.filter(({ kind }) => kinds.includes(kind));
export const named = (...names) => WORKLOADS.filter(({ name }) => names.includes(name));
