// Profiles large grids from a sample and whole, after `npm run build`, and compares the cycles and the times.
//   node bench/sampling.js [REGEX]
import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { saved } from "./compare/scratch.js";
import { COMMAND } from "./compare/wavesan.js";

const GOALS = { error: 0.15, seconds: 60 };
/** Eight units of gfx942 with their share of memory, so that a grid which fills it many times over can still run whole. */
const SMALL_DEVICE = { computeUnits: 8, memoryBandwidth: 66, secondLevelBytes: 2 ** 20 };

const shared = (path) => fileURLToPath(new URL(`../../shared/${path}`, import.meta.url));
const buffer = (dtype, count, fill = "random") => ({ buffer: { dtype, count, fill } });

function triton(kernel, target, groups, args) {
  const launch = JSON.parse(readFileSync(shared(`triton/${kernel}/launch-${target}.json`), "utf8"));
  const noScratch = [{ buffer: null }, { buffer: null }];
  return {
    code: shared(`triton/${kernel}/${target}.hsaco`),
    launch: { ...launch, groups, args: [...args, ...noScratch] },
  };
}

function openCl(kernel, groups, args) {
  return { code: shared(`workloads/${kernel}/gfx1100.hsaco`), launch: { kernel, groups, groupSize: 256, args } };
}

function product(kernel, target, order, depth = order) {
  const tile = kernel === "matmul_pingpong" ? [256, 128] : [64, 64];
  const matrices = [buffer("f16", order * depth), buffer("f16", order * depth), buffer("f16", order * order, 0)];
  const sizes = [order, order, depth].map((i32) => ({ i32 }));
  return triton(kernel, target, [order / tile[0], order / tile[1]], [...matrices, ...sizes]);
}

function attention(target, heads, length) {
  const rows = heads * length;
  const buffers = [...Array(3).fill(buffer("f16", 64 * rows)), buffer("f16", 64 * rows, 0), buffer("f32", rows, 0)];
  return triton("flash_attention", target, [length / 128, heads], [...buffers, { i32: length }, { f32: 0.125 }]);
}

function sgemm(order) {
  const count = order * order;
  return openCl("sgemm", count / 256, [
    buffer("f32", count, 0),
    buffer("f32", count),
    buffer("f32", count),
    { u32: order },
  ]);
}

function saxpy(count) {
  const scalars = [{ f32: 0.3 }, { u32: count }, { u32: count }, { u32: 1 }];
  return openCl("saxpy", count / 256, [buffer("f32", count, 1), buffer("f32", count, 2), ...scalars]);
}

function reduce(groups, chunks) {
  const buffers = [buffer("u32", 1, 0), buffer("u32", groups, 0), buffer("u32", groups * chunks * 256, "iota")];
  return openCl("reduce", groups, [...buffers, { u32: chunks }]);
}

function julia(pixels) {
  const path = (name) => fileURLToPath(new URL(`../programs/shaders/${name}`, import.meta.url));
  return { code: path("julia-gfx1100.o"), launch: { ...JSON.parse(readFileSync(path("julia.json"), "utf8")), pixels } };
}

const COMPARED = {
  "matmul_f16 1024, gfx942": product("matmul_f16", "gfx942", 1024),
  "matmul_f16 1024, gfx942, 8 units": { ...product("matmul_f16", "gfx942", 1024), timing: SMALL_DEVICE },
  "matmul_f16 2560x2560x128, gfx1100": product("matmul_f16", "gfx1100", 2560, 128),
  "matmul_pingpong 4096x4096x256, gfx942": product("matmul_pingpong", "gfx942", 4096, 256),
  "sgemm 384, gfx1100": sgemm(384),
  "flash_attention 8x1024, gfx942": attention("gfx942", 8, 1024),
  "flash_attention 2x4096, gfx942, 8 units": { ...attention("gfx942", 2, 4096), timing: SMALL_DEVICE },
  "saxpy 2^22, gfx1100": saxpy(2 ** 22),
  "reduce 2^21, gfx1100": reduce(2048, 4),
  "julia 640x480, gfx1100": julia([640, 480]),
};

const TOO_LARGE_TO_COMPARE = {
  "matmul_f16 4096, gfx942": product("matmul_f16", "gfx942", 4096),
  "matmul_f16 4096, gfx1100": product("matmul_f16", "gfx1100", 4096),
  "matmul_pingpong 4096, gfx942": product("matmul_pingpong", "gfx942", 4096),
  "sgemm 4096, gfx1100": sgemm(4096),
  "flash_attention 32x4096, gfx942": attention("gfx942", 32, 4096),
  "saxpy 2^27, gfx1100": saxpy(2 ** 27),
};

function profiled({ code, launch, timing = {} }, ...flags) {
  const files = ["--launch", saved("launch.json", JSON.stringify(launch))];
  files.push("--timing", saved("timing.json", JSON.stringify(timing)));
  const start = performance.now();
  const command = [COMMAND, "profile", code, ...files, "--format", "json", ...flags];
  const { status, stdout, stderr } = spawnSync(process.execPath, command, { encoding: "utf8", maxBuffer: 2 ** 28 });
  if (status !== 0) throw new Error(`${code} ended with ${status}\n${stderr}${stdout}`);
  return { ...JSON.parse(stdout).profiles[0], seconds: (performance.now() - start) / 1000 };
}

const described = ({ cycles, limit, seconds }) => `${cycles} cycles, ${limit.by}, ${seconds.toFixed(1)} s`;
const sampleOf = ({ sample }) => `${sample.groups} of ${sample.ofGroups} groups`;
const chosen = (rows) => Object.entries(rows).filter(([name]) => new RegExp(process.argv[2] ?? "").test(name));

let missesGoal = false;
for (const [name, row] of chosen(COMPARED)) {
  const [part, whole] = [profiled(row), profiled(row, "--whole-grid")];
  const error = part.cycles / whole.cycles - 1;
  missesGoal ||= Math.abs(error) > GOALS.error;
  console.log(
    `${name}: ${sampleOf(part)}: ${described(part)}; whole: ${described(whole)};`,
    `error ${(100 * error).toFixed(1)}%, ${(whole.seconds / part.seconds).toFixed(1)} x as fast`,
  );
}
for (const [name, row] of chosen(TOO_LARGE_TO_COMPARE)) {
  const part = profiled(row, "--html", saved("page.html", ""));
  missesGoal ||= part.seconds > GOALS.seconds;
  console.log(
    `${name}: ${sampleOf(part)}, ${part.sample.othersRan ? "all" : "only those"} checked: ${described(part)}`,
  );
}
console.log(`goals: an error of at most ${100 * GOALS.error}%, and at most ${GOALS.seconds} s with the page`);
process.exitCode = Number(missesGoal);
