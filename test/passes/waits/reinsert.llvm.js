// Takes every wait out of the corpus kernels that need no fence, and has insert-waits put them back.
// ALL=1 takes every such kernel and prints the totals; otherwise the test takes a few of different shapes.
// TARGETS=gfx900,gfx1100 picks targets.
import { readFileSync } from "node:fs";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { disassemble, load, run, runPasses } from "#api/index.js";
import { foldersWith, launchIn } from "./corpus.js";

const TARGETS = process.env.TARGETS?.split(",") ?? ["gfx900", "gfx90a", "gfx942", "gfx1030", "gfx1100", "gfx1200"];
const SAMPLE = /\/(csmith-59|private-arrays|spmv-csr|tail-calls)\/$/;
const WAIT = /^\s*s_wait(cnt|cnt_vscnt|_\w+cnt)\s.*\n/gm;
const NEEDS_FENCES = /s_barrier|_atomic_|^\s*ds_(add|sub|min|max|inc|dec|and|or|xor|cmp|wrxchg|storexchg)/m;

for (const target of TARGETS) {
  test(`${target}: reinserted waits run clean and right, and are no more and no slower than LLVM's`, async () => {
    const totals = { kernels: 0, ourWaits: 0, llvmWaits: 0, ourCycles: 0, llvmCycles: 0 };
    for (const folder of foldersWith("corpus", `${target}.hsaco`).filter(
      (path) => process.env.ALL || SAMPLE.test(path),
    )) {
      const original = await load(readFileSync(`${folder}${target}.hsaco`));
      const source = await disassemble(original, { addresses: false });
      if (NEEDS_FENCES.test(source)) continue;
      const { output } = await runPasses(["insert-waits", "insert-wait-states"], source.replace(WAIT, ""));
      const options = { ...launchIn(folder), engine: "cycle", threads: 1 };
      const ours = await run(await load(output), options);
      assert.equal([ours.error?.message, ours.findings], [undefined, []], folder);
      assert.ok(
        ours.expectations.every(({ passed }) => passed),
        folder,
      );
      const llvm = await run(original, { ...options, checks: "none" });
      totals.kernels++;
      totals.ourWaits += output.match(WAIT).length;
      totals.llvmWaits += source.match(WAIT).length;
      totals.ourCycles += ours.stats.cycles;
      totals.llvmCycles += llvm.stats.cycles;
    }
    if (process.env.ALL) console.log(target, totals);
    assert.ok(totals.ourWaits <= totals.llvmWaits, JSON.stringify(totals));
    assert.ok(totals.ourCycles <= totals.llvmCycles, JSON.stringify(totals));
  });
}

test.run();
