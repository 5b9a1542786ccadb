// Each program of programs/llvm has a line that says how LLVM 22 gets it wrong, and most have one for a build that gets it right.
import { readdirSync, readFileSync } from "node:fs";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { wavesan } from "../cli/support.js";

const FOLDER = "programs/llvm";
const FAIL_IN_EVERY_BUILD = ["funnel-shift-i96.ll", "sr-fp4-old-value-lost.ll"];
const index = readFileSync(`${FOLDER}/README.md`, "utf8");

function runLine(text, label) {
  const words = new RegExp(`^; ${label}: wavesan (.*)`, "m").exec(text)?.[1].split(" ");
  return words && wavesan(words, { cwd: FOLDER });
}

for (const file of readdirSync(FOLDER).filter((name) => name.endsWith(".ll"))) {
  test(`${file} fails as it says, and is listed with its pass`, () => {
    const text = readFileSync(`${FOLDER}/${file}`, "utf8");
    const { status, stdout, stderr } = runLine(text, "Fails");
    assert.ok(status === 1 || status === 2);
    assert.match(stdout + stderr, /^; Shows: (.+)/m.exec(text)[1]);
    if (!FAIL_IN_EVERY_BUILD.includes(file)) assert.is(runLine(text, "Passes").status, 0);
    const row = index.split("\n").find((line) => line.includes(`(${file})`));
    assert.match(row, /^; Pass at fault: (\S+)$/m.exec(text)[1]);
  });
}

test.run();
