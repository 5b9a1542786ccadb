// What vectors wider than WebAssembly's would gain: `widths.c`, built for each width that the processor has.
import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const SOURCE = fileURLToPath(new URL("widths.c", import.meta.url));
const WIDTHS = [
  { name: "128 bits", lanes: 4, feature: "avx2" },
  { name: "AVX2", lanes: 8, feature: "avx2" },
  { name: "AVX-512", lanes: 16, feature: "avx512f" },
];

function nanosecondsByLoop({ lanes, feature }, program) {
  const flags = ["-O3", "-fno-tree-vectorize", "-mfma", `-m${feature}`, `-DLANES=${lanes}`];
  execFileSync("gcc", [...flags, SOURCE, "-o", program]);
  const lines = execFileSync(program, { encoding: "utf8" }).trim().split("\n");
  return new Map(lines.map((line) => line.split(" ")));
}

const features = readFileSync("/proc/cpuinfo", "utf8").split(/\s/);
const widths = WIDTHS.filter(({ feature }) => features.includes(feature));
const folder = mkdtempSync(join(tmpdir(), "wavesan-widths-"));
try {
  const times = widths.map((width) => nanosecondsByLoop(width, join(folder, "widths")));
  for (const [loop, narrow] of times[0]) {
    const gains = widths.map(({ name }, index) => `${name} ${(narrow / times[index].get(loop)).toFixed(2)}`).slice(1);
    console.log(`${loop.padEnd(10)}${Number(narrow).toFixed(0).padStart(5)} ns; times as fast: ${gains.join(", ")}`);
  }
} finally {
  rmSync(folder, { recursive: true });
}
