import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { test } from "uvu";
import { RULES } from "#isa/finding.js";
import { assertClean, buildProgram, exec, lineOf } from "./support.js";

for (const rule of RULES.filter((name) => existsSync(`programs/rules/${name}/faulty.hip`))) {
  const [faulty, mended] = ["faulty", "mended"].map((name) =>
    readFileSync(`programs/rules/${rule}/${name}.hip`, "utf8"),
  );

  test(`the faulty sample of ${rule} has that finding alone, on the line that it marks`, () => {
    assert.deepEqual(
      exec(buildProgram(faulty)).report.findings.map((finding) => [finding.rule, finding.at.line]),
      [[rule, lineOf(faulty, `// ${rule}`)]],
    );
  });

  test(`the mended sample of ${rule} is clean`, () => assertClean(exec(buildProgram(mended))));
}

test.run();
