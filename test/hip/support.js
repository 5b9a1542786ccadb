// Builds HIP programs with clang alone, and runs them as users do.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { standInFolder } from "#cli/exec/shim.js";
import { scratchDirectory, wavesan } from "../cli/support.js";

const standIn = await standInFolder();
const HEADERS = ["cli/source/include/hip/hip_runtime.h", "test/hip/host.h"].map((path) => resolve(path));

/**
 * Declares each `hip...` function that the source calls and does not declare, as `int NAME(...)`. So an argument must
 * have its parameter's width: `4UL` for a size, and `nullptr` for a pointer.
 */
function declarationsFor(source) {
  const named = (pattern) => [...source.matchAll(pattern)].map(([, name]) => name);
  const declared = ["hipLaunchKernel", ...named(/^extern "C" .*?(hip\w+)\(/gm)];
  const missing = [...new Set(named(/\b(hip\w+)\(/g))].filter((name) => !declared.includes(name));
  return missing.map((name) => `extern "C" int ${name}(...);\n`).join("");
}

/** Gives the program's path. Its source is `main.hip`, beside it. `hip` is the major version that it links against. */
export function buildProgram(source, { targets = ["gfx942"], hip = 6, flags = [] } = {}) {
  const cwd = scratchDirectory();
  writeFileSync(join(cwd, "main.hip"), source);
  writeFileSync(join(cwd, "calls.h"), declarationsFor(source));
  const compiling = [
    ...["-x", "hip", "-nogpulib", "-nogpuinc", "-O2", "-gline-tables-only", "-fhip-new-launch-api"],
    ...targets.map((target) => `--offload-arch=${target}`),
    `-I${resolve("cli/source/include")}`,
    ...[...HEADERS, "calls.h"].flatMap((header) => ["-include", header]),
  ];
  execFileSync("clang++-22", [...compiling, ...flags, "-c", "main.hip", "-o", "main.o"], { cwd });
  execFileSync("clang++-22", ["main.o", join(standIn, `libamdhip64.so.${hip}`), "-pthread", "-o", "main"], { cwd });
  return join(cwd, "main");
}

/** Runs `wavesan exec FLAGS -- COMMAND`. `options` are those of `spawnSync`. */
export function exec(command, flags = [], options = {}) {
  const path = join(scratchDirectory(), "report.json");
  const args = ["exec", "--format", "json", "--report", path, ...flags, "--", ...[command].flat()];
  const result = wavesan(args, { timeout: 120_000, ...options });
  return { ...result, report: JSON.parse(readFileSync(path, "utf8")) };
}

/** For a program that tests itself with `EXPECT` and `OK`. */
export function assertClean({ status, stdout, report }) {
  assert.deepEqual({ findings: report.findings, error: report.error }, { findings: [], error: undefined });
  assert.equal(status, 0, stdout);
}

/** The number of the line that has a text, such as a comment that marks it. */
export function lineOf(source, text) {
  const index = source.split("\n").findIndex((line) => line.includes(text));
  assert.ok(index >= 0, text);
  return index + 1;
}
