import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { TARGETS } from "#isa/targets.js";
import { opcodeStatus } from "../../../../tools/opcode-status.js";

const ENCODING_SUFFIX = /(_e32|_e64)?(_dpp|_sdwa)?$/;

function rowsOf(folder) {
  const lines = readFileSync(`../shared/${folder}/opcodes.tsv`, "utf8").trim().split("\n");
  return lines.map((line) => line.split("\t"));
}

/** Each list gives `[target, mnemonic]` for what compilers and libraries really use. */
const LISTS = {
  corpus([[, ...targets], ...rows]) {
    return rows.flatMap(([mnemonic, ...counts]) =>
      targets.filter((_, column) => counts[column] !== "0").map((target) => [target, mnemonic]),
    );
  },
  triton: ([, ...rows]) => rows,
};

for (const [folder, usesIn] of Object.entries(LISTS)) {
  test(`every mnemonic in ${folder}/opcodes.tsv executes on the targets that use it`, async () => {
    const uses = usesIn(rowsOf(folder)).map(([target, name]) => [target, name.replace(ENCODING_SUFFIX, "")]);
    const targets = TARGETS.filter(({ name }) => uses.some(([target]) => target === name));
    assert.ok(targets.length > 0);
    for (const target of targets) {
      const executing = (await opcodeStatus(target)).filter(({ executes }) => executes).map(({ mnemonic }) => mnemonic);
      const missing = uses.filter(([name, mnemonic]) => name === target.name && !executing.includes(mnemonic));
      assert.equal(
        missing.map(([, mnemonic]) => mnemonic),
        [],
        target.name,
      );
    }
  });
}

test("the table of opcodes is up to date, and at least 98% of each target's compute opcodes execute", () => {
  execFileSync(process.execPath, ["tools/opcode-table.js", "--check"]);
  const shares = readFileSync("docs/opcodes.generated.md", "utf8").match(/[\d.]+(?=% \|)/g);
  assert.ok(Math.min(...shares) >= 98);
});

test.run();
