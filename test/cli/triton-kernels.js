// Three kernels that Triton 3.6 compiled for gfx942, with what their source and `llvm-objdump` say that they must do.
// Each keeps two stages in flight, so Triton peels the last step off its loop. A pass of the matrix core takes four cycles.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { scratchDirectory } from "./support.js";

const halves = (count) => ({ buffer: { dtype: "f16", count, fill: 0.5 } });
const SCRATCH_POINTERS = [{ buffer: null }, { buffer: null }];
const product = (m, n, k) => [halves(m * k), halves(k * n), halves(m * n), { i32: m }, { i32: n }, { i32: k }];

export const TRITON_KERNELS = [
  {
    name: "matmul_f16",
    launch: { groups: [2, 2], groupSize: 256, dynamicLds: 8192, args: product(112, 96, 128) },
    // 16 waves make 128 / 32 steps, of which the first is peeled too.
    loop: { line: 13, trips: 16 * (4 - 2) },
    // Four tiles of 64 by 64 by 128, in products of 32 by 32 by 8 with eight passes.
    matrixCycles: ((4 * 64 * 64 * 128) / (32 * 32 * 8)) * 8 * 4,
  },
  {
    name: "matmul_pingpong",
    launch: { groups: 1, groupSize: 512, dynamicLds: 49152, args: product(256, 128, 192) },
    // 8 waves make 192 / 64 steps.
    loop: { line: 15, trips: 8 * (3 - 1) },
    // In products of 16 by 16 by 16 with four passes.
    matrixCycles: ((256 * 128 * 192) / (16 * 16 * 16)) * 4 * 4,
  },
  {
    name: "flash_attention",
    launch: {
      groups: [2, 2],
      groupSize: 256,
      dynamicLds: 16384,
      args: [
        ...Array(4).fill(halves(2 * 144 * 64)),
        { buffer: { dtype: "f32", count: 288 } },
        { i32: 144 },
        { f32: 0.125 },
      ],
    },
    // For each of two heads, the four waves of one group see 128 keys in steps of 32, and those of the other 144.
    loop: { line: 17, trips: 2 * 4 * (4 - 1 + (5 - 1)) },
    // A step has two products of 128 by 32 by 64.
    matrixCycles: ((2 * (4 + 5) * 2 * 128 * 32 * 64) / (32 * 32 * 8)) * 8 * 4,
  },
];

/** The arguments of the command that profiles one. */
export function profileCommand({ name, launch }) {
  const file = join(scratchDirectory(), "launch.json");
  writeFileSync(file, JSON.stringify({ ...launch, args: [...launch.args, ...SCRATCH_POINTERS] }));
  return ["profile", `test/cli/fixtures/triton/${name}.hsaco`, "--launch", file];
}
