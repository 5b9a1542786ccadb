import { existsSync, readFileSync } from "node:fs";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { load } from "#api/index.js";
import { RULES } from "#isa/finding.js";
import { ENGINES, runOn } from "./engines.js";

const read = (rule, file) => readFileSync(new URL(`../../../programs/rules/${rule}/${file}`, import.meta.url), "utf8");

async function runSample(engine, rule, file) {
  return runOn(engine, await load(read(rule, file), { name: file }), { launch: read(rule, "launch.json") });
}

// test/hip/samples.llvm.js runs the others.
const RULES_OF_KERNELS = RULES.filter((rule) => !existsSync(`programs/rules/${rule}/faulty.hip`));

for (const engine of ENGINES) {
  for (const rule of RULES_OF_KERNELS) {
    test(`${engine}: the faulty sample of ${rule} has that finding alone, on the line that it marks`, async () => {
      const { findings } = await runSample(engine, rule, "faulty.s");
      const lines = read(rule, "faulty.s").split("\n");
      const marked = 1 + lines.findIndex((line) => line.endsWith(`; ${rule}`));
      assert.equal(
        findings.map((finding) => [finding.rule, finding.at.line]),
        [[rule, marked]],
      );
    });

    test(`${engine}: the mended sample of ${rule} is clean and right`, async () => {
      const { findings, expectations } = await runSample(engine, rule, "mended.s");
      assert.equal(findings, []);
      assert.equal(
        expectations.map(({ passed }) => passed),
        [true],
      );
    });
  }
}

test.run();
