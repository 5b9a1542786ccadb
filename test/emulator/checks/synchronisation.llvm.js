import { execFileSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { describe, load, run } from "#api/index.js";

const SOURCE = fileURLToPath(new URL("fixtures/synchronisation.c", import.meta.url));
const TARGETS = ["gfx900", "gfx90a", "gfx942", "gfx1030", "gfx1100", "gfx1200"];
const MOST_INSTRUCTIONS = 300_000;
const buffer = { dtype: "i32", count: 8 };
const launch = { groups: 4, groupSize: 128, args: [{ buffer, expect: [10] }, { buffer }, { buffer }] };

for (const target of TARGETS) {
  test(`${target}: LLVM's flags, locks and emulated atomics are no races`, async () => {
    const flags = ["--target=amdgcn-amd-amdhsa", `-mcpu=${target}`, "-O2", "-nogpulib"];
    const program = await load(execFileSync("clang-22", [...flags, "-c", SOURCE, "-o", "-"]));
    const faults = [];
    for (const { name: kernel } of describe(program)[0].kernels) {
      // The seed picks the wave that runs first.
      for (const seed of [0, 1]) {
        const { findings, expectations, error } = await run(program, {
          kernel,
          launch,
          seed,
          maxInstructions: MOST_INSTRUCTIONS,
        });
        faults.push(...findings.map(({ message, at }) => `${kernel}: ${at.instruction}: ${message}`));
        if (!expectations[0]?.passed) faults.push(`${kernel}: ${error?.message ?? "wrong result"}`);
      }
    }
    assert.equal(faults, []);
  });
}

test.run();
